"""How regions lie to one another: the angle histogram weighted by cos² (Millet et al., section 3).

Summing the histogram times cos² is the same as averaging cos² over pairs of points, and cos² is
dy² / (dx² + dy²), so no angle is ever taken. `above[i, j]` says how far i is above j, and below is
its transpose; likewise `right` and left. The four add up to 1.
"""

from functools import lru_cache

import numpy as np

from ..arrays import Array, overlaps
from .pooling import cell_shares

CELL = 5  # Pixels to a side of the cells that stand in for their points.


def grid_directions(region_map: Array) -> tuple[Array, Array]:
    """Above and right, (regions, regions), over all pairs of points, gathered into small cells."""
    grid = tuple(max(2, side // CELL) for side in region_map.shape)
    shares = cell_shares(region_map, grid)
    shares /= shares.sum(axis=1, keepdims=True)
    above, right = (shares @ kernel @ shares.T for kernel in _cell_kernels(region_map.shape, grid))
    return above, right


def contacts(region_map: Array) -> Array:
    """(regions, regions): pixels of shared border. The diagonal holds the border with the frame."""
    regions = int(region_map.max()) + 1
    touching = overlaps(region_map[1:], region_map[:-1], (regions, regions))
    touching += overlaps(region_map[:, 1:], region_map[:, :-1], (regions, regions))
    touching = touching + touching.T
    frame = np.concatenate([region_map[[0, -1]].ravel(), region_map[:, [0, -1]].ravel()])
    np.fill_diagonal(touching, np.bincount(frame, minlength=regions))
    return touching


@lru_cache(maxsize=8)
def _cell_kernels(shape: tuple[int, ...], grid: tuple[int, ...]) -> tuple[Array, Array]:
    points = (np.indices(grid).reshape(2, -1).T * np.divide(shape, grid)).astype(np.float32)
    return _kernels(points, points)


def _kernels(points: Array, others: Array) -> tuple[Array, Array]:
    """How far each (y, x) point is above, and right of, each other one. A point is 1/4 each way from itself."""
    up, across = others[:, 0] - points[:, :1], points[:, 1:] - others[:, 1]
    squared = up**2 + across**2
    same = squared == 0
    squared[same] = 1
    quarter = same * np.float32(0.25)
    return np.maximum(up, 0) ** 2 / squared + quarter, np.maximum(across, 0) ** 2 / squared + quarter
