"""Foretell a sketch's cost for every photo, as the matcher would charge it.

For the photos that their bounds leave in the running, the readings are paired, with relations judged from boxes.
"""

from itertools import combinations

import numpy as np

from ..arrays import Array
from ..recognition.library import Library
from ..recognition.relations import inside
from ..search.links import ASPECT, Link, lead_degrees
from ..search.matching import Sketch
from ..search.pairing import Pair, barring, best_pairing, cheapest_options, of_options
from ..search.wanted import Wanted
from ..threads import side_by_side
from .bounds import Bounds
from .mirror import Columns, Held
from .records import CENTRES, STEPS, boxes_of

SPREAD = 0.015  # The variance of a thing's points about its centre, in squared sides of its box.
STRONG_LINK = 1.0  # The weight from which a relation is worth foretelling. Boxes imply the weaker ones.
PAIRED_AT_ONCE = 2048  # Photos, whose tables then stay in the processor's cache.
FRAME = np.array([ASPECT, 1], np.float32)


class Forecast:
    """Costs are negative logarithms of scores, for `size` ids, and infinite where there is no photo."""

    def __init__(self, sketch: Sketch, library: Library, held: Held, size: int) -> None:
        self._sketch = sketch
        wanted = {n: one for n, one in enumerate(sketch.objects) if one.need != "forbidden"}
        self._links = [link for link in sketch.links if sketch.link_weight(link) >= STRONG_LINK]
        rivals = [(i, j) for i, j in combinations(wanted, 2) if _contend(wanted[i], wanted[j])]
        self._paired = sorted(
            {n for pair in rivals + [(k.subject, k.object) for k in self._links] for n in pair}
        )
        self._scanned = Bounds(sketch, library, held, size, self._paired)
        self.bounds = self._scanned.least

    def costs(self, ids: Array) -> Array:
        """With the relations, and with no thing taken twice. `ids` are in order."""
        if not self._paired or not len(ids):
            return np.asarray(self.bounds[ids])
        self._scanned.keep(ids)
        batches = np.array_split(ids, -(-len(ids) // PAIRED_AT_ONCE))
        surplus = self._scanned.scale * np.concatenate(side_by_side(self._surplus, batches))
        return np.asarray(np.maximum(self._scanned.unpaired[ids] + surplus, self.bounds[ids]))

    def _surplus(self, ids: Array) -> Array:
        """What the best pairing costs beyond the cheapest reading of each object."""
        options, places = {}, np.empty(ids[-1] + 1, np.intp)
        places[ids] = np.arange(len(ids))
        for number in self._paired:
            some = self._scanned.readings(number, ids)
            rows = cheapest_options(places.take(some["photo"]), some["cost"], len(ids))
            options[number] = {
                "cost": of_options(some["cost"], rows, float(self._scanned.sought[number].missing)),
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
                is_twin = objects[first].is_twin(objects[second])
                pairs.append((first, second, barring(_clash(one, other, is_twin))))
        return pairs


def _contend(one: Wanted, other: Wanted) -> bool:
    return one.is_twin(other) or (one.is_bare_colour and other.is_bare_colour)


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
