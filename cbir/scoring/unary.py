"""The unary cost of taking an object for a query object: for its identity, its wholeness and its place.

The formulas are worked out once a query, as tables over the codes of the facts. The candidate stage and the
re-ranking both look costs up in those, so they can't disagree.
"""

from functools import lru_cache
from itertools import product

import numpy as np

from ..analysis.colour import OPPONENT
from ..arrays import Array, sigmoid
from ..compiled import compiled
from ..recognition.facts import AREAS, CONSISTENCIES, FRACTIONS, MOTTLES, ODDS, SALIENCES, SHADES, boxes
from . import weights as w
from .sketch import QueryObject, Sketch

EDGES = FRACTIONS.reshape(64, 4).mean(axis=1)  # Places are looked up by the top six bits of each edge.
RIM = 0.005  # An edge this near the frame is drawn at it.
# The rows of the tables over facts of one byte, and of those over LEVELS steps of other values.
BY_SIZE, BY_CUT, BY_SCATTER, BY_ODDS, BY_NECESSITY, BY_CONSISTENCY = range(6)
ACROSS, DOWN, BY_ERROR, BY_COLOUR, BY_PROTOTYPE = range(5)
LEVELS = 4096  # Steps in each of the latter.
PER_ERROR, PER_ODDS = 16, 128  # Steps to a squared error of 1, and to a unit of log-odds.
STEPS, NO_TABLE = np.arange(LEVELS, dtype=np.float32), np.zeros(0, np.float32)


