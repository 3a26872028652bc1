"""The distance between two colours, weighted for colours that are drawn from memory."""

import numpy as np

from ..arrays import Array

# From RGB to lightness, red against green, and yellow against blue. Memory holds a hue better than a lightness.
OPPONENT = np.array([[0.24, 1.2, 0.5], [0.48, -1.2, 0.5], [0.08, 0, -1.0]], np.float32)


def colour_distance(rgb: Array, other: Array) -> Array:
    """The squared distance in the opponent space, for RGB in [0, 1] on the last axis."""
    step = (rgb - other) @ OPPONENT
    distance: Array = np.einsum("...i,...i->...", step, step)
    return distance
