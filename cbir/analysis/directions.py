"""How regions lie to one another: the angle histogram weighted by cos² (Millet et al., section 3).

Summing the histogram times cos² is the same as averaging cos² over pairs of points, and cos² is
dy² / (dx² + dy²), so no angle is ever taken. `above[i, j]` says how far i is above j, and below is
its transpose; likewise `right` and left. The four add up to 1.
"""

from functools import lru_cache

import numpy as np

from ..arrays import Array, overlaps
from .pooling import cell_shares

CELLS = 330  # About this many small cells stand in for the points of a photo.
SAMPLES = 500  # The paper's number of points for each region.


def sampled_directions(region_map: Array) -> tuple[Array, Array]:
    """Above and right, (regions, regions), as in the paper: on points picked regularly in reading order."""
    samples = []
    for region in range(int(region_map.max()) + 1):
        points = np.argwhere(region_map == region).astype(np.float32)
        count = min(SAMPLES, len(points))
        samples.append(points[((np.arange(count) + 0.5) * len(points) / count).astype(int)])
    above, right = np.array(
        [[[k.mean() for k in kernels(a, b)] for b in samples] for a in samples]
    ).transpose(2, 0, 1)
    return above, right


def grid_directions(region_map: Array) -> tuple[Array, Array]:
    """Above and right, (regions, regions), over all pairs of points, gathered into small cells."""
    grid = tuple(round(side * (CELLS / region_map.size) ** 0.5) for side in region_map.shape)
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
    return kernels(points, points)


def kernels(points: Array, others: Array) -> tuple[Array, Array]:
    """How far each (y, x) point is above, and right of, each other one. A point is 1/4 each way from itself."""
    up, across = others[:, 0] - points[:, :1], points[:, 1:] - others[:, 1]
    squared = up**2 + across**2
    same = squared == 0
    squared[same] = 1
    quarter = same * np.float32(0.25)
    return np.maximum(up, 0) ** 2 / squared + quarter, np.maximum(across, 0) ** 2 / squared + quarter
