"""A coarse quantiser of colour and place. A query reads the posting lists of the few cells that suit it best."""

from functools import cache

import numpy as np

from ..analysis.colour import colour_distance
from ..arrays import Array
from ..query.colours import WORDS, parse_colour
from ..recognition.facts import FRACTIONS, SHADES, quantise
from . import POSTING

# Beside the colour words: the mean colours of the objects of training photos that lie far from those.
DULL = "#46442f #3d4040 #4f6076 #6f7940 #666560 #918676 #868a8b #c0b587 #8fb2d5 #b5b6b4"
EDGES = 5  # Places along each axis that a box's edges are rounded to.
FILLED = 0.7  # Of its box, by a usual object.
PROBED = 250  # A query reads this many times the square root of all postings.


class Cells:
    """Each process sorts its own postings, so nothing stored depends on these."""

    def __init__(self) -> None:
        distances = np.array(
            [colour_distance(SHADES, parse_colour(name)) for name in [*WORDS, *DULL.split()]]
        )
        edges = np.sort(np.indices((64, 64)).reshape(2, -1).T / 63, axis=1)
        span = np.unique((edges * (EDGES - 1)).round() @ [EDGES, 1], return_inverse=True)[1]
        spans = np.stack([np.bincount(span, edge) / np.bincount(span) for edge in edges.T])
        self._of_span = span.astype(np.uint16).reshape(64, 64).repeat(4, axis=0).repeat(4, axis=1).ravel()
        self._of_shade, self._spans = distances.argmin(axis=0).astype(np.uint16), spans.shape[1]

        colour, across, down = np.indices((len(distances), self._spans, self._spans)).reshape(3, -1)
        self.typical = typical = np.zeros(len(colour), POSTING)  # An object that stands for each cell.
        typical["left"], typical["right"] = quantise(spans[:, across], FRACTIONS)
        typical["top"], typical["bottom"] = quantise(spans[:, down], FRACTIONS)
        sides, typical["shade"] = spans[1] - spans[0], distances.argmin(axis=1)[colour]
        typical["size"] = quantise(np.sqrt(FILLED * sides[across] * sides[down]), FRACTIONS)

    def of(self, facts: Array) -> Array:
        across, down = (
            self._of_span.take(facts[start].astype(np.uint16) << 8 | facts[end])
            for start, end in (("left", "right"), ("top", "bottom"))
        )
        return np.asarray((self._of_shade.take(facts["shade"]) * self._spans + across) * self._spans + down)


@cache
def cells() -> Cells:
    return Cells()


def probed_runs(costs: Array, counts: Array) -> Array:
    """(runs, 2): where each run of the cheapest cells starts and has ended, given each cell's cost and size."""
    order, is_probed = np.argsort(costs), np.zeros(len(costs), bool)
    is_probed[order] = np.cumsum(counts[order]) - counts[order] < PROBED * counts.sum() ** 0.5
    return np.flatnonzero(np.diff(is_probed, prepend=False, append=False)).reshape(-1, 2)
