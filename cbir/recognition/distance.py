"""Jaworska's weighted distance (eq. 13), and the scale that maps it into [0, 1]."""

from dataclasses import dataclass, replace

import numpy as np

from ..analysis.features import ORIENTATION
from ..arrays import Array

# The scale of a written pattern beside fitted ones. With these, Jaworska's door
# takes no region of 48 public photos from the starter library, where 1 − d gave it a region in 42.
WRITTEN_MIDPOINT = 0.02  # As a share of its mean squared distance from all possible regions.
WRITTEN_SOFTNESS = 0.25  # As a share of the midpoint.
WRITTEN_CEILING = 0.6  # A fitted pattern that is more possible than this always comes first.


@dataclass(frozen=True)
class Prototypes:
    """The numbers of several patterns, a row each."""

    values: Array  # (patterns, named features), in [0, 1]
    weights: Array  # The same shape, in [0, 1].
    appearance: Array  # (patterns, width): each pattern's prototype region embedding, a unit vector
    appearance_weight: Array  # (patterns,): one weight for all components of that embedding
    midpoint: Array  # The squared distance that maps to 1/2.
    softness: Array  # The sigmoid's temperature, in squared distance. 0 stands for no scale.
    ceiling: Array | float = 1.0  # The sigmoid's upper limit.

    def squared_distances(self, features: Array, embeddings: Array) -> Array:
        """sum_i w_i (o_i - P_i)², of shape (regions, patterns)."""
        straight = self.weights.copy()
        straight[:, ORIENTATION] = 0
        pull = straight * self.values
        squared = features**2 @ straight.T - 2 * features @ pull.T + (pull * self.values).sum(axis=1)
        squared += self.weights[:, ORIENTATION] * turns(features, self.values[:, ORIENTATION]) ** 2
        squared += self.appearance_weight * (2 - 2 * embeddings @ self.appearance.T)
        distances: Array = np.maximum(squared, 0)
        return distances

    def possibility(self, features: Array, embeddings: Array) -> Array:
        """(regions, patterns) in [0, 1], by eq. 14: 1 − d, or for a pattern with a scale, a sigmoid of −d².

        It says how near one pattern is, whatever the others are.
        """
        squared = self.squared_distances(features, embeddings)
        near = 0.5 + 0.5 * np.tanh((self.midpoint - squared) / np.maximum(2 * self.softness, 1e-9))
        plain = self.softness == 0
        near[:, plain] = 1 - np.sqrt(np.minimum(squared[:, plain], 1))
        possibility: Array = near * self.ceiling
        return possibility


def beside_fitted(prototypes: Prototypes) -> Prototypes:
    """Give a scale to the patterns that have none, so that they can be compared with fitted ones.

    By 1 − d, most regions are fairly possible for any pattern, whereas a fitted pattern's possibility is near 0
    for all but its own. The sigmoid is placed by the pattern's weights, so multiplying them all changes nothing.
    """
    written = prototypes.softness == 0
    if not written.any():
        return prototypes
    offset = prototypes.values - 0.5
    offset[:, ORIENTATION] = 0  # It wraps, so no value is further out than another.
    # A feature that is uniform on [0, 1] has a variance of 1/12, and unrelated unit vectors are √2 apart.
    spread = (prototypes.weights * (offset**2 + 1 / 12)).sum(axis=1) + 2 * prototypes.appearance_weight
    midpoint = WRITTEN_MIDPOINT * spread
    return replace(
        prototypes,
        midpoint=np.where(written, midpoint, prototypes.midpoint),
        softness=np.where(written, WRITTEN_SOFTNESS * midpoint + 1e-9, prototypes.softness),
        ceiling=np.where(written, WRITTEN_CEILING, 1).astype(np.float32),
    )


def turns(features: Array, orientations: Array) -> Array:
    """(regions, patterns): the difference in orientation the short way round, as 0 and 1 are both upright."""
    gap = features[:, ORIENTATION, None] - orientations
    short: Array = gap - np.round(gap)
    return short
