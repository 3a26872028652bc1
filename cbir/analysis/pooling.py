"""Sums and means over the regions of a map, for all regions at once."""

from functools import lru_cache

import numpy as np

from ..arrays import Array


def region_masks(region_map: Array) -> Array:
    """(regions, rows, columns) of bool, for a map of few regions."""
    masks: Array = (
        region_map.astype(np.uint8) == np.arange(region_map.max() + 1, dtype=np.uint8)[:, None, None]
    )
    return masks


def region_means(masks: Array, planes: Array) -> Array:
    """(n, regions) from n planes of the map's shape."""
    weights = masks.reshape(len(masks), -1).astype(np.float32)
    means: Array = planes.reshape(len(planes), -1) @ weights.T / weights.sum(axis=1)
    return means


def cell_shares(region_map: Array, grid: tuple[int, ...]) -> Array:
    """(regions, cells): each region's pixels, shared bilinearly among the cells of a coarser grid."""
    cells, weights = _bilinear(region_map.shape, grid)
    count, regions = grid[0] * grid[1], int(region_map.max()) + 1
    bins = region_map.ravel().astype(np.intp) * count + cells
    return np.bincount(bins.ravel(), weights, regions * count).reshape(regions, count).astype(np.float32)


def pool_patches(region_map: Array, patches: Array) -> Array:
    """(regions, width): the sum of a grid of patch vectors under each region."""
    return cell_shares(region_map, patches.shape[:2]) @ patches.reshape(-1, patches.shape[2])


@lru_cache(maxsize=16)
def _bilinear(shape: tuple[int, ...], grid: tuple[int, ...]) -> tuple[Array, Array]:
    """Each pixel's four nearest cells, (4, pixels), and their weights, flattened."""
    cells, weights = [], []
    for pixels, count in zip(shape, grid, strict=True):
        place = ((np.arange(pixels) + 0.5) * count / pixels - 0.5).clip(0, count - 1)
        low = place.astype(np.intp)
        cells.append(np.stack([low, np.minimum(low + 1, count - 1)]))
        weights.append(np.stack([1 - (place - low), place - low]))
    joined = cells[0][:, None, :, None] * grid[1] + cells[1][None, :, None, :]
    return joined.reshape(4, -1), (weights[0][:, None, :, None] * weights[1][None, :, None, :]).ravel()
