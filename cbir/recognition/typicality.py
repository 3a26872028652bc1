"""Whether a region is of a known kind: by its nearest pattern's possibility, and by how typical of that it is.

A fitted prototype leans on what tells its kind from the other taught ones, so an untaught sheep may be a fair cow,
and an odd dog a poor dog. The distance to the kind's mean tells those two cases apart.
"""

import numpy as np

from ..analysis.regions import Regions
from ..arrays import Array, log_odds, unit
from .library import Library

# Below this possibility a region is far from every pattern. The SVM's is Millet's. The other gave
# the fewest unknown regions of taught kinds, among those that leave most of an untaught thing unknown.
UNKNOWN_BELOW = {"patterns": 0.35, "svm": 0.3}
# These were chosen by cross-validation on the training photos of three sets.
SLOPE = 12.0  # Log-odds for each unit of cosine with the kind's mean, about the mean of all regions.
SLACK = 0.4  # A region gains until it falls this far short of the cosine of the kind's own regions.


def fit_typicality(embeddings: Array, shares: Array) -> Array:
    """(kinds, width + 1): a direction and a bias for the log-odds to add. `shares` is (regions, kinds)."""
    centre = embeddings.mean(axis=0)
    offsets = embeddings - centre
    directions = unit(shares.T @ offsets) / max(np.linalg.norm(offsets, axis=1).mean(), 0.1)
    typical = (shares.T @ embeddings * directions).sum(axis=1) / shares.sum(axis=0)
    return SLOPE * np.column_stack([directions, SLACK - typical])


def known_odds(regions: Regions, rows: Array, possibility: Array, library: Library) -> Array:
    """(photos, regions): log-odds, from each one's best candidate. They are 0 where it is as likely unknown."""
    lines = library.typicality[rows[..., 0]]
    added = np.einsum("prw,prw->pr", regions.embeddings, lines[..., :-1]) + lines[..., -1]
    return np.asarray(
        log_odds(possibility[..., 0]) + added - log_odds(UNKNOWN_BELOW[library.method.recogniser])
    )
