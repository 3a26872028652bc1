"""Jaworska's two-stage segmentation: each RGB component in three light levels, then the objects of each layer.

The nine layers overlap: every pixel lies in three objects, one for each component. Regions may not,
so the objects cut each other into pieces, and pieces of like colour join until few enough are left.
"""

import numpy as np
from scipy import ndimage
from skimage.measure import label

from ..arrays import Array
from .waterfall import Partition

LEVELS = 3
# Per cent of the pixels at each end, which a glint or a shadow would otherwise stretch the range by.
OUTLIERS = 1


def layers(rgb: Array, most: int) -> Array:
    """At most `most` connected regions, from RGB in [0, 1]."""
    codes = light_levels(ndimage.uniform_filter(rgb, (3, 3, 1))) @ LEVELS ** np.arange(3)
    pieces = Partition.of(label(codes + 1, connectivity=1) - 1, rgb.reshape(-1, 3))
    return pieces.merged(most).region_map


def light_levels(rgb: Array) -> Array:
    """Each component's level at each pixel: which third of that component's range it is in."""
    low, high = np.percentile(rgb, [OUTLIERS, 100 - OUTLIERS], axis=(0, 1))
    levels: Array = ((rgb - low) / np.maximum(high - low, 0.01) * LEVELS).clip(0, LEVELS - 1).astype(int)
    return levels
