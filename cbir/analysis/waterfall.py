"""Segmentation on the region graph: a watershed, the waterfall above it, and merging by patch vectors.

The waterfall is that of Marcotegui and Beucher (2005): each level is the watershed of the graph of
the level below. A region map is a 2-D array that numbers its regions from 0, with no gaps.
"""

from dataclasses import dataclass
from functools import lru_cache

import higra
import numpy as np
from scipy import ndimage

from ..arrays import Array, unit
from .pooling import pool_patches, region_means
from .watershed import flood

# These three gave the best cross-validated pixel accuracy on the Stanford and MSRC training photos.
CHROMA = 1.5  # The weight of a* and b* beside lightness.
COLOUR = 3.0  # The weight of colour, with L* in [0, 1], beside a unit patch vector.
BASINS_PER_REGION = 7  # Colour alone merges until this many basins are left for each region wanted.
BORDERS_PER_REGION = 8  # Room that a graph reserves. A plane's regions have six on average.
BLUR = 0.7  # In pixels. Without it, noise opens a pass in most borders.
PIXELS_PER_BASIN = 12  # Waterfall levels are cheap and coarse, so they stop once basins are this large.


@dataclass(frozen=True)
class Partition:
    """Regions with their sizes, mean traits and borders. Joining them needs no further look at the pixels."""

    region_map: Array
    area: Array
    means: Array
    borders: tuple[Array, Array]  # Each two regions that touch, once.

    @classmethod
    def of(cls, region_map: Array, traits: Array) -> "Partition":
        """`traits` has a row for each pixel."""
        one, other = _pixel_edges(region_map.shape)
        area, borders = (
            np.bincount(region_map.ravel()),
            _borders(region_map.take(one), region_map.take(other)),
        )
        return cls(region_map, area.astype(float), region_means(region_map, traits), borders)

    def joined(self, into: Array) -> "Partition":
        area = np.bincount(into, self.area)
        means = np.array([np.bincount(into, column * self.area) for column in self.means.T]).T / area[:, None]
        return Partition(into[self.region_map], area, means, _borders(*(into[ends] for ends in self.borders)))

    @property
    def steps(self) -> Array:
        """For each border, what joining across it costs by Ward's criterion."""
        one, other = self.borders
        step = self.means.take(one, axis=0) - self.means.take(other, axis=0)
        steps: Array = np.einsum("ij,ij->i", step, step) / (1 / self.area[one] + 1 / self.area[other])
        return steps

    def ward(self, traits: Array, most: int) -> Array:
        """Each region's number, once neighbours have joined by Ward's criterion until `most` are left."""
        if len(self.area) <= most:
            return np.arange(len(self.area))
        graph = higra.UndirectedGraph(len(self.area), len(self.borders[0]), BORDERS_PER_REGION)
        graph.add_edges(*self.borders)
        tree, _ = higra.binary_partition_tree_ward_linkage(graph, traits.astype(float), self.area, "none")
        return _cut(tree, most)


def waterfall(lab: Array, most: int) -> Array:
    """Millet's segmentation: the first level of the waterfall that has at most `most` regions."""
    colour, ends = _colour(ndimage.gaussian_filter(lab, (BLUR, BLUR, 0))), _pixel_edges(lab.shape[:2])
    basins, gradient = (
        Partition.of(_watershed(colour, lab.shape[:2]), colour),
        _gradient(colour, lab.shape[:2]),
    )
    while len(basins.area) > most:
        keys, borders = _keys(*(basins.region_map.take(end) for end in ends)), _keys(*basins.borders)
        passes = np.full(len(borders), np.inf)  # Water spills over the lowest point of a border.
        np.minimum.at(passes, np.searchsorted(borders, keys[keys >= 0]), gradient[keys >= 0])
        basins = basins.joined(flood(len(basins.area), *basins.borders, passes))
    return basins.region_map


def merged(lab: Array, patches: Array | None, most: int) -> Array:
    """At most `most` connected regions: small waterfall basins, merged by colour, then by patch vectors too."""
    colour = _colour(lab)
    basins = Partition.of(_watershed(colour, lab.shape[:2]), colour)
    while len(basins.area) > len(colour) // PIXELS_PER_BASIN:
        basins = basins.joined(flood(len(basins.area), *basins.borders, basins.steps))
    if patches is None:
        return basins.joined(basins.ward(basins.means, most)).region_map
    basins = basins.joined(basins.ward(basins.means, most * BASINS_PER_REGION))
    traits = np.hstack([COLOUR * basins.means, unit(pool_patches(basins.region_map, unit(patches)))])
    region_map: Array = basins.ward(traits, most)[basins.region_map]
    return region_map


def _colour(lab: Array) -> Array:
    return lab.reshape(-1, 3) * np.array([0.01, CHROMA / 100, CHROMA / 100], np.float32)


@lru_cache(maxsize=16)
def _pixel_edges(shape: tuple[int, ...]) -> tuple[Array, Array]:
    """The two ends of each edge of the 4-neighbour graph."""
    one, other = higra.get_4_adjacency_graph(shape).edge_list()
    return one, other


def _gradient(colour: Array, shape: tuple[int, ...]) -> Array:
    one, other = _pixel_edges(shape)
    step = colour.take(one, axis=0) - colour.take(other, axis=0)
    squared: Array = np.einsum("ij,ij->i", step, step)
    return squared


def _watershed(colour: Array, shape: tuple[int, ...]) -> Array:
    return flood(len(colour), *_pixel_edges(shape), _gradient(colour, shape)).reshape(shape)


def _keys(one: Array, other: Array) -> Array:
    """A number for each unordered pair of regions, or −1 for a region with itself."""
    return np.where(one == other, -1, np.minimum(one, other).astype(np.int64) << 32 | np.maximum(one, other))


def _borders(one: Array, other: Array) -> tuple[Array, Array]:
    apart = np.flatnonzero(one != other)
    keys = np.sort(_keys(one[apart], other[apart]))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return keys >> 32, keys & (2**32 - 1)


def _cut(tree: higra.Tree, count: int) -> Array:
    """Each leaf's part, when the last merges of a binary tree are undone to leave `count` parts."""
    nodes = np.arange(tree.num_vertices())
    top = np.where(tree.parents() > len(nodes) - count, nodes, tree.parents())
    for _ in range(len(nodes).bit_length()):
        top = top[top]
    return np.unique(top[: tree.num_leaves()], return_inverse=True)[1]
