"""Foretell a sketch's cost for every photo, as the matcher would charge it.

Each wanted object takes its cheapest thing, tint or part, which gives a bound. For the photos that it leaves in the
running, the readings are then paired, with relations and overlaps judged from boxes.
"""

from collections.abc import Iterable
from functools import partial
from itertools import combinations

import numpy as np

from ..arrays import Array, cheapest
from ..recognition.library import Library
from ..recognition.relations import inside
from ..search.links import ASPECT, Link, lead_degrees
from ..search.matching import TEMPERATURE, Sketch, weight_of
from ..search.pairing import Pair, barring, best_pairing, cheapest_options, of_options
from ..search.wanted import Wanted
from ..threads import side_by_side
from .mirror import Columns, Held, Things, joined, stretches
from .records import CENTRES, SALIENCE_STEP, STEPS, WHOLE, boxes_of
from .sought import Sought

SPREAD = 0.015  # The variance of a thing's points about its centre, in squared sides of its box.
STRONG_LINK = 1.0  # The weight from which a relation is worth foretelling. Boxes imply the weaker ones.
PAIRED_AT_ONCE = 2048  # Photos, whose tables then stay in the processor's cache.
KEPT = 4096  # The photos of each stretch whose readings are kept. To pair any other takes another scan.
FRAME = np.array([ASPECT, 1], np.float32)


