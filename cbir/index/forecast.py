"""Foretell a sketch's cost for every photo of a block, as the matcher would charge it.

Each wanted object takes its cheapest thing or part in turn, and relations and overlaps are judged
from boxes. That is close enough to pick a shortlist.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..recognition.library import Library
from ..recognition.relations import inside
from ..search import costs
from ..search.colours import colour_odds
from ..search.links import ASPECT, Link, lead_degrees
from ..search.matching import TEMPERATURE, Sketch, weight_of
from ..search.wanted import ALIKE, LIKENESS_SLOPE, Wanted
from .mirror import Columns, Things
from .records import AREAS, BLOCK, CENTRES, COLOURS, COST_STEP, SALIENCE_STEP, SPANS, WHOLE
from .signs import Probe

UNSURE = 0.5  # For a part whose photo has the wanted label, perhaps elsewhere.
SPREAD = 0.015  # The variance of a thing's points about its centre, in squared sides of its box.
LIKELIEST_PARTS = 0.12  # Of a block's parts. The rest are too unlike what is wanted to be worth costing.
STRONG_LINK = 1.0  # The weight from which a relation is worth foretelling. Boxes imply the weaker ones.
FINE = 4096  # Steps in a unit of cost, where costs are sorted as integers.


@dataclass(frozen=True)
class Found:
    """For each id of a block, an object's least cost, and that reading's place: its centre and two spans, or 0."""

    cost: Array
    place: Array


class Forecast:
    def __init__(self, sketch: Sketch, library: Library) -> None:
        self._sketch = sketch
        narrowest = sorted(
            enumerate(sketch.objects), key=lambda pair: len(pair[1].family)
        )  # They choose first.
        self._sought = [(number, Sought(wanted, sketch, library)) for number, wanted in narrowest]
        self._links = [link for link in sketch.links if sketch.link_weight(link) >= STRONG_LINK]
        self._scale = (
            1 / max(sum(weight_of(one) for one in sketch.objects if one.need != "forbidden"), 1) / TEMPERATURE
        )
        self._left_out = np.float32(sketch.left_out * SALIENCE_STEP)

    def costs(self, things: Things, parts: Columns | None) -> Array:
        """The negative logarithm of each id's score, or infinity where there is no photo."""
        whole, total = things.of([WHOLE]), np.full(BLOCK, np.inf, np.float32)
        total[whole["photo"]] = whole["salience"] * self._left_out
        found: dict[int, Found] = {}
        for number, sought in self._sought:
            if sought.wanted.need == "forbidden":
                total += sought.barred(things, parts) / self._scale
            else:
                rivals = ((self._sketch.objects[n], one.place) for n, one in found.items())
                taken = [
                    (place, sought.wanted.is_same_kind(o))
                    for o, place in rivals
                    if not sought.wanted.may_share(o)
                ]
                found[number] = sought.cheapest(things, parts, taken)
                total += found[number].cost
        for link in self._links:
            subject, other = found[link.subject].place, found[link.object].place
            both, weight = np.flatnonzero((subject > 0) & (other > 0)), self._sketch.link_weight(link)
            total += weight
            total[both] -= weight * _degrees(link, subject[both], other[both])
        return total * np.float32(self._scale)


