"""Segmentation on the region graph: a watershed, the waterfall above it, and merging by patch vectors.

The waterfall is that of Marcotegui and Beucher (2005): each level is the watershed of the graph of
the level below. A region map is a 2-D array that numbers its regions from 0, with no gaps.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..arrays import Array, unit
from .pooling import pool_patches
from .ward import ward, ward_costs
from .watershed import flood

# These three gave the best cross-validated pixel accuracy on the Stanford and MSRC training photos.
CHROMA = 1.5  # The weight of a* and b* beside lightness.
COLOUR = 3.0  # The weight of colour, with L* in [0, 1], beside a unit patch vector.
BASINS_PER_REGION = 7  # Colour alone merges until this many basins are left for each region wanted.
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
    def of(cls, region_map: Array, traits: Array) -> Partition:
        """`traits` has a row for each pixel."""
        area, shape = np.ones(region_map.size), region_map.shape
        pixels = cls(np.arange(region_map.size).reshape(shape), area, traits, _pixel_edges(shape))
        return pixels.joined(region_map.ravel())

    def joined(self, into: Array) -> Partition:
        area = np.bincount(into, self.area)
        means = np.array([np.bincount(into, column * self.area) for column in self.means.T]).T / area[:, None]
        return Partition(into.take(self.region_map), area, means, _borders(*map(into.take, self.borders)))

    def merged(self, most: int) -> Partition:
        return self.joined(ward(self.area, self.means, *self.borders, most))


def waterfall(lab: Array, most: int) -> Array:
    """Millet's segmentation: the first level of the waterfall that has at most `most` regions."""
    from scipy import ndimage

    heights = _gradient(_colour(ndimage.gaussian_filter(lab, (BLUR, BLUR, 0))))
    basins = np.arange(lab.size // 3)
    while basins.max() >= most:  # Water spills over the lowest point of a border.
        one, other = map(basins.take, _pixel_edges(lab.shape[:2]))
        apart = one != other
        basins = flood(int(basins.max()) + 1, one[apart], other[apart], heights[apart]).take(basins)
    return basins.reshape(lab.shape[:2])


def merged(lab: Array, patches: Array | None, most: int) -> Array:
    """At most `most` connected regions: small waterfall basins, merged by colour, then by patch vectors too."""
    colour, shape, pixels = _colour(lab), lab.shape[:2], lab.size // 3
    watershed = flood(pixels, *_pixel_edges(shape), _gradient(colour)).reshape(shape)
    basins = Partition.of(watershed, colour.reshape(3, -1).T)
    while len(basins.area) > pixels // PIXELS_PER_BASIN:
        costs = ward_costs(basins.area, basins.means, *basins.borders)
        basins = basins.joined(flood(len(basins.area), *basins.borders, costs))
    if patches is None:
        return basins.merged(most).region_map
    basins = basins.merged(most * BASINS_PER_REGION)
    traits = np.hstack([COLOUR * basins.means, unit(pool_patches(basins.region_map, unit(patches)))])
    return ward(basins.area, traits, *basins.borders, most).take(basins.region_map)


def _colour(lab: Array) -> Array:
    """(3, rows, columns)"""
    return np.stack([lab[..., 0] * 0.01, lab[..., 1] * (CHROMA / 100), lab[..., 2] * (CHROMA / 100)])


@lru_cache(maxsize=16)
def _pixel_edges(shape: tuple[int, ...]) -> tuple[Array, Array]:
    """The two ends of each edge of the 4-neighbour graph: those across, then those down."""
    pixels = np.arange(shape[0] * shape[1]).reshape(shape)
    return np.append(pixels[:, :-1], pixels[:-1]), np.append(pixels[:, 1:], pixels[1:])


def _gradient(colour: Array) -> Array:
    """The squared step in colour along each of those edges."""
    steps: Array = np.append(*(np.square(np.diff(colour, axis=axis)).sum(axis=0) for axis in (2, 1)))
    return steps


def _borders(one: Array, other: Array) -> tuple[Array, Array]:
    apart = np.flatnonzero(one != other)
    one, other = one.take(apart), other.take(apart)
    keys = np.sort(np.minimum(one, other) << 32 | np.maximum(one, other))
    keys = np.append(keys[:1], keys[1:].compress(keys[1:] != keys[:-1]))
    return keys >> 32, keys & (2**32 - 1)
