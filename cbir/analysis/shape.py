"""Jaworska's shape and position features, for all regions at once, each in [0, 1].

x runs right and y down. Places are fractions of the photo's sides, and areas of its area.
"""

import numpy as np
from scipy import ndimage

from ..arrays import Array
from .pooling import region_means

HULL_DIRECTIONS = 32  # A polygon on this many extreme points misses under 1% of a disc.


def shape_features(region_map: Array) -> dict[str, Array]:
    height, width = region_map.shape
    area = np.bincount(region_map.ravel())
    slices = ndimage.find_objects(region_map + 1)
    left, top, right, bottom = np.array([(x.start, y.start, x.stop, y.stop) for y, x in slices]).T
    convex = np.maximum(_convex_area(region_map, len(area)), area)
    euler = _euler_number(region_map, area)
    filled = area.copy()
    for region in np.flatnonzero(euler < 1):
        outside, _ = ndimage.label(
            np.pad(region_map[slices[region]] != region, 1, constant_values=True), np.ones((3, 3))
        )
        filled[region] = np.count_nonzero(outside != 1)
    return {
        "area": area / region_map.size,
        "convex_area": convex / region_map.size,
        "filled_area": filled / region_map.size,
        "solidity": area / convex,
        "euler_number": 1 / (2 - np.minimum(euler, 1)),  # 1 with no hole, 1/2 with one, 1/3 with two.
        "left": left / width,
        "top": top / height,
        "right": right / width,
        "bottom": bottom / height,
        **_moments(region_map, area),
    }


def _moments(region_map: Array, area: Array) -> dict[str, Array]:
    height, width = region_map.shape
    y, x = np.indices(region_map.shape).reshape(2, -1) + 0.5
    mean_x, mean_y, xx, yy, xy = region_means(region_map, np.stack([x, y, x * x, y * y, x * y], axis=1)).T
    # A pixel is a square, whose own variance is 1/12.
    xx, yy, xy = xx - mean_x**2 + 1 / 12, yy - mean_y**2 + 1 / 12, xy - mean_x * mean_y
    spread = np.hypot((xx - yy) / 2, xy)
    major, minor = 4 * np.sqrt((xx + yy) / 2 + spread), 4 * np.sqrt((xx + yy) / 2 - spread)
    diagonal = np.hypot(height, width)
    return {
        "centre_x": mean_x / width,
        "centre_y": mean_y / height,
        "major_axis": major / diagonal,
        "minor_axis": minor / diagonal,
        "axis_ratio": minor / major,
        "eccentricity": np.sqrt(1 - (minor / major) ** 2),
        # Anticlockwise, with level at 0.5. Upright is both 0 and 1, as for the paper's door at 0.99.
        "orientation": 0.5 - np.arctan2(2 * xy, xx - yy) / (2 * np.pi),
        "inertia": 1 - area / (2 * np.pi * (xx + yy)),  # About the centre: 0 for a disc, the least there is.
        "inertia_x": 2 * np.sqrt(xx) / width,
        "inertia_y": 2 * np.sqrt(yy) / height,
        "inertia_xy": 0.5 + xy / (xx + yy),
    }


def _euler_number(region_map: Array, area: Array) -> Array:
    """Parts less holes, under 4-connectivity: pixels − joins + full squares."""
    across, down = region_map[:, 1:] == region_map[:, :-1], region_map[1:] == region_map[:-1]

    def count(regions: Array) -> Array:
        return np.bincount(regions, minlength=len(area))

    squares = count(region_map[1:, 1:][across[1:] & across[:-1] & down[:, 1:]])
    euler: Array = area - count(region_map[:, 1:][across]) - count(region_map[1:][down]) + squares
    return euler


def _convex_area(region_map: Array, regions: int) -> Array:
    """The area of the polygon through each region's outermost pixel corners."""
    edge = np.ones(region_map.shape, bool)
    edge[:, 1:-1] = (region_map[:, 1:-1] != region_map[:, :-2]) | (region_map[:, 1:-1] != region_map[:, 2:])
    y, x = np.nonzero(edge)
    owner = region_map[edge]
    order = np.argsort(owner, kind="stable")
    points = np.stack([x, y], axis=1)[order].astype(np.float32)
    angles = (np.arange(HULL_DIRECTIONS) + 0.5) * 2 * np.pi / HULL_DIRECTIONS
    directions = np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32)
    groups = np.split(points, np.cumsum(np.bincount(owner))[: regions - 1])
    hull = np.stack([group[(directions @ group.T).argmax(axis=1)] for group in groups]) + (directions > 0)
    following = np.roll(hull, -1, axis=1)
    area: Array = (hull[..., 0] * following[..., 1] - hull[..., 1] * following[..., 0]).sum(axis=1) / 2
    return area