class UnaryCost:
    """Its methods take rows of facts, and each row's log-odds under any prototype or detector that is sought."""

    def __init__(self, sought: QueryObject, sketch: Sketch) -> None:
        self.sought, self._certainty = sought, sketch.certainty
        self.missing = float(np.float32(sought.weight * w.MISSING))
        self._exact = exact = 0.0 if sought.box is None else 2.0 * sketch.exactness
        # A window's regions are accounted for by its building, if that is drawn too.
        is_part = any(other.name in sought.ancestors and other.weight for other in sketch.objects)
        self._credit = sketch.left_out * (not is_part)
        self._hollow = sought.is_drawn * w.HOLLOW * np.log(w.FILL * sought.mask.mean() / AREAS).clip(0, 3)
        self._distances = (
            NO_TABLE if sought.colour is None else _shade_distances(tuple(sought.colour.tolist()))
        )
        # A bare colour should fill its object. A thing's colour is only that of its main parts.
        is_thing = sought.is_labelled or sought.prototype or sought.detector
        self._mottles = MOTTLES * np.float32(not is_thing)

        self._bytes = by_byte = np.zeros((6, 256), np.float32)
        by_byte[BY_SIZE] = (
            max(0, 1 - exact * sought.is_drawn) * _size_cost(sought.size) + exact * self._hollow
        )
        by_byte[BY_CUT], by_byte[BY_SCATTER] = w.CUT * FRACTIONS, w.SCATTERED * FRACTIONS
        if sought.is_labelled:  # Belief is possibility at a certainty of 0, and necessity at 1.
            by_byte[BY_ODDS] = _doubt(ODDS)
            by_byte[BY_NECESSITY] = -w.BELIEF * np.log(1 - sketch.certainty * (1 - FRACTIONS).clip(max=0.999))
            by_byte[BY_CONSISTENCY] = w.CONSISTENCY * np.maximum(-CONSISTENCIES, 0)
        if sought.is_thing and sought.is_drawn:
            by_byte[[BY_ODDS, BY_NECESSITY]] *= w.THINGS_BELIEF
        self._tables = tables = np.zeros((5, LEVELS), np.float32)
        if sought.box is not None:
            errors = _zone_errors if sought.is_rough else _span_errors
            tables[ACROSS], tables[DOWN] = errors(*sought.box[::2]), errors(*sought.box[1::2])
            tables[BY_ERROR] = exact * _student(STEPS / PER_ERROR, w.THINGS_TAIL if sought.is_thing else None)
        if sought.colour is not None:
            wrong = _doubt(_colour_odds(STEPS / LEVELS))
            tables[BY_COLOUR] = wrong / np.hypot(1, wrong / w.WRONG_COLOUR) if is_thing else wrong
        if sought.prototype or sought.detector:
            tables[BY_PROTOTYPE] = _doubt((STEPS - LEVELS / 2) / PER_ODDS)

    def __call__(self, facts: Array, odds: Array | None = None) -> Array:
        """Less the credit for accounting for salient things, so it may be negative. It is below `missing`."""
        return self._looked_up(
            facts, odds, np.zeros(len(facts), np.float32) + self._exact * self._shape_cost(facts), 1
        )

    def bound(self, facts: Array, odds: Array | None = None, credit: float = 1) -> Array:
        """The same from a posting's facts alone, without the shape of an outline, and with a share of the credit."""
        return self._looked_up(facts, odds, np.zeros(len(facts), np.float32), credit)

    def _looked_up(self, facts: Array, odds: Array | None, costs: Array, credit: float) -> Array:
        tables = self._bytes, self._tables, self._distances, self._mottles, NO_TABLE if odds is None else odds
        _look_up(
            facts, *tables, bool(self._exact), w.MISSING, self.sought.weight, credit * self._credit, costs
        )
        return costs

    def degrees(self, facts: Array, odds: Array | None) -> tuple[Array, Array]:
        """Possibility and necessity. Conditions multiply, and only a label has rivals."""
        possibility = np.ones(len(facts)) if odds is None else sigmoid(odds)
        if self.sought.colour is not None:
            distances = self._distances[facts["shade"]] + self._mottles[facts["mottle"]]
            possibility = possibility * sigmoid(_colour_odds(distances))
        if not self.sought.is_labelled:
            return possibility, possibility
        possibility = possibility * sigmoid(ODDS[facts["odds"]])
        return possibility, possibility * FRACTIONS[facts["necessity"]]

    def place_degree(self, facts: Array) -> Array:
        across, down = (
            errors[facts[start].astype(int) // 4 * 64 + facts[end] // 4]
            for errors, start, end in zip(self._tables, ("left", "top"), ("right", "bottom"), strict=False)
        )
        cost = _student(across + down) + self._hollow[facts["size"]] + self._shape_cost(facts)
        return np.asarray(np.exp(-cost / w.TEMPERATURE))

    def presence(self, facts: Array, odds: Array | None) -> Array:
        """How far each object is a forbidden one. Certainly absent means impossible, so certainty turns round."""
        possibility, necessity = self.degrees(facts, odds)
        belief = necessity + self._certainty * (possibility - necessity)
        given = possibility / (sigmoid(ODDS[facts["odds"]]) if self.sought.is_labelled else 1)
        is_it = (given >= 0.5) & (facts["is_label"] | (not self.sought.is_labelled))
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


def _doubt(odds: Array) -> Array:
    """The cost of a condition that holds with these log-odds: for its possibility, and for its distance."""
    return np.asarray(w.BELIEF * np.log1p(np.exp(-odds)) + w.DISTANCE * np.log1p(np.exp(-odds / 2)))


def _size_cost(size: str | None) -> Array:
    """For each of AREAS, where no box says how large the object is."""
    if size is None:
        return np.asarray(w.FAINT * np.log1p(w.PROMINENT / AREAS))
    return np.asarray(w.SIZED * np.log(w.LARGE / AREAS if size == "large" else AREAS / w.SMALL).clip(min=0))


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


def _zone_errors(start: float, end: float) -> Array:
    """The same, for a middle that should lie well within a span. The frame is no limit."""
    middle, margin = (EDGES[:, None] + EDGES) / 2, (end - start) / 4
    before, beyond = (start > RIM) * (start + margin - middle), (end < 1 - RIM) * (middle - end + margin)
    return np.asarray((np.maximum(before, beyond).clip(min=0).ravel() / w.ZONE_SPREAD) ** 2)


def _student(squared_errors: Array, tail: float | None = None) -> Array:
    tail = tail or w.TAIL
    return np.asarray(tail / 2 * np.log1p(squared_errors / tail))


@compiled
def _look_up(
    facts: Array,
    by_byte: Array,
    tables: Array,
    distances: Array,
    mottles: Array,
    odds: Array,
    has_place: bool,
    cap: float,
    weight: float,
    credit: float,
    costs: Array,
) -> None:
    """Add the tables' values to `costs`, squeeze each sum below `cap`, and take off the credit."""
    for row in range(len(facts)):
        one = facts[row]
        cost = by_byte[BY_SIZE, one.size] + by_byte[BY_CUT, one.cut] + by_byte[BY_SCATTER, one.scattered]
        cost += (
            by_byte[BY_ODDS, one.odds]
            + by_byte[BY_NECESSITY, one.necessity]
            + by_byte[BY_CONSISTENCY, one.consistency]
        )
        if has_place:
            across = tables[ACROSS, np.uint32(one.left >> 2 << 6 | one.right >> 2)]
            down = tables[DOWN, np.uint32(one.top >> 2 << 6 | one.bottom >> 2)]
            cost += tables[BY_ERROR, _level((across + down) * np.float32(PER_ERROR))]
        if len(distances):
            cost += tables[
                BY_COLOUR, _level((distances[one.shade] + mottles[one.mottle]) * np.float32(LEVELS))
            ]
        if len(odds):
            cost += tables[BY_PROTOTYPE, _level(odds[row] * np.float32(PER_ODDS) + np.float32(LEVELS / 2))]
        costs[row] += cost
    squeeze, weighted = np.float32(1 / (cap * cap)), np.float32(weight)
    for row in range(len(costs)):  # On its own, this loop is vectorised.
        costs[row] *= weighted / np.sqrt(np.float32(1) + squeeze * costs[row] * costs[row])
    for row in range(len(costs) if credit else 0):
        costs[row] -= np.float32(credit) * SALIENCES[facts[row].salience]


@compiled
def _level(value: np.float32) -> np.uint32:
    return np.uint32(min(max(int(np.int32(value)), 0), LEVELS - 1))
