"""What a collection makes of the words in a query, or why it can't."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from ..errors import BadInput, NotFound
from ..index.cache import Snapshot
from ..models import siglip
from ..recognition import names
from ..recognition.pattern import Pattern
from ..recognition.words import word_pattern
from ..storage.state import State

TURN_ON = "Run `cbir words enable`, or press “Turn on words” on the Words page"


class Lexicon:
    def __init__(self, index: Snapshot, state: State) -> None:
        self._session, self._state, self._as_of = index.session, state, index.as_of

    @property
    def is_on(self) -> bool:
        return bool(self._session.value("has_words"))

    @property
    def covers_all(self) -> bool:
        return self.is_on and not self._session.value("lacks_embeddings", as_of=self._as_of)

    def text_embeddings(self, texts: Sequence[str]) -> Array:
        if not texts:
            return np.zeros((0, siglip.WIDTH), np.float32)
        ready, problem = next(iter(self._session.rows("words")), (None, None))
        if ready is None:
            raise BadInput(f"Search by text is off. {TURN_ON}.")
        if not ready:
            raise BadInput(problem or "The model for words is still on its way. Try again in a few minutes.")
        from ..analysis.embeddings import prompt, text_embedding

        return np.stack([text_embedding(prompt(text)) for text in texts])

    def image_embedding(self, thumbnail: bytes) -> Array:
        """Zeros while this machine lacks the model, since a search by example must not wait for it."""
        if not siglip.is_prepared():
            return np.zeros(siglip.WIDTH, np.float32)
        from ..analysis.embeddings import image_embedding

        return image_embedding(thumbnail)

    def word(self, word: str) -> Pattern:
        """For a word that the library lacks."""
        if not self.is_on:
            raise NotFound(f"{self._state.library.unknown(word)} With words on, any word will do. {TURN_ON}.")
        if self._state.recipe.encoder != "dinov2":
            raise NotFound(f"{self._state.library.unknown(word)} Other words need `--encoder dinov2`.")
        word = names.valid(word)
        return word_pattern(word, self.text_embeddings([word])[0])
