"""What a collection makes of the words in a query, or why it can't."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from ..arrays import Array, cheapest
from ..errors import BadInput, NotFound
from ..index.cache import Snapshot
from ..models import siglip
from ..recognition import names
from ..recognition.word import Word
from ..storage.photos import sample_photos
from ..storage.state import State
from ..storage.vectors import load_products, load_vectors

TURN_ON = "Run `cbir words enable`, or press “Turn on words” on the Words page"
LIKELIEST, OTHERS = 16, 48  # The photos that a word is learnt from: those that it suits best, and any.
REMEMBERED = 256


class Lexicon:
    def __init__(self, index: Snapshot, state: State) -> None:
        self._index, self._session, self._state, self._as_of = index, index.session, state, index.as_of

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
        from ..analysis.embeddings import text_embedding
        from ..recognition.bridge import prompt

        return np.stack([text_embedding(prompt(text)) for text in texts])

    def image_embedding(self, thumbnail: bytes) -> Array:
        """Zeros while this machine lacks the model, since a search by example must not wait for it."""
        if not siglip.is_prepared():
            return np.zeros(siglip.WIDTH, np.float32)
        from ..analysis.embeddings import image_embedding

        return image_embedding(thumbnail)

    def word(self, word: str) -> Word:
        """Learn a word that the library lacks. It is remembered until the library or the photos change."""
        if not self.is_on:
            raise NotFound(f"{self._state.library.unknown(word)} With words on, any word will do. {TURN_ON}.")
        if self._state.recipe.encoder != "dinov2":
            raise NotFound(f"{self._state.library.unknown(word)} Other words need `--encoder dinov2`.")
        word, known = names.valid(word), self._state.words
        key = word.casefold(), self._as_of, self._session.value("has_waiting_embeddings")
        if not (learnt := known.get(key)):
            if len(known) >= REMEMBERED:
                known.clear()
            learnt = known[key] = self._learnt(word)
        return learnt

    def _learnt(self, word: str) -> Word:
        from ..recognition.word_patterns import with_parent, word_pattern

        session, (text,) = self._session, self.text_embeddings([word])
        near = cheapest(
            self._index.hide(-self._index.products("image_embedding", text, -np.inf)), 16 * LIKELIEST
        )
        likeliest = near[cheapest(-load_products(session, "image_embedding", near, text), LIKELIEST)].tolist()
        ids, regions, labels = sample_photos(session, self._state, OTHERS, likeliest, self._as_of)
        with threadpool_limits(1):  # NumPy's and SciPy's threads would wait for each other.
            learnt = word_pattern(word, text, regions, load_vectors(session, "image_embedding", ids))
        if not ids:
            return learnt
        return replace(learnt, pattern=with_parent(learnt.pattern, self._state.library, regions, labels))
