"""One wanted object, as tables over the index's codes: what the matcher would charge for each reading of it."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Array
from ..recognition.library import Library
from ..search import costs
from ..search.matching import Sketch, weight_of
from ..search.wanted import Wanted
from .likely import Likely
from .mirror import Columns, Held, Things
from .records import AREAS, SALIENCE_STEP, SPANS, boxes_of

PARTS_PLACE = 0.3  # A part is seldom the very group that the matcher takes, so its place counts for less.
PLACE = "photo", "across", "down", "centre"


class Sought:
    """Its methods take some of the held blocks of things, and work on those ids."""

    def __init__(self, wanted: Wanted, sketch: Sketch, library: Library, held: Held) -> None:
        self.wanted, self._weight = wanted, np.float32(weight_of(wanted))
        self.missing = self._weight * np.float32(costs.MISSING)
        exact = 0 if wanted.box is None else 2 * sketch.exactness
        self._by_size = max(0, 1 - exact) * costs.faintness_cost(AREAS)
        self._exact = np.float32(exact * (PARTS_PLACE if wanted.needs_appearance else 1))
        self._left_out = np.float32(sketch.left_out * SALIENCE_STEP * (not sketch.is_part(wanted)))
        if wanted.box is not None:
            self._errors = [
                costs.span_error(SPANS, wanted.box[axis::2].astype(np.float32)) for axis in (0, 1)
            ]
            self._by_size += self._exact * costs.hollowness_cost(AREAS, float(wanted.field.mean()))
        self._likely = Likely(wanted, library, held, self._charge, len(sketch.objects) == 1)

    def readings(self, things: dict[int, Things]) -> Iterator[tuple[Columns, Array]]:
        """Their places and what the matcher would charge; and that, before the credit for being drawn."""
        names = (*PLACE, "regions") if self.wanted.is_bare_colour else PLACE
        for rows in self._likely.rows(things):
            cost = plain = self._charge(rows)
            if self._left_out and "salience" in rows:
                cost = plain - rows["salience"] * self._left_out
            yield {name: rows[name] for name in names} | {"cost": cost}, plain

    def barred(self, things: dict[int, Things]) -> Iterator[Columns]:
        """For a forbidden object: the negative logarithm of what each reading leaves of its photo's score."""
        is_label = self.wanted.colour is None and not self.wanted.needs_appearance
        for rows in self._likely.rows(things):
            presence = (rows["presence"] & 127) / 127 if is_label else np.exp(-rows["doubt"] / costs.BELIEF)
            if self.wanted.box is not None:
                presence *= self.wanted.reaches(boxes_of(rows))
            yield {"photo": rows["photo"], "cost": -np.log(1.001 - presence, dtype=np.float32)}

    def _charge(self, rows: Columns) -> Array:
        cost = rows["doubt"] + self._by_size.take(rows["size"])
        if self._exact:
            error = self._errors[0].take(rows["across"]) + self._errors[1].take(rows["down"])
            cost += self._exact * costs.error_cost(error)
        return (self._weight * costs.capped(cost)).astype(np.float32, copy=False)
