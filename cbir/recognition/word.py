"""What is learnt of a word on the spot."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from .library import Pattern

UNSUITED = 0.015  # In cosines below a word's usual one: the step that is one unit of log-odds against it.


@dataclass(frozen=True, eq=False)
class Word:
    pattern: Pattern
    embedding: Array  # The word's text embedding.
    usual: float  # Nearly every photo that holds the thing has an image embedding with at least this cosine.

    def unsuitability(self, cosines: Array) -> Array:
        """The log-odds against the word, in photos whose image embeddings have these cosines with it."""
        return np.asarray(np.maximum(self.usual - cosines, 0) / UNSUITED)
