"""Bound a sketch's cost for every photo: each wanted object takes its cheapest thing, tint or part."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..arrays import Array, cheapest
from ..recognition.library import Library
from ..search.matching import TEMPERATURE, Sketch, weight_of
from ..threads import side_by_side
from .mirror import STRETCH, Columns, Held, Things, joined, marked, stretches
from .records import SALIENCE_STEP
from .sought import Sought

KEPT = 512  # The photos for each block whose readings are kept. To pair any other takes another scan.
NONE_FOUND = 3.0  # For a photo with none of the objects. It scores 0, but must still fill a page.
TINTED_STRETCH = 3  # Blocks. A colour has several times as many readings as a label.


class Bounds:
    """For `size` ids, and infinite where there is no photo. It keeps readings of the objects that are `paired`."""

    def __init__(
        self, sketch: Sketch, library: Library, held: Held, size: int, paired: Sequence[int]
    ) -> None:
        self._left_out, self._paired = np.float32(sketch.left_out * SALIENCE_STEP), paired
        self.sought = [Sought(wanted, sketch, library, held) for wanted in sketch.objects]
        wanted = [one for one in sketch.objects if one.need != "forbidden"]
        self.scale = np.float32(1 / max(sum(map(weight_of, wanted)), 1) / TEMPERATURE)
        self.unpaired = np.full(size, np.inf, np.float32)  # As if the objects could share their regions.
        # A colour would often take credit for another object's regions, so costs without credit bound them too.
        self._has_floor = len(wanted) > 1 and any(one.is_bare_colour for one in wanted)
        # Only a label can be absent. For any other object, the matcher takes the best that a photo has.
        may_lack = any(one.need == "required" for one in wanted) and all(one.family for one in wanted)
        self._if_none = np.float32(NONE_FOUND * may_lack)
        self.least = self.unpaired.copy() if self._has_floor else self.unpaired
        self._stretches = stretches(held.things, TINTED_STRETCH if sketch.needs_tints else STRETCH)
        self._is_kept = np.zeros(size, bool)
        self._readings = side_by_side(self._scan, self._stretches)

    def keep(self, ids: Array) -> None:
        if not self._is_kept[ids].all():
            self._is_kept[:], self._readings = False, []
            self._is_kept[ids] = True
            self._readings = side_by_side(self._scan, self._stretches)

    def readings(self, number: int, ids: Array) -> Columns:
        """One object's, for kept photos whose `ids` are in order."""
        is_asked = np.zeros(len(self.least), bool)
        is_asked[ids] = True
        first, last = np.searchsorted([min(blocks) for blocks in self._stretches], ids[[0, -1]], "right")
        every = [_among(rows, is_asked) for some in self._readings[first - 1 : last] for rows in some[number]]
        return {name: np.concatenate([rows[name] for rows in every]) for name in every[0]}

    def _scan(self, things: dict[int, Things]) -> dict[int, list[Columns]]:
        """Fill in some blocks' bounds, and return their kept photos' readings."""
        whole, kept = joined({first: block.wholes for first, block in things.items()}), {}
        total, span = self.unpaired, slice(min(things), whole["photo"].max(initial=0) + 1)
        total[whole["photo"]], floor = whole["salience"] * self._left_out, np.zeros_like(total[span])
        has_none = np.ones(len(floor), bool)
        for number, sought in enumerate(self.sought):
            if sought.wanted.need == "forbidden":
                barred = ((rows, rows["cost"] / self.scale) for rows in sought.barred(things))
                total[span] += _extremes(np.maximum, 0, span, barred)
                continue
            found = list(sought.readings(things))
            least = _extremes(np.minimum, sought.missing, span, [(r, r["cost"]) for r, _ in found])
            total[span] += least
            has_none &= least == sought.missing
            if self._has_floor:
                floor += _extremes(np.minimum, sought.missing, span, found)
            if number in self._paired:
                kept[number] = [rows for rows, _ in found]
        total[span] = total[span] * self.scale + has_none * self._if_none
        if self._has_floor:
            self.least[span] = np.maximum(total[span], floor * self.scale)
        if kept:
            self._is_kept[span][cheapest(self.least[span], KEPT * len(things))] = True
        return {number: [_among(rows, self._is_kept) for rows in found] for number, found in kept.items()}


def _extremes(
    choose: np.ufunc, start: float | np.float32, span: slice, costs: Iterable[tuple[Columns, Array]]
) -> Array:
    """For each id of the span, the least or the greatest cost of its photo's rows."""
    chosen = np.empty(span.stop, np.float32)
    chosen[span] = start
    for rows, cost in costs:
        choose.at(chosen, rows["photo"], cost)
    return chosen[span]


def _among(rows: Columns, is_wanted: Array) -> Columns:
    return marked(rows, is_wanted.take(rows["photo"]))