class Forecast:
    """Costs are negative logarithms of scores, for `size` ids, and infinite where there is no photo."""

    def __init__(self, sketch: Sketch, library: Library, held: Held, size: int) -> None:
        self._sketch = sketch
        self._sought = [Sought(wanted, sketch, library, held) for wanted in sketch.objects]
        wanted = {n: one for n, one in enumerate(sketch.objects) if one.need != "forbidden"}
        self._scale = np.float32(1 / max(sum(map(weight_of, wanted.values())), 1) / TEMPERATURE)
        self._links = [link for link in sketch.links if sketch.link_weight(link) >= STRONG_LINK]
        rivals = [(i, j) for i, j in combinations(wanted, 2) if _contend(wanted[i], wanted[j])]
        self._paired = sorted(
            {n for pair in rivals + [(k.subject, k.object) for k in self._links] for n in pair}
        )
        self._is_tinted = sum(one.is_bare_colour for one in wanted.values()) > 1
        self._stretches, self._is_kept = stretches(held.things), np.zeros(size, bool)
        self._unpaired = np.full(size, np.inf, np.float32)
        self.bounds = self._unpaired.copy() if self._is_tinted else self._unpaired
        self._scan()

    def costs(self, ids: Array) -> Array:
        """With the relations, and with no thing taken twice. `ids` are in order."""
        if not self._paired or not len(ids):
            return np.asarray(self.bounds[ids])
        if not self._is_kept[ids].all():
            self._is_kept[ids] = True
            self._scan()
        is_asked = np.zeros(len(self.bounds), bool)
        is_asked[ids] = True
        readings = {number: self._readings_of(number, is_asked) for number in self._paired}
        batches = np.array_split(ids, -(-len(ids) // PAIRED_AT_ONCE))
        surplus = np.concatenate(side_by_side(lambda batch: self._surplus(batch, readings), batches))
        return np.asarray(np.maximum(self._unpaired[ids] + self._scale * surplus, self.bounds[ids]))

    def _scan(self) -> None:
        self._readings = side_by_side(partial(self._bound, np.empty_like(self.bounds)), self._stretches)

    def _bound(self, least: Array, things: dict[int, Things]) -> dict[int, list[Columns]]:
        """Fill in some blocks' bounds. Returns the kept photos' readings of the objects that are to be paired."""
        whole, kept = joined({first: block.of([WHOLE]) for first, block in things.items()}), {}
        total, span = self._unpaired, slice(min(things), whole["photo"].max(initial=0) + 1)
        total[whole["photo"]] = whole["salience"] * np.float32(self._sketch.left_out * SALIENCE_STEP)
        floor = np.zeros(span.stop - span.start, np.float32)

        def lowest(sought: Sought, costs: Iterable[tuple[Columns, Array]]) -> Array:
            least[span] = sought.missing
            for rows, cost in costs:
                np.minimum.at(least, rows["photo"], cost)
            return least[span]

        for number, sought in enumerate(self._sought):
            if sought.wanted.need == "forbidden":
                least[span] = 0
                for rows in sought.barred(things):
                    np.maximum.at(least, rows["photo"], rows["cost"] / self._scale)
                total[span] += least[span]
                continue
            found = list(sought.readings(things))
            total[span] += lowest(sought, ((rows, rows["cost"]) for rows, _ in found))
            if self._is_tinted:
                floor += lowest(sought, found)
            if number in self._paired:
                kept[number] = [rows for rows, _ in found]
        total[span] *= self._scale
        if self._is_tinted:  # Two colours would often both take credit for one large object.
            self.bounds[span] = np.maximum(total[span], floor * self._scale)
        self._is_kept[span][cheapest(self.bounds[span], KEPT)] = True
        return {number: [_among(rows, self._is_kept) for rows in found] for number, found in kept.items()}

    def _readings_of(self, number: int, is_asked: Array) -> Columns:
        """In order of photo."""
        every = [_among(rows, is_asked) for stretch in self._readings for rows in stretch[number]]
        found = {name: np.concatenate([rows[name] for rows in every]) for name in every[0]}
        order = np.argsort(found["photo"], kind="stable")
        return {name: column.take(order) for name, column in found.items()}

    def _surplus(self, ids: Array, readings: dict[int, Columns]) -> Array:
        """What the best pairing costs beyond the cheapest reading of each object."""
        options = {}
        for number, found in readings.items():
            span = slice(*np.searchsorted(found["photo"], [ids[0], ids[-1] + 1]))
            some = {name: column[span] for name, column in found.items()}
            rows = cheapest_options(np.searchsorted(ids, some["photo"]), some["cost"], len(ids))
            options[number] = {
                "cost": of_options(some["cost"], rows, float(self._sought[number].missing)),
                "box": of_options(boxes_of(some), rows),
                "centre": of_options(CENTRES[some["centre"]], rows),
                "is_found": rows >= 0,
            }
            if "regions" in some:
                options[number]["regions"] = of_options(some["regions"], rows)
        costs = {number: one["cost"] for number, one in options.items()}
        least = sum((cost[:, 0] for cost in costs.values()), np.zeros(len(ids), np.float32))
        return best_pairing(-least, costs, self._pair_costs(options))[0].clip(min=0)

    def _pair_costs(self, options: dict[int, Columns]) -> list[Pair]:
        pairs, objects = [], self._sketch.objects
        for link in self._links:
            one, other = _crossed(options[link.subject], options[link.object])
            degrees = _degrees(link, one, other) * (one["is_found"] & other["is_found"])
            pairs.append((link.subject, link.object, self._sketch.link_weight(link) * (1 - degrees)))
        for first, second in combinations(options, 2):
            if not objects[first].may_share(objects[second]):
                one, other = _crossed(options[first], options[second])
                is_twin = objects[first].is_same_kind(objects[second])
                pairs.append((first, second, barring(_clash(one, other, is_twin))))
        return pairs


def _among(rows: Columns, is_wanted: Array) -> Columns:
    some = np.flatnonzero(is_wanted.take(rows["photo"]))
    return {name: column.take(some) for name, column in rows.items()}


def _contend(one: Wanted, other: Wanted) -> bool:
    return one.is_same_kind(other) or (one.is_bare_colour and other.is_bare_colour)


def _clash(one: Columns, other: Columns, is_twin: bool) -> Array:
    """Whether two readings take the same regions. Only tints say which theirs are."""
    if "regions" in one and "regions" in other:
        return np.asarray(one["regions"] & other["regions"] > 0)
    # Two readings of one thing mostly share three edges, and two cows are not one cow twice.
    shared = sum(np.abs(one["box"][..., edge] - other["box"][..., edge]) < 1.5 / STEPS for edge in range(4))
    is_same = shared >= 3 if is_twin else (shared == 4) & (one["centre"] == other["centre"]).all(axis=-1)
    return np.asarray(is_same & one["is_found"] & other["is_found"])


def _crossed(one: Columns, other: Columns) -> tuple[Columns, Columns]:
    """So that they broadcast to (photos, the one's options, the other's)."""
    return {k: values[:, :, None] for k, values in one.items()}, {
        k: values[:, None] for k, values in other.items()
    }


def _degrees(link: Link, subject: Columns, other: Columns) -> Array:
    boxes = subject["box"], other["box"]
    if link.relation in ("inside", "surrounds"):
        return inside(np.ones(1), *(boxes if link.relation == "inside" else boxes[::-1]))
    # The mean of cos² over pairs of points, from the gap between the centres and the spread about it.
    gaps, spreads = [], []
    for axis, length in enumerate(FRAME):
        gaps.append((subject["centre"][..., axis] - other["centre"][..., axis]) * length)
        spreads.append(sum(SPREAD * (length * (box[..., axis + 2] - box[..., axis])) ** 2 for box in boxes))
    whole = gaps[0] ** 2 + gaps[1] ** 2 + spreads[0] + spreads[1] + 1e-6
    right, below = (
        gap * np.sqrt(gap**2 + 2 * spread) / whole for gap, spread in zip(gaps, spreads, strict=True)
    )
    return lead_degrees(link.relation, -below, right)
