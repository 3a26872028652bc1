"""Candidate generation for a sketch: each query object takes its cheapest posting in each photo.

That leaves out the pairwise costs and what is forbidden, none of which is negative. So where every posting that
could answer is read, as for labels, the sum is a lower bound on the photo's cost. Otherwise it is an estimate.
"""

from collections.abc import Callable

import numpy as np

from ..analysis.boxes import areas
from ..analysis.colour import colour_distance
from ..arrays import Array
from ..compiled import compiled
from ..recognition.detectors import Detectors, blended
from ..recognition.facts import BOX, FRACTIONS, SHADES, Objects, facts_type, quantise
from ..recognition.quantisation import rotated
from ..scoring.matching import Scorer
from ..scoring.sketch import QueryObject, Sketch
from ..scoring.unary import UnaryCost
from ..threads import side_by_side
from . import BLOCK, POSTING
from .cache import Snapshot
from .cells import cells, probed_runs
from .hamming import sign_products

# From a block's first id, to postings and their log-odds.
Reader = Callable[[int], tuple[Array, Array | None]]
# Unlabelled objects overlap, so several would take credit for the same salient thing. Any share of what is left
# out gives a bound too, and this one gave the closest for sketches of colours.
SHARED_CREDIT = 0.2
COSINES = np.linspace(-0.1, 0.25, 1024, dtype=np.float32)  # Of a word with photos: all that occur.
FAIR_ODDS = -2.0  # A detector's own log-odds for the best detection of a photo that suits its word.


def is_bound(scorer: Scorer) -> bool:
    return all(one.key is not None for one in scorer.sketch.objects if one.weight)


def sketch_bounds(scorer: Scorer, index: Snapshot) -> Array:
    """For every id, and infinite where there is no photo."""
    totals, blocks = np.full(index.size, np.inf, np.float32), index.labelled
    # Every photo has something for a colour or a prototype, whether or not its posting is read.
    has_any, left_out = np.full(index.size, not is_bound(scorer)), scorer.left_out(np.arange(256))
    credit = 1.0 if is_bound(scorer) or len(scorer.wanted) == 1 else SHARED_CREDIT
    left_out *= np.float32(credit)
    wanted = [scorer.unary[number] for number in scorer.wanted]
    readers = [
        (unary, _reader(unary, index))
        for unary in wanted
        if not unary.sought.is_word and unary.sought.copy_of is None
    ]

    def scan(first: int) -> None:
        span = slice(first, first + BLOCK)
        _look_up(blocks[first].photos, blocks[first].salience, left_out, totals[span])
        for unary, read in readers:
            postings, odds = read(first)
            costs, count = unary.bound(postings, odds, credit), unary.sought.count
            _add_least(postings, costs, count, unary.missing, totals[span], has_any[span])

    side_by_side(scan, list(blocks))
    for unary in wanted:
        if unary.sought.is_word and unary.sought.detector:
            totals += _word_costs(unary, Detectors.of([unary.sought.detector]), index)
    return scorer.floored(totals, has_any)


def compile_loops() -> None:
    """Score a sketch against no photos. On a new installation, Numba takes seconds over that."""
    scorer, postings = Scorer(Sketch([QueryObject("", key=0)], [])), np.frombuffer(b"", POSTING)
    scorer.unary[0].bound(postings)
    scorer.match(np.zeros(0, np.uint8), [(Objects(np.zeros(0, int), np.zeros(0, facts_type(1))), None)])


def _word_costs(unary: UnaryCost, detectors: Detectors, index: Snapshot) -> Array:
    """A word has no postings. Each photo is taken to hold a fair likeness in the right place, and judged as a whole."""
    cosines = index.products("image_embedding", detectors.texts[0], 0)
    likeness = np.zeros(len(COSINES), POSTING)
    box = np.array([0, 0, 1, 1]) if unary.sought.box is None else unary.sought.box
    for name, value in zip(
        [*BOX, "size"], quantise(np.append(box, areas(box) ** 0.5), FRACTIONS), strict=True
    ):
        likeness[name] = value
    if unary.sought.colour is not None:
        likeness["shade"] = colour_distance(SHADES, unary.sought.colour).argmin()
    odds = blended(np.array(FAIR_ODDS), 1, detectors.backing(COSINES[:, None])[:, 0])
    steps = (cosines - COSINES[0]) * np.float32(1 / (COSINES[1] - COSINES[0]))
    return np.asarray(unary.bound(likeness, odds, 0).take(steps.astype(np.int32), mode="clip"))


def _reader(unary: UnaryCost, index: Snapshot) -> Reader:
    key, prototype = unary.sought.key, unary.sought.prototype
    if key is not None:  # Any prototype or detector is left out, which can only lower the cost.
        return lambda first: (index.labelled[first].of(key), None)
    blocks = index.unlabelled
    if prototype is None:
        counts = sum((block.counts for block in blocks.values()), np.zeros(len(cells().typical), int))
        runs = probed_runs(unary.bound(cells().typical), counts)
        return lambda first: (blocks[first].in_cells(runs), None)
    query = rotated(prototype.direction) / np.float32(len(prototype.direction) ** 0.5)

    def main_objects(first: int) -> tuple[Array, Array]:
        postings, words = blocks[first].main_objects()
        return postings, sign_products(words, query) + np.float32(prototype.bias)

    return main_objects


@compiled
def _look_up(photos: Array, codes: Array, table: Array, totals: Array) -> None:
    for row, photo in enumerate(photos):
        totals[photo] = table[codes[row]]


@compiled
def _add_least(
    postings: Array, costs: Array, count: int, missing: float, totals: Array, has_any: Array
) -> None:
    """Add each photo's `count` cheapest postings to its total."""
    least = np.full((count, len(totals)), missing, np.float32)
    for row in range(len(costs)):
        photo, cost = postings[row].photo, costs[row]
        for place in range(count):
            least[place, photo], cost = min(least[place, photo], cost), max(least[place, photo], cost)
    for place in range(count):
        for photo in range(len(totals)):
            totals[photo] += least[place, photo]
            has_any[photo] |= least[place, photo] < missing
