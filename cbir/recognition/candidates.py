"""Candidates: possibility, necessity and hesitation (Jaworska, section 6)."""

import numpy as np

from ..arrays import Array

KEPT = 3  # Candidates for each region. Millet et al. find about three hypotheses typical.


def best_candidates(possibility: Array, kin: Array) -> tuple[Array, Array, Array]:
    """The nearest patterns' rows, possibilities and necessities, each (regions, KEPT), best first.

    `possibility` is (regions, patterns). Necessity (eq. 15) is how much more possible a pattern is
    than its best rival; patterns that `kin` joins are not rivals.
    """
    spare = max(0, KEPT - possibility.shape[1])
    possibility, kin = np.pad(possibility, ((0, 0), (0, spare))), np.pad(kin, (0, spare))
    rows = np.argsort(-possibility, axis=1, kind="stable")[:, :KEPT]
    best = np.take_along_axis(possibility, rows, axis=1)
    rival = np.stack([(possibility * ~kin[row]).max(axis=1) for row in rows.T], axis=1)
    return rows, best, np.maximum(best - rival, 0)


def hesitation(possibility: float, necessity: float) -> float:
    return possibility - necessity


def intuitionistic_pair(possibility: float, necessity: float) -> tuple[float, float]:
    """Membership μ and non-membership ν, by Baldwin's model (Jaworska, table 2)."""
    return necessity, 1 - possibility
