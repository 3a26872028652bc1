"""Choose each region's label among its candidates, by spatial consistency."""

import numpy as np

from ..analysis.regions import Regions
from ..arrays import Array
from .consistency import agreement, maximise, pair_scores
from .library import Library
from .relations import area_weighted, region_degrees

UNKNOWN_BELOW = 0.35
RULE_WEIGHT = 1.0
SUPPORT_WEIGHT = 8.0
SURE = 0.7
ALIKE = (0.3, 0.8)
SIZE_DOUBT = 0.3
LARGE = 0.05
LONE = 0.0


def refine(regions: Regions, rows: Array, possibility: Array, library: Library) -> tuple[Array, Array]:
    """Each region's chosen hypothesis, (photos, regions), and each candidate's consistency in [−1, 1].

    `rows` and `possibility` are (photos, regions, candidates). A choice past the last candidate is unknown.
    """
    area = regions.area[..., None]
    support = _support(regions, rows, possibility)
    odds = _log_odds(possibility)
    margin = (odds + SUPPORT_WEIGHT * np.maximum(support - SURE, 0)).max(axis=2, keepdims=True)
    margin -= _log_odds(UNKNOWN_BELOW) + SIZE_DOUBT * np.log((area + 1e-4) / LARGE)
    odds = odds + LONE * support
    own = _with_unknown(
        np.where(possibility > 0, area * (odds - odds.max(2, keepdims=True) + margin), -np.inf)
    )
    degrees = RULE_WEIGHT * area_weighted(region_degrees(regions), regions.area)
    pairs = pair_scores(_with_unknown(rows), _with_unknown(possibility), degrees, library.evaluation)
    choice = maximise(own, pairs)
    conflict = agreement(pairs, choice)[..., :-1] / np.maximum(area * possibility, 1e-9)
    return choice, np.tanh(conflict + np.maximum(support - SURE, 0))


def _support(regions: Regions, rows: Array, possibility: Array) -> Array:
    """For each candidate, the best possibility of the same pattern in another region that looks alike."""
    likeness = regions.appearance @ regions.appearance.swapaxes(1, 2)
    likeness = ((likeness - ALIKE[0]) / (ALIKE[1] - ALIKE[0])).clip(0, 1)
    np.einsum("pii->pi", likeness)[...] = 0
    offered = likeness * possibility[:, None, :, 0]
    support: Array = (offered[:, :, None] * (rows[..., None] == rows[:, None, None, :, 0])).max(axis=3)
    return support


def _with_unknown(values: Array) -> Array:
    return np.pad(values, ((0, 0), (0, 0), (0, 1)))


def _log_odds(possibility: Array | float) -> Array:
    clipped = np.clip(possibility, 1e-4, 1 - 1e-4)
    odds: Array = np.log(clipped / (1 - clipped))
    return odds
