"""Segmentation on the region graph: a watershed, the waterfall above it, and merging by patch vectors.

The waterfall is that of Marcotegui and Beucher (2005): each level is the watershed of the graph of
the level below. A region map is a 2-D array that numbers its regions from 0, with no gaps.
"""

from functools import lru_cache

import higra
import numpy as np
from scipy import ndimage

from ..arrays import Array, unit
from .pooling import pool_patches, region_means

# These three gave the best cross-validated pixel accuracy on the Stanford and MSRC training photos.
CHROMA = 1.5  # The weight of a* and b* beside lightness.
COLOUR = 3.0  # The weight of colour, with L* in [0, 1], beside a unit patch vector.
BASINS_PER_REGION = 7  # Colour alone merges until this many basins are left for each region wanted.
BLUR = 0.7  # In pixels. Without it, noise opens a pass in most borders.
PIXELS_PER_BASIN = 12  # Waterfall levels are cheap and coarse, so they stop once basins are this large.


def waterfall(lab: Array, most: int) -> Array:
    """Millet's segmentation: the first level of the waterfall that has at most `most` regions."""
    colour = _colour(ndimage.gaussian_filter(lab, (BLUR, BLUR, 0)))
    basins, gradient = _watershed(colour, lab.shape[:2]), _gradient(colour, lab.shape[:2])
    while basins.max() >= most:
        graph, edges = _region_graph(basins)
        passes = np.full(graph.num_edges(), np.inf)  # Water spills over the lowest point of a border.
        np.minimum.at(passes, edges[edges >= 0], gradient[edges >= 0])
        basins = _flood(graph, passes)[basins]
    return basins


def merged(lab: Array, patches: Array | None, most: int) -> Array:
    """At most `most` connected regions: small waterfall basins, merged by colour, then by patch vectors too."""
    colour = _colour(lab)
    basins = _watershed(colour, lab.shape[:2])
    while basins.max() >= basins.size // PIXELS_PER_BASIN:
        graph, _ = _region_graph(basins)
        one, other = graph.edge_list()
        area, mean = np.bincount(basins.ravel()), region_means(basins, colour)
        ward = ((mean[one] - mean[other]) ** 2).sum(axis=1) / (1 / area[one] + 1 / area[other])
        basins = _flood(graph, ward)[basins]
    basins = join_alike(basins, region_means(basins, colour), most * BASINS_PER_REGION)
    traits = COLOUR * region_means(basins, colour)
    if patches is not None:
        traits = np.hstack([traits, unit(pool_patches(basins, unit(patches)))])
    return join_alike(basins, traits, most)


def _colour(lab: Array) -> Array:
    return lab.reshape(-1, 3) * np.array([0.01, CHROMA / 100, CHROMA / 100], np.float32)


@lru_cache(maxsize=16)
def _pixel_graph(shape: tuple[int, ...]) -> tuple[higra.UndirectedGraph, Array, Array]:
    """The 4-neighbour graph, and the two ends of each edge."""
    graph = higra.get_4_adjacency_graph(shape)
    one, other = graph.edge_list()
    return graph, one, other


def _gradient(colour: Array, shape: tuple[int, ...]) -> Array:
    _, one, other = _pixel_graph(shape)
    step = colour.take(one, axis=0) - colour.take(other, axis=0)
    squared: Array = np.einsum("ij,ij->i", step, step)
    return squared


def _watershed(colour: Array, shape: tuple[int, ...]) -> Array:
    return _flood(_pixel_graph(shape)[0], _gradient(colour, shape)).reshape(shape)


def _flood(graph: higra.UndirectedGraph, heights: Array) -> Array:
    basins: Array = higra.labelisation_watershed(graph, heights) - 1
    return basins


def _region_graph(region_map: Array) -> tuple[higra.UndirectedGraph, Array]:
    """An edge for each two regions that touch; and for each pixel edge, its edge here, or -1."""
    _, one, other = _pixel_graph(region_map.shape)
    first, second = region_map.take(one), region_map.take(other)
    count, crossing = int(region_map.max()) + 1, np.flatnonzero(first != second)
    first, second = first[crossing], second[crossing]
    pairs, border = np.unique(
        np.minimum(first, second) * count + np.maximum(first, second), return_inverse=True
    )
    graph = higra.UndirectedGraph(count)
    graph.add_edges(pairs // count, pairs % count)
    edges = np.full(len(one), -1)
    edges[crossing] = border
    return graph, edges


def join_alike(region_map: Array, traits: Array, most: int) -> Array:
    """Join neighbours by Ward's criterion on `traits` until `most` regions are left."""
    if len(traits) <= most:
        return region_map
    area = np.bincount(region_map.ravel()).astype(float)
    graph, _ = _region_graph(region_map)
    tree, _ = higra.binary_partition_tree_ward_linkage(graph, traits.astype(float), area, "none")
    return _cut(tree, most)[region_map]


def _cut(tree: higra.Tree, count: int) -> Array:
    """Each leaf's part, when the last merges of a binary tree are undone to leave `count` parts."""
    nodes = np.arange(tree.num_vertices())
    top = np.where(tree.parents() > len(nodes) - count, nodes, tree.parents())
    for _ in range(len(nodes).bit_length()):
        top = top[top]
    return np.unique(top[: tree.num_leaves()], return_inverse=True)[1]
