"""What a collection makes of the words in a query, or why it can't."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..errors import BadInput, NotFound
from ..index.cache import Snapshot
from ..metadata.fulltext import tsquery
from ..models import siglip
from ..recognition import names
from ..recognition.pattern import Pattern
from ..recognition.words import broader_name, word_pattern
from ..storage.state import State

TURN_ON = "`cbir words enable` turns them on."


class Lexicon:
    def __init__(self, index: Snapshot, state: State) -> None:
        self._session, self._state, self._as_of = index.session, state, index.as_of

    @cached_property
    def _setting(self) -> tuple[bool | None, str | None]:
        """Whether the model is ready, or None with words off; and what went wrong with it."""
        ready, problem = next(iter(self._session.rows("words")), (None, None))
        return ready, problem

    @property
    def has_texts(self) -> bool:
        return bool(self._setting[0])

    @property
    def has_words(self) -> bool:
        """Whether any word can be an object."""
        return self.has_texts and self._state.recipe.encoder == "dinov2"

    @property
    def covers_all(self) -> bool:
        return self.has_texts and not self._session.value("lacks_embeddings", as_of=self._as_of)

    def is_named(self, word: str) -> bool:
        return bool(tsquery(word) and self._session.value("has_word", word=tsquery(word)))

    def text_embeddings(self, texts: Sequence[str]) -> Array:
        if not texts:
            return np.zeros((0, siglip.WIDTH), np.float32)
        ready, problem = self._setting
        if ready is None:
            raise BadInput("Search by text needs words, which are off.", TURN_ON)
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
        if not self.has_words:
            raise self.unknown([word])
        word = names.valid(word)
        return word_pattern(word, self.text_embeddings([word])[0])

    def unknown(self, words: Sequence[str]) -> NotFound:
        """For a query that has nothing left, once these words are ignored."""
        ready, unknown = self._setting[0], self._state.library.unknown(" ".join(words))
        if kind := broader_name(words[-1], self._state.library):
            unknown = NotFound(f"No pattern is called {words[-1]!r}. Did you mean {kind!r}?")
        if ready is None:
            return NotFound(f"{unknown.message} With words on, any word will do.", TURN_ON)
        if not ready:
            return NotFound(f"{unknown.message} Other words work once their model is here.")
        return (
            unknown if self.has_words else NotFound(f"{unknown.message} Other words need the encoder dinov2.")
        )
