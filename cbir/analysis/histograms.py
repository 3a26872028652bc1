"""Millet's features: a 512-bin histogram of local edge patterns, and a 64-bin colour histogram."""

import numpy as np
from scipy import ndimage

from ..arrays import Array, overlaps, unit

EDGE_BINS, COLOUR_BINS = 512, 64
EDGE = 100 / 255  # The Sobel response that counts as an edge.


def histograms(region_map: Array, pixels: Array, grey: Array) -> Array:
    """(regions, 576) counts. `pixels` is uint8 RGB and `grey` in [0, 1], at twice the map's resolution."""
    regions, large_map = int(region_map.max()) + 1, region_map.repeat(2, axis=0).repeat(2, axis=1)
    colours = (pixels // 64) @ np.array([16, 4, 1])
    edges = overlaps(large_map, edge_patterns(grey), (regions, EDGE_BINS))
    return np.hstack([edges, overlaps(large_map, colours, (regions, COLOUR_BINS))])


def edge_patterns(grey: Array) -> Array:
    """For each pixel, which of the nine around it lie on an edge, as a number of nine bits."""
    edges = np.hypot(ndimage.sobel(grey, 0), ndimage.sobel(grey, 1)) > EDGE
    patterns: Array = ndimage.correlate(edges.astype(np.int16), 2 ** np.arange(9).reshape(3, 3))
    return patterns


def histogram_vectors(counts: Array) -> Array:
    """Unit vectors, between which the straight distance is Hellinger's distance of the histograms."""
    return unit(np.sqrt(counts))
