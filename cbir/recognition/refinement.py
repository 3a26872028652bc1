"""Choose each region's label among its candidates, by spatial consistency.

All variants maximise Millet's consistency function. They differ in the rules, and in what a
hypothesis scores by itself. Arrays run (photos, regions, hypotheses), and the last hypothesis is unknown.
"""

import numpy as np

from ..analysis.regions import Regions
from ..arrays import Array, log_odds
from .consistency import agreement, maximise, pair_scores
from .library import Library
from .relations import area_weighted, region_degrees, skyline_degrees
from .rules import skyline_tables
from .typicality import UNKNOWN_BELOW

LARGE = 0.05  # Millet's: only regions above this share of the photo are reasoned about.
TIE = 1e-3  # Small enough to decide only among equal sums, where the most possible hypothesis wins.

# The learnt variant. These were chosen by cross-validation on the training photos of three sets.
RULE_WEIGHT = 2.0
ATTENTION_SHARPNESS = 9.0  # A region attends to another in proportion to area × exp(this × their cosine).
SURE = 3.0  # In log-odds: no attended region counts for more than this, either way.
SUPPORT_WEIGHT = 0.7  # In log-odds, when all the regions that it attends to are surely of one kind.
# A candidate gains ELSEWHERE_WEIGHT × log(its kind's area in the rest of the photo + AREA_SMOOTHING) in log-odds.
ELSEWHERE_WEIGHT, AREA_SMOOTHING = 0.1, 0.02
# Added to the log-odds that a region is of a known kind. The SVM's is negative, since Millet's threshold and
# weighted positives are generous already.
SMALL_REGION_BIAS = 0.4
LARGE_REGION_BIAS = {"patterns": 0.0, "svm": -0.8}
FLOOR = 0.1  # No support makes a label of a candidate less possible than this.


def refine(
    regions: Regions, rows: Array, possibility: Array, known: Array, library: Library
) -> tuple[Array, Array]:
    """Each region's chosen hypothesis, and each candidate's consistency with the rest, in [−1, 1].

    `known` holds the log-odds that each region is of a known kind.
    """
    choice = np.where(known >= 0, 0, possibility.shape[2])
    if library.method.refinement == "none":
        return choice, np.zeros_like(possibility)
    if library.method.refinement == "learnt":
        return _by_learnt_rules(regions, rows, possibility, known[..., None], library)
    return _by_skyline(regions, rows, possibility, library, choice)


def _by_skyline(
    regions: Regions, rows: Array, possibility: Array, library: Library, unrefined: Array
) -> tuple[Array, Array]:
    """The paper's method. A small region, or one whose top candidate is not a background, stays as it is."""
    is_background = library.skyline_groups[rows] > 0
    reasoned = (regions.area > LARGE) & is_background[..., 0]
    offered = (possibility >= UNKNOWN_BELOW[library.method.recogniser]) & is_background & reasoned[..., None]
    if library.method.refinement == "remove-only":
        offered[..., 1:] = False
    own = _with_unknown(np.where(offered, TIE * possibility, -np.inf))
    degrees, evaluation = skyline_degrees(regions), skyline_tables(library.skyline_groups)
    choice, added = _solve(regions.area, own, rows, possibility * offered, degrees, evaluation)
    return np.where(reasoned, choice, unrefined), np.tanh(added)


def _by_learnt_rules(
    regions: Regions, rows: Array, possibility: Array, known: Array, library: Library
) -> tuple[Array, Array]:
    """A hypothesis scores its own log-odds too, so that rules tip close calls and don't overrule sure ones."""
    area, odds = regions.area[..., None], log_odds(possibility)
    attention = (
        np.exp(ATTENTION_SHARPNESS * (regions.embeddings @ regions.embeddings.swapaxes(1, 2)))
        * regions.area[:, None]
    )
    np.einsum("pii->pi", attention)[...] = 0
    attention /= np.maximum(attention.sum(axis=2, keepdims=True), 1e-9)
    # The parts of one thing are known or unknown together, and mostly of one kind.
    known = known + attention @ (known + log_odds(UNKNOWN_BELOW[library.method.recogniser])).clip(-SURE, SURE)
    votes = (rows[:, :, None] == rows[:, None, :, :1]) * possibility[:, None, :, :1]
    support = (attention[:, :, None] @ votes)[:, :, 0]
    elsewhere = (regions.area[:, None, None] @ votes)[:, :, 0] - area * possibility * (rows == rows[..., :1])
    backing = SUPPORT_WEIGHT * support + ELSEWHERE_WEIGHT * np.log(elsewhere.clip(min=0) + AREA_SMOOTHING)
    # Only small regions get this support: their possibility is often low only because they lie on a border.
    odds = odds + backing * (area <= LARGE)
    known += np.where(area <= LARGE, SMALL_REGION_BIAS, LARGE_REGION_BIAS[library.method.recogniser])
    own = _with_unknown(
        np.where(possibility >= FLOOR, area * (odds - odds.max(axis=2, keepdims=True) + known), -np.inf)
    )
    degrees = RULE_WEIGHT * area_weighted(region_degrees(regions), regions.area)
    choice, added = _solve(regions.area, own, rows, possibility, degrees, library.evaluation)
    return choice, np.tanh(added / np.maximum(area * possibility, 1e-9) + support)


def _solve(
    area: Array, own: Array, rows: Array, possibility: Array, degrees: Array, evaluation: Array
) -> tuple[Array, Array]:
    """The best hypotheses, (photos, regions), and what each candidate would add to C, (photos, regions, KEPT).

    The large regions are solved together. Each small one then takes what suits it best beside them.
    """
    photos, large = np.arange(len(area))[:, None], area > LARGE
    largest = np.argsort(~large, axis=1, kind="stable")[:, : max(1, large.sum(axis=1).max())]
    leaders = (
        _with_unknown(rows)[photos, largest],
        (_with_unknown(possibility) * large[..., None])[photos, largest],
    )
    # Each is (photos, large regions, relations, regions).
    outward, inward = degrees[photos, :, :, largest], degrees[photos, :, largest]
    among = np.take_along_axis(inward, largest[:, None, None], axis=3).swapaxes(1, 2)
    joint = maximise(own[photos, largest], pair_scores(*leaders, among, evaluation))
    chosen, weight = (np.take_along_axis(values, joint[..., None], axis=2)[..., 0] for values in leaders)
    added = agreement(rows, possibility, chosen, weight, outward, inward, evaluation)
    choice = (own + _with_unknown(added)).argmax(axis=2)
    choice[photos, largest] = np.where(large[photos, largest], joint, choice[photos, largest])
    return choice, added


def _with_unknown(values: Array) -> Array:
    return np.pad(values, ((0, 0), (0, 0), (0, 1)))
