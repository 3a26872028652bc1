"""Jaworska's texture parameters (eq. 11): two ranges in each direction, in the wavelet domain."""

import numpy as np

from ..arrays import Array
from .pooling import region_means


def texture_features(masks: Array, grey: Array) -> dict[str, Array]:
    """The range of Haar detail in each region, across and down, at two scales.

    `grey` is in [0, 1] and has twice the map's resolution. A range runs one standard deviation
    either side of the mean, so that a few pixels on the region's edge don't set it.
    """
    a, b, c, d = (np.ascontiguousarray(grey[y::2, x::2]) for y in (0, 1) for x in (0, 1))
    smooth = (a + b + c + d) / 4
    smooth = np.vstack([smooth, smooth[-1:]])
    smooth = np.hstack([smooth, smooth[:, -1:]])
    scales = {
        "fine": (a, b, c, d),
        "coarse": (smooth[:-1, :-1], smooth[:-1, 1:], smooth[1:, :-1], smooth[1:, 1:]),
    }
    details = {}
    for scale, (a, b, c, d) in scales.items():
        details[f"texture_x_{scale}"] = a - b + c - d
        details[f"texture_y_{scale}"] = a + b - c - d
    # Most coefficients are tiny. Their square roots spread over [0, 1].
    strength = np.abs(np.stack(list(details.values()))) / 2
    mean, square = np.split(region_means(masks, np.concatenate([np.sqrt(strength), strength])), 2)
    deviation = np.sqrt(np.maximum(square - mean**2, 0))
    return {
        f"{name}_{end}": mean[row] + sign * deviation[row]
        for row, name in enumerate(details)
        for end, sign in (("low", -1), ("high", 1))
    }
