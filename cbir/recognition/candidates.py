"""Candidates: possibility, necessity and hesitation (Jaworska, section 6)."""

import numpy as np

from ..arrays import Array
from .library import Library

KEPT = 3  # Candidates for each region. Millet et al. find about three hypotheses typical.


def necessity(possibility: Array, others: Array, is_rival: Array) -> Array:
    """Eq. 15: how much more possible a label is than its best rival. The last axis of `others` holds patterns."""
    degree: Array = np.maximum(possibility - (others * is_rival).max(axis=-1), 0)
    return degree


def best_candidates(possibility: Array, kin: Array) -> tuple[Array, Array, Array]:
    """The nearest patterns' rows, possibilities and necessities, each (regions, KEPT), best first.

    `possibility` is (regions, patterns). Patterns that `kin` joins are not rivals.
    """
    spare = max(0, KEPT - possibility.shape[1])
    possibility, kin = np.pad(possibility, ((0, 0), (0, spare))), np.pad(kin, (0, spare))
    rows = np.argsort(-possibility, axis=1, kind="stable")[:, :KEPT]
    best = np.take_along_axis(possibility, rows, axis=1)
    return rows, best, necessity(best, possibility[:, None], ~kin[rows])


def family_degrees(labels: Array, library: Library, least: float) -> tuple[Array, Array, Array, Array]:
    """A row for each photo and each of `library.labels` that a region bears, or has `least` possible.

    Returns each row's photo and label; (rows, regions): which regions bear the label or one of its kinds; and
    (3, rows, regions): their possibility, necessity and consistency for it, by the best candidate of its family.
    """
    includes, related = library.label_families
    near, seen = labels["possibility"].astype(np.float32), np.zeros((len(labels), len(includes) + 1), bool)
    candidates, borne = library.row_of_id[labels["pattern"]], library.row_of_id[labels["label"]]
    seen[np.nonzero(near >= least)[0][:, None], library.ancestry[candidates[near >= least]]] = True
    seen[np.arange(len(labels))[:, None, None], library.ancestry[borne]] = True
    photo, family = np.nonzero(seen[:, :-1])

    # A rival that is not among the kept candidates still shows in their necessity.
    rival = np.where(labels["necessity"] > 0, near - labels["necessity"], 1).min(axis=2, keepdims=True)
    others = np.concatenate([near, rival * (rival <= near[..., -1:])], axis=2)[photo]
    cells = family[:, None, None], candidates[photo]
    own = near[photo] * includes[cells]
    possibility, best = own.max(axis=2), own.argmax(axis=2)[..., None]
    is_rival = np.pad(~related[cells], ((0, 0), (0, 0), (0, 1)), constant_values=True)
    consistency = np.take_along_axis(labels["consistency"][photo], best, 2)[..., 0] * (possibility > 0)
    degrees = np.stack([possibility, necessity(possibility, others, is_rival), consistency])
    return photo, family, includes[family[:, None], borne[photo]], degrees


def hesitation(possibility: float, necessity: float) -> float:
    return possibility - necessity


def intuitionistic_pair(possibility: float, necessity: float) -> tuple[float, float]:
    """Membership μ and non-membership ν, by Baldwin's model (Jaworska, table 2)."""
    return necessity, 1 - possibility
