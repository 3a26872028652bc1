"""Bins for tints, by rough place and colour. Each process sorts its own, so nothing stored depends on them."""

from functools import cache

import numpy as np

from ..arrays import Array
from ..search.colours import WORDS, colour_gap, parse_colour
from .records import SHADES, SPANS, STEPS, TINT, columns_of

# The means of the tints of training photos that lie far from the colour words.
DULL = "#46442f #3d4040 #4f6076 #6f7940 #666560 #918676 #868a8b #c0b587 #8fb2d5 #b5b6b4"
EDGES = 5  # Places along each axis that a box's edges are rounded to.
FILLED = 0.7  # Of its box, by a usual tint.


class Bins:
    def __init__(self) -> None:
        palette = map(parse_colour, [*WORDS, *DULL.split()])
        gaps = np.array([colour_gap(SHADES, colour) for colour in palette])
        edges = np.sort(SPANS, axis=1)
        cells = np.unique((edges * (EDGES - 1)).round() @ [EDGES, 1], return_inverse=True)[1]
        spans = np.stack([np.bincount(cells, edge) / np.bincount(cells) for edge in edges.T], axis=1)
        self._of_span, self._of_shade = cells.astype(np.uint16), gaps.argmin(axis=0).astype(np.uint16)
        self._shape = len(gaps), len(spans), len(spans)  # So the bins that a query reads lie in few runs.

        colour, across, down = np.indices(self._shape).reshape(3, -1)
        codes, sides = (spans * STEPS).round() @ [64, 1], spans[:, 1] - spans[:, 0]
        typical = np.zeros(len(down), TINT)
        typical["across"], typical["down"] = codes[across], codes[down]
        typical["size"] = 255 * np.sqrt(FILLED * sides[across] * sides[down])
        typical["shade"] = gaps.argmin(axis=1)[colour]
        self.count, self.typical = len(typical), columns_of(typical)  # A tint that stands for each bin.

    def of(self, tints: Array) -> Array:
        down, across = (self._of_span.take(tints[name]) for name in ("down", "across"))
        return np.asarray(
            (self._of_shade.take(tints["shade"]) * self._shape[1] + across) * self._shape[2] + down
        )


@cache
def bins() -> Bins:
    return Bins()


def runs(is_chosen: Array) -> Array:
    """(runs, 2): where each run of chosen bins starts, and where it has ended."""
    return np.flatnonzero(np.diff(is_chosen, prepend=False, append=False)).reshape(-1, 2)
