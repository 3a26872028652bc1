"""What is learnt of a word on the spot."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..recognition.library import Pattern

UNSUITED = 0.015  # In cosines below a word's usual one: the step that is one unit of log-odds against it.
STEP_COST = (
    0.15  # What such a step costs a photo's score, in logarithms: half of what it would cost a lone object.
)


@dataclass(frozen=True, eq=False)
class Word:
    pattern: Pattern
    meaning: Array
    usual: float  # Nearly every photo that holds the thing has a meaning at least this near the word's.

    def cost(self, cosines: Array) -> Array:
        """For a photo that the word doesn't suit as a whole."""
        cost: Array = STEP_COST * np.maximum(self.usual - cosines, 0) / UNSUITED
        return cost
