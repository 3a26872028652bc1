"""What it costs to take an object for a wanted one. A cost is the negative logarithm of a degree, so costs add.

The weights were fitted to sketches of held-out training photos of the three labelled sets, under four
kinds of blur and with boxes left out. Those that such sketches can't show are set by what users expect.
"""

from itertools import product

import numpy as np

from ..arrays import Array
from .objects import Objects
from .wanted import Degrees

MISSING = 7.5  # No object at all. Every object costs less, however badly it is placed.
BELIEF, DISTANCE, CONSISTENCY = 1.3, 0.5, 0.2
CUT, SCATTERED = 1.8, 4.0
CENTRE_SPREAD, SIZE_SPREAD = 0.1, 0.22  # How far memory moves a box, and scales it in logarithms.
SLACK = 0.07  # Added to each side, since the size of a thin thing is remembered no better than this.
RIM, OVERRUN = 0.005, 0.08  # An edge that is drawn this near the frame may be meant this far beyond it.
TAIL = 10.0  # Student's: a box that is far off is not much worse than one that is well off.
HOLLOW, FILL = 0.8, 0.8  # For each factor of e by which an object fills less of the drawn box than this.
PROMINENT, FAINT = 0.12, 0.45  # An unplaced object smaller than this costs this for each factor of e.
LABELLED = 0.8  # A region that bears a forbidden label is at least this present...
NOTICEABLE = 0.005  # ...unless it is smaller than this.
LEFT_OUT = 3.2  # For a large object that a sketch of the whole frame leaves out.


def identity_cost(objects: Objects, degrees: Degrees, certainty: float) -> Array:
    """For doubt that an object is the wanted thing, and all of it."""
    cost: Array = (
        _doubt_cost(degrees.belief(certainty), degrees.odds)
        + CONSISTENCY * np.maximum(-degrees.consistency, 0)
        + wholeness_cost(objects)
    )
    return cost


def wholeness_cost(objects: Objects) -> Array:
    cost: Array = CUT * objects.cut + SCATTERED * objects.scattered
    return cost


def odds_cost(odds: Array) -> Array:
    """For doubt of a condition that has no rival."""
    return _doubt_cost(0.5 + 0.5 * np.tanh(odds / 2), odds)


def _doubt_cost(belief: Array, odds: Array) -> Array:
    cost: Array = DISTANCE * np.log1p(np.exp(-odds / 2)) - BELIEF * np.log(belief + 1e-3)
    return cost


def place_cost(boxes: Array, drawn: Array) -> Array:
    return error_cost(span_error(boxes[:, ::2], drawn[::2]) + span_error(boxes[:, 1::2], drawn[1::2]))


def span_error(spans: Array, drawn: Array) -> Array:
    """Along one axis, the squared errors in centre and size, in units of what memory does."""
    starts, ends = (
        {drawn[0], drawn[0] - OVERRUN * (drawn[0] < RIM)},
        {drawn[1], drawn[1] + OVERRUN * (drawn[1] > 1 - RIM)},
    )
    middle, size = (spans[:, 0] + spans[:, 1]) / 2, np.log(np.abs(spans[:, 1] - spans[:, 0]) + SLACK)
    errors = [
        ((middle - (start + end) / 2) / CENTRE_SPREAD) ** 2
        + ((size - np.log(end - start + SLACK)) / SIZE_SPREAD) ** 2
        for start, end in product(starts, ends)
    ]
    return np.asarray(np.min(errors, axis=0), spans.dtype)


def error_cost(error: Array) -> Array:
    cost: Array = TAIL / 2 * np.log1p(error / TAIL)
    return cost


def hollowness_cost(area: Array, drawn: float) -> Array:
    cost: Array = HOLLOW * np.log(FILL * drawn / area).clip(0, 3)
    return cost


def faintness_cost(area: Array) -> Array:
    cost: Array = FAINT * np.log1p(PROMINENT / area)
    return cost


def presence(degrees: Degrees, likely: Array, area: Array, certainty: float) -> Array:
    """How far each region is a forbidden thing. Certainly absent means impossible, so certainty turns round."""
    belief = degrees.belief(1 - certainty)
    present: Array = np.where(likely, LABELLED + (1 - LABELLED) * belief, belief) * np.minimum(
        area / NOTICEABLE, 1
    )
    return present


def capped(cost: Array) -> Array:
    below_missing: Array = MISSING * np.tanh(cost / MISSING)
    return below_missing