class Sought:
    """One wanted object, as tables over the index's codes."""

    def __init__(self, wanted: Wanted, sketch: Sketch, library: Library) -> None:
        self.wanted, self._weight = wanted, np.float32(weight_of(wanted))
        self._keys = library.keys(wanted.name) if wanted.family else ()
        self._probe, self._odds = _probe(wanted)
        self._doubt = costs.odds_cost(self._odds)
        if wanted.colour is not None:
            self._by_colour = costs.odds_cost(colour_odds(COLOURS, wanted.colour))
        self._exact = np.float32(0 if wanted.box is None else 2 * sketch.exactness)
        self._by_size = max(0, 1 - self._exact) * costs.faintness_cost(AREAS)
        self._left_out = np.float32(sketch.left_out * SALIENCE_STEP * (not sketch.is_part(wanted)))
        if wanted.box is not None:
            self._errors = [
                costs.span_error(SPANS, wanted.box[axis::2].astype(np.float32)) for axis in (0, 1)
            ]
            self._by_size += self._exact * costs.hollowness_cost(AREAS, float(wanted.field.mean()))

    def cheapest(self, things: Things, parts: Columns | None, taken: list[tuple[Array, bool]]) -> Found:
        """`taken` has the places that earlier objects took, and whether each is of this one's kind."""
        best = np.full(BLOCK, int(self._weight * costs.MISSING * FINE) << 32)
        for rows, cost in self._readings(things, parts):
            cost += self._by_size.take(rows["size"])
            if self._exact:
                error = self._errors[0].take(rows["across"]) + self._errors[1].take(rows["down"])
                cost += self._exact * costs.error_cost(error)
            cost = self._weight * costs.capped(cost)
            if "salience" in rows:
                cost -= rows["salience"] * self._left_out
            photo, place = rows["photo"].astype(np.intp), _places(rows)
            for earlier, is_twin in taken:  # Two cows are not one cow twice.
                cost[_nested(place, earlier[photo]) if is_twin else place == earlier[photo]] = costs.MISSING
            np.minimum.at(best, photo, (cost * FINE).astype(np.int64) << 32 | place)
        return Found((best >> 32).astype(np.float32) / FINE, best & (2**32 - 1))

    def barred(self, things: Things, parts: Columns | None) -> Array:
        most = np.zeros(BLOCK, np.float32)
        for rows, cost in self._readings(things, parts):
            presence = (
                np.exp(-cost / costs.BELIEF) if self.wanted.needs_parts else (rows["presence"] & 127) / 127
            )
            if self.wanted.box is not None:
                presence *= self.wanted.reaches(_boxes(_places(rows)))
            np.maximum.at(most, rows["photo"].astype(np.intp), presence.astype(np.float32))
        barred: Array = -np.log(1.001 - most)
        return barred

    def _readings(self, things: Things, parts: Columns | None) -> Iterator[tuple[Columns, Array]]:
        """Things and parts that might be the object, and the cost of the doubt that each is."""
        labelled = things.of(self._keys)
        if self._keys and not self._probe:
            yield labelled, labelled["cost"] * np.float32(COST_STEP) + self._colour_cost(labelled)
        if parts and self.wanted.needs_parts:
            cost = self._colour_cost(parts) + (
                self._doubt.take(self._probe.misses(parts["signs"])) if self._probe else 0
            )
            if self._keys:
                least = np.full(BLOCK, 255, np.uint8)
                np.minimum.at(least, labelled["photo"], labelled["cost"])
                cost += least.take(parts["photo"]) * np.float32(COST_STEP) + UNSURE
            near = np.flatnonzero(
                cost <= (np.quantile(cost[::64], LIKELIEST_PARTS) if len(cost) > BLOCK // 2 else np.inf)
            )
            yield {name: column[near] for name, column in parts.items() if name != "signs"}, cost[near]

    def _colour_cost(self, rows: Columns) -> Array:
        return np.zeros(1, np.float32) if self.wanted.colour is None else self._by_colour.take(rows["colour"])


def _probe(wanted: Wanted) -> tuple[Probe | None, Array]:
    """For an object that is known by its appearance: the log-odds that each number of misses stands for."""
    if wanted.appearance is not None:
        direction, slope, bias = wanted.appearance, LIKENESS_SLOPE, -LIKENESS_SLOPE * ALIKE
    elif word := wanted.word:
        direction, slope = word.appearance[0], float(2 * word.appearance_weight[0] / word.softness[0])
        bias = float(word.midpoint[0] / word.softness[0]) - slope
    else:
        return None, np.zeros(0, np.float32)
    probe = Probe((direction - direction.mean()) / np.sqrt(len(direction)), 1)
    return probe, slope * probe.products + bias


def _places(rows: Columns) -> Array:
    places: Array = (
        rows["centre"].astype(np.int64) << 24 | rows["across"].astype(np.int64) << 12 | rows["down"]
    )
    return places


def _boxes(places: Array) -> Array:
    return np.stack([SPANS[places >> 12 & 4095], SPANS[places & 4095]], axis=2).reshape(-1, 4)


def _nested(spans: Array, others: Array) -> Array:
    """Whether two boxes share three edges, or nearly, as two readings of one thing mostly do."""
    near = sum(np.abs((spans >> shift & 63) - (others >> shift & 63)) <= 1 for shift in (0, 6, 12, 18))
    nested: Array = (others > 0) & (near >= 3)
    return nested


def _degrees(link: Link, subject: Array, other: Array) -> Array:
    boxes = _boxes(subject), _boxes(other)
    if link.relation in ("inside", "surrounds"):
        return inside(np.ones(1), *(boxes if link.relation == "inside" else boxes[::-1]))
    # The mean of cos² over pairs of points, from the gap between the centres and the spread about it.
    frame = np.array([ASPECT, 1], np.float32)
    gap = (CENTRES[subject >> 24] - CENTRES[other >> 24]) * frame
    spread = sum(((box[:, 2:] - box[:, :2]) * frame) ** 2 for box in boxes) * SPREAD
    right, below = (
        gap * np.sqrt(gap**2 + 2 * spread) / ((gap**2 + spread).sum(axis=1, keepdims=True) + 1e-6)
    ).T
    return lead_degrees(link.relation, -below, right)
