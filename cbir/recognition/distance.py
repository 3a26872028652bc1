"""Jaworska's weighted distance (eq. 13), and the scale that maps it into [0, 1]."""

from dataclasses import dataclass

import numpy as np

from ..analysis.features import ORIENTATION
from ..arrays import Array


@dataclass(frozen=True)
class Prototypes:
    """The numbers of several patterns, a row each."""

    values: Array  # (patterns, named features), in [0, 1]
    weights: Array  # The same shape, in [0, 1].
    appearance: Array  # (patterns, width), unit vectors
    appearance_weight: Array  # (patterns,): one weight for all components of the appearance vector
    midpoint: Array  # The squared distance that maps to 1/2.
    softness: Array  # How gradual that step is. 0 stands for no scale.

    def squared_distances(self, features: Array, appearance: Array) -> Array:
        """sum_i w_i (o_i - P_i)², of shape (regions, patterns)."""
        straight = self.weights.copy()
        straight[:, ORIENTATION] = 0
        pull = straight * self.values
        squared = features**2 @ straight.T - 2 * features @ pull.T + (pull * self.values).sum(axis=1)
        squared += self.weights[:, ORIENTATION] * turns(features, self.values[:, ORIENTATION]) ** 2
        squared += self.appearance_weight * (2 - 2 * appearance @ self.appearance.T)
        distances: Array = np.maximum(squared, 0)
        return distances

    def possibility(self, features: Array, appearance: Array) -> Array:
        """Eq. 14: 1 − d, with d scaled into [0, 1]. It says how near one pattern is, whatever the others are."""
        squared = self.squared_distances(features, appearance)
        near = 0.5 + 0.5 * np.tanh((self.midpoint - squared) / np.maximum(2 * self.softness, 1e-9))
        plain = self.softness == 0
        near[:, plain] = 1 - np.sqrt(np.minimum(squared[:, plain], 1))
        possibility: Array = near
        return possibility


def turns(features: Array, orientations: Array) -> Array:
    """(regions, patterns): the difference in orientation the short way round, as 0 and 1 are both upright."""
    gap = features[:, ORIENTATION, None] - orientations
    short: Array = gap - np.round(gap)
    return short
