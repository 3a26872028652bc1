"""The unary cost of taking an object for a query object: for its identity, its wholeness and its place.

The formulas are worked out once a query, as tables over the codes of the facts. The candidate stage and the
re-ranking both look costs up in those, so they can't disagree.
"""

from functools import lru_cache
from itertools import product

import numpy as np

from ..analysis.colour import OPPONENT
from ..arrays import Array
from ..compiled import compiled
from ..recognition.facts import AREAS, CONSISTENCIES, FRACTIONS, MOTTLES, ODDS, SALIENCES, SHADES, boxes
from . import weights as w
from .sketch import QueryObject, Sketch

EDGES = FRACTIONS.reshape(64, 4).mean(axis=1)  # Places are looked up by the top six bits of each edge.
ERRORS = np.arange(4096, dtype=np.float32) / 16  # Squared errors of place.
DISTANCES = np.arange(2048, dtype=np.float32) / 2048  # Squared distances of colour.
PROTOTYPE_ODDS = np.arange(-2048, 2048, dtype=np.float32) / 128
RIM = 0.005  # An edge this near the frame is drawn at it.


class UnaryCost:
    """Its methods take rows of facts, and for a query object with a prototype, each row's log-odds under that."""

    def __init__(self, sought: QueryObject, sketch: Sketch) -> None:
        self.sought, self._certainty = sought, sketch.certainty
        self.missing = float(np.float32(sought.weight * w.MISSING))
        self._exact = exact = 0.0 if sought.box is None else 2.0 * sketch.exactness
        self._hollow = w.HOLLOW * np.log(w.FILL * sought.mask.mean() / AREAS).clip(0, 3)
        by_size = max(0, 1 - exact) * w.FAINT * np.log1p(w.PROMINENT / AREAS) + exact * self._hollow
        # A window's regions are accounted for by its building, if that is drawn too.
        is_part = any(other.name in sought.ancestors and other.weight for other in sketch.objects)
        self._credit = sketch.left_out * (not is_part)
        self._by_byte = np.array([by_size, w.CUT * FRACTIONS, w.SCATTERED * FRACTIONS], np.float32)
        self._by_place = np.zeros((3, len(ERRORS)), np.float32)
        if sought.box is not None:
            self._by_place[:] = (
                _span_errors(*sought.box[::2]),
                _span_errors(*sought.box[1::2]),
                _student(ERRORS),
            )
        belief = -w.BELIEF * np.log(1 - sketch.certainty * (1 - FRACTIONS) + 1e-3)
        doubts = [_doubt(ODDS), belief.clip(min=0), w.CONSISTENCY * np.maximum(-CONSISTENCIES, 0)]
        self._by_label = np.array(doubts, np.float32)
        if sought.prototype:
            self._by_odds = _doubt(PROTOTYPE_ODDS)
        if sought.colour is not None:
            self._distances = _shade_distances(tuple(sought.colour.tolist()))
            self._by_colour = _doubt(_colour_odds(DISTANCES))

    def __call__(self, facts: Array, odds: Array | None = None) -> Array:
        """Less the credit for accounting for salient things, so it may be negative. It is below `missing`."""
        shape = np.zeros(len(facts), np.float32) + self._exact * self._shape_cost(facts)
        return self._looked_up(facts, odds, shape, 1)

    def bound(self, facts: Array, odds: Array | None = None, credit: float = 1) -> Array:
        """The same from a posting's facts alone, without the shape of an outline, and with a share of the credit."""
        return self._looked_up(facts, odds, np.zeros(len(facts), np.float32), credit)

    def _looked_up(self, facts: Array, odds: Array | None, costs: Array, credit: float) -> Array:
        if odds is not None:
            _add_odds_costs(odds, self._by_odds, costs)
        if self.sought.key is not None:
            _add_label_costs(facts, self._by_label, costs)
        if self.sought.colour is not None:
            _add_colour_costs(facts, self._distances, self._by_colour, costs)
        _add_size_and_wholeness(facts, self._by_byte, costs)
        if self._exact:
            _add_place_costs(facts, self._by_place, self._exact, costs)
        _cap(costs, w.MISSING, self.sought.weight)
        if self._credit:
            _give_credit(facts, credit * self._credit, costs)
        return costs

    def degrees(self, facts: Array, odds: Array | None) -> tuple[Array, Array]:
        """Possibility and necessity. Conditions multiply, and only a label has rivals."""
        possibility = np.ones(len(facts)) if odds is None else _sigmoid(odds)
        if self.sought.colour is not None:
            distances = self._distances[facts["shade"]] + MOTTLES[facts["mottle"]]
            possibility = possibility * _sigmoid(_colour_odds(distances))
        if self.sought.key is None:
            return possibility, possibility
        possibility = possibility * _sigmoid(ODDS[facts["odds"]])
        return possibility, possibility * FRACTIONS[facts["necessity"]]

    def place_degree(self, facts: Array) -> Array:
        across, down = (
            errors[facts[start].astype(int) // 4 * 64 + facts[end] // 4]
            for errors, start, end in zip(self._by_place, ("left", "top"), ("right", "bottom"), strict=False)
        )
        cost = _student(across + down) + self._hollow[facts["size"]] + self._shape_cost(facts)
        return np.asarray(np.exp(-cost / w.TEMPERATURE))

    def presence(self, facts: Array, odds: Array | None) -> Array:
        """How far each object is a forbidden one. Certainly absent means impossible, so certainty turns round."""
        possibility, necessity = self.degrees(facts, odds)
        belief = necessity + self._certainty * (possibility - necessity)
        given = possibility / (1 if self.sought.key is None else _sigmoid(ODDS[facts["odds"]]))
        is_it = (given >= 0.5) & (facts["is_label"] | (self.sought.key is None))
        present = np.where(is_it, w.LABELLED + (1 - w.LABELLED) * belief, belief)
        present *= np.minimum(AREAS[facts["size"]] / w.NOTICEABLE, 1)
        if (box := self.sought.box) is not None:  # A large object may hold the whole of a small drawing.
            found = boxes(facts)
            held = (np.minimum(found[:, 2:], box[2:]) - np.maximum(found[:, :2], box[:2])).clip(min=0)
            holds = (held / (box[2:] - box[:2])).prod(axis=1) ** 2
            present *= np.maximum(2 * self.sought.covers(found), holds).clip(max=1) * (
                facts["scattered"] == 0
            )
        return np.asarray(present)

    def _shape_cost(self, facts: Array) -> Array | float:
        """For an outline: from the overlap that the object's box allows, and from where in its box its mass lies."""
        if self.sought.outline is None or self.sought.box is None:
            return 0
        mask, found, area = self.sought.mask, boxes(facts), AREAS[facts["size"]]
        shared = np.minimum(self.sought.covers(found) * (found[:, 2:] - found[:, :2]).prod(axis=1), area)
        overlap = (shared / (area + mask.mean() - shared + 1e-9)).clip(0, 1)
        drawn = (np.argwhere(mask).mean(axis=0)[::-1] + 0.5) / len(mask) - self.sought.box.reshape(2, 2).mean(
            axis=0
        )
        lean = FRACTIONS[[facts["centre_x"], facts["centre_y"]]].T - found.reshape(-1, 2, 2).mean(axis=1)
        return np.asarray(
            w.SHAPE * (1 - overlap) ** 2 + _student((((lean - drawn) / w.CENTRE_SPREAD) ** 2).sum(axis=1)),
            np.float32,
        )


def _sigmoid(odds: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(odds / 2))


def _doubt(odds: Array) -> Array:
    """The cost of a condition that holds with these log-odds: for its possibility, and for its distance."""
    return np.asarray(w.BELIEF * np.log1p(np.exp(-odds)) + w.DISTANCE * np.log1p(np.exp(-odds / 2)))


def _colour_odds(squared_distances: Array) -> Array:
    return np.asarray(w.COLOUR_ODDS - w.COLOUR_SLOPE * np.sqrt(squared_distances))


@lru_cache(maxsize=32)
def _shade_distances(rgb: tuple[float, ...]) -> Array:
    steps = _opponent_shades() - (np.array(rgb, np.float32) @ OPPONENT)[:, None]
    return np.asarray((steps * steps).sum(axis=0))


@lru_cache(maxsize=1)
def _opponent_shades() -> Array:
    return np.ascontiguousarray((SHADES @ OPPONENT).T)


def _span_errors(start: float, end: float) -> Array:
    """Along one axis, for each pair of EDGES: the squared errors of centre and size, in units of what memory does."""
    middle, size = (EDGES[:, None] + EDGES) / 2, np.log(np.abs(EDGES - EDGES[:, None]) + np.float32(w.SLACK))
    meant = product({start, start - w.OVERRUN * (start < RIM)}, {end, end + w.OVERRUN * (end > 1 - RIM)})
    errors = [
        ((middle - float(a + b) / 2) / w.CENTRE_SPREAD) ** 2
        + ((size - float(np.log(b - a + w.SLACK))) / w.SIZE_SPREAD) ** 2
        for a, b in meant
    ]
    return np.asarray(np.min(errors, axis=0).ravel())


def _student(squared_errors: Array) -> Array:
    return np.asarray(w.TAIL / 2 * np.log1p(squared_errors / w.TAIL))


@compiled
def _add_label_costs(facts: Array, tables: Array, costs: Array) -> None:
    for row in range(len(facts)):
        one = facts[row]
        costs[row] += tables[0, one.odds] + tables[1, one.necessity] + tables[2, one.consistency]


@compiled
def _add_odds_costs(odds: Array, table: Array, costs: Array) -> None:
    for row in range(len(odds)):
        costs[row] += table[
            np.uint32(min(max(odds[row] * np.float32(128) + np.float32(2048), 0), len(table) - 1))
        ]


@compiled
def _add_colour_costs(facts: Array, distances: Array, table: Array, costs: Array) -> None:
    for row in range(len(facts)):
        distance = distances[facts[row].shade] + MOTTLES[facts[row].mottle]
        costs[row] += table[min(np.uint32(distance * len(DISTANCES)), np.uint32(len(DISTANCES) - 1))]


@compiled
def _add_size_and_wholeness(facts: Array, tables: Array, costs: Array) -> None:
    for row in range(len(facts)):
        one = facts[row]
        costs[row] += tables[0, one.size] + tables[1, one.cut] + tables[2, one.scattered]


@compiled
def _add_place_costs(facts: Array, tables: Array, exactness: float, costs: Array) -> None:
    for row in range(len(facts)):
        one = facts[row]
        across = tables[0, np.uint32(one.left >> 2 << 6 | one.right >> 2)]
        down = tables[1, np.uint32(one.top >> 2 << 6 | one.bottom >> 2)]
        error = min(np.uint32((across + down) * np.float32(16)), np.uint32(len(ERRORS) - 1))
        costs[row] += np.float32(exactness) * tables[2, error]


@compiled
def _cap(costs: Array, cap: float, weight: float) -> None:
    """Each cost rises towards `cap`, and never reaches it."""
    squeeze, weighted = np.float32(cap**-2), np.float32(weight)
    for row in range(len(costs)):
        costs[row] *= weighted / np.sqrt(np.float32(1) + squeeze * costs[row] * costs[row])


@compiled
def _give_credit(facts: Array, rate: float, costs: Array) -> None:
    for row in range(len(facts)):
        costs[row] -= np.float32(rate) * SALIENCES[facts[row].salience]
