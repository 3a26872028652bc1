"""Rank by what whole photos mean: a text that they should fit, and words that they should not."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array

# In cosines: where a score is one half, and the step that is one unit of log-odds. A photo that a text
# describes comes to about 0.11, and an unrelated one to 0.01.
FITS, AVOIDED, STEP = 0.065, 0.05, 0.02
# Beside a text, only what a word to avoid adds to that text counts, or "launch pad" would bar all of "space
# flight". It counts this much, from this cosine up. Both were chosen on the MSRC training photos.
AWAY, FROM = 1.5, -0.025


@dataclass(frozen=True)
class Text:
    wanted: Array | None
    avoided: Array  # (words, 768)

    @property
    def direction(self) -> Array:
        """What the database looks along."""
        if self.wanted is None:
            return np.asarray(self.avoided.mean(axis=0))
        direction: Array = self.wanted - AWAY / 2 * self._beyond.sum(axis=0) / max(len(self.avoided), 1)
        return direction

    def cost(self, cosines: Array) -> Array:
        """About the negative logarithm of the score, from a photo's product with the direction."""
        cost: Array = np.logaddexp(0, (cosines - AVOIDED if self.wanted is None else FITS - cosines) / STEP)
        return cost

    def scores(self, meanings: Array) -> Array:
        """In [0, 1]. A photo with no meaning yet has zeros, and so counts as unrelated."""
        if self.wanted is None:
            odds = AVOIDED - (meanings @ self.avoided.T).max(axis=1)
        else:
            shown = (meanings @ self._beyond.T).max(axis=1, initial=FROM) - FROM
            odds = meanings @ self.wanted - AWAY * shown - FITS
        scores: Array = 1 / (1 + np.exp(-odds / STEP))
        return scores

    @property
    def _beyond(self) -> Array:
        assert self.wanted is not None
        beyond: Array = self.avoided - np.outer(self.avoided @ self.wanted, self.wanted)
        return beyond
