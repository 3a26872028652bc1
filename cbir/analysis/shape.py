"""Jaworska's shape and position features, for all regions at once, each in [0, 1].

x runs right and y down. Places are fractions of the photo's sides, and areas of its area.
"""

import numpy as np

from ..arrays import Array, overlaps

HULL_DIRECTIONS = 32  # A polygon on this many extreme points misses under 1% of a disc.


def shape_features(region_map: Array, masks: Array) -> dict[str, Array]:
    height, width = region_map.shape
    x = np.arange(width, dtype=np.float32)
    # Of each region in each row. These sums are whole numbers, which float32 holds exactly.
    sums = masks.reshape(-1, width).astype(np.float32) @ np.stack([x**0, x, x * x], axis=1)
    count, sum_x, sum_xx = sums.T.reshape(3, -1, height).astype(float)
    first, last = masks.argmax(axis=2), width - 1 - masks[..., ::-1].argmax(axis=2)
    area, is_in = count.sum(axis=1), count > 0
    left, right = first.min(axis=1, where=is_in, initial=width), last.max(axis=1, where=is_in, initial=0) + 1
    top, bottom = is_in.argmax(axis=1), height - is_in[:, ::-1].argmax(axis=1)
    convex = np.maximum(_convex_area(first, last, is_in), area)
    euler = _euler_number(region_map, area)
    filled = _filled_area(region_map, area) if (euler < 1).any() else area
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
        **_moments(count, sum_x, sum_xx, width),
    }


def _moments(count: Array, sum_x: Array, sum_xx: Array, width: int) -> dict[str, Array]:
    area, height = count.sum(axis=1), count.shape[1]
    y = np.arange(height, dtype=float)
    mean_x, mean_y, xx, yy, xy = (
        np.array([sum_x.sum(axis=1), count @ y, sum_xx.sum(axis=1), count @ y**2, sum_x @ y]) / area
    )
    # A pixel is a square, whose own variance is 1/12.
    xx, yy, xy = xx - mean_x**2 + 1 / 12, yy - mean_y**2 + 1 / 12, xy - mean_x * mean_y
    spread = np.hypot((xx - yy) / 2, xy)
    major, minor = 4 * np.sqrt((xx + yy) / 2 + spread), 4 * np.sqrt((xx + yy) / 2 - spread)
    diagonal = np.hypot(height, width)
    return {
        "centre_x": (mean_x + 0.5) / width,
        "centre_y": (mean_y + 0.5) / height,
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


def _filled_area(region_map: Array, area: Array) -> Array:
    """With the regions that it cuts off from the frame, when they may also pass by corners."""
    framed, count = np.pad(region_map, 1, constant_values=len(area)), len(area) + 1
    touching = sum(
        overlaps(framed[:-1, 1:-1], below, (count, count))
        for below in (framed[1:, :-2], framed[1:, 1:-1], framed[1:, 2:])
    ) + overlaps(framed[:, :-1], framed[:, 1:], (count, count))
    steps, others = touching + touching.T > 0, ~np.eye(count, dtype=bool)
    reached = np.zeros((count, count), bool)  # From the frame, without crossing the row's region.
    reached[:, -1] = True
    while ((further := reached @ steps & others) > reached).any():
        reached |= further
    filled: Array = ~reached[:-1, :-1] @ area
    return filled


def _convex_area(first: Array, last: Array, is_in: Array) -> Array:
    """The area of the polygon through each region's outermost pixel corners, from its ends in each row."""
    angles = (np.arange(HULL_DIRECTIONS) + 0.5) * 2 * np.pi / HULL_DIRECTIONS
    directions = np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32)
    across, down = directions.T[:, :, None, None]
    ends, side = np.stack([first, last]).astype(np.float32), (directions[:, 0] > 0).astype(int)
    reach = ends[side] * across + np.arange(is_in.shape[1], dtype=np.float32) * down
    y = (reach + np.where(is_in, 0, np.float32(-np.inf))).argmax(axis=2).T
    hull = np.stack([ends[side, np.arange(len(y))[:, None], y], y], axis=2) + (directions > 0)
    following = np.roll(hull, -1, axis=1)
    area: Array = (hull[..., 0] * following[..., 1] - hull[..., 1] * following[..., 0]).sum(axis=1) / 2
    return area
