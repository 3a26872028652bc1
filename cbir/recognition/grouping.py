"""Group the regions of many photos at once. A group is a set of regions, held as the bits of one integer."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array


class Dendrogram(NamedTuple):
    """Arrays run (photos, steps). After step n, no photo has more than `places - 1 - n` groups."""

    made: Array  # The group that the step makes, or 0 where a photo has too few regions for that step.
    scattered: Array  # The share of that group's area that lies outside its largest connected part.
    partitions: Array  # (photos, steps, places): all groups after the step, and zeros.


def packed(marks: Array) -> Array:
    """Booleans on the last axis, as bits."""
    bits: Array = marks.astype(np.uint64) @ singles(marks.shape[-1])
    return bits


def singles(places: int) -> Array:
    return np.uint64(1) << np.arange(places, dtype=np.uint64)


def components(marked: Array, neighbours: Array) -> Array:
    """(photos, regions): each marked region's connected group of marked regions, by Warshall's method on bits."""
    own = singles(marked.shape[1]) * marked
    reach = np.ascontiguousarray(((neighbours & packed(marked)[:, None] | own) * marked).T)
    for region in np.flatnonzero(marked.any(axis=0)).astype(np.uint64):
        reach |= ((reach >> region) & np.uint64(1)) * reach[region]
    return np.ascontiguousarray(reach.T)


def distinct(table: Array) -> tuple[Array, Array]:
    """The rows and columns of each row's first cell with each value, other than 0, in reading order."""
    order = np.argsort(table, axis=1, kind="stable")
    is_new = np.diff(np.take_along_axis(table, order, 1), axis=1, prepend=np.uint64(0)) > 0
    np.put_along_axis(is_first := np.zeros_like(is_new), order, is_new, 1)
    rows, columns = np.nonzero(is_first)
    return rows, columns


def ward_tree(area: Array, gram: Array, touching: Array, apart: float) -> Dendrogram:
    """Agglomerative clustering by Ward's criterion. `gram` holds the inner products of the regions' traits.

    To join groups that don't touch costs `apart` times as much.
    """
    (count, places), lengths = area.shape, np.einsum("pii->pi", gram)
    gaps, touching = lengths[:, :, None] + lengths[:, None] - 2 * gram, touching.copy()
    area, connected, groups = area.copy(), area.copy(), np.count_nonzero(area, axis=1)
    bits, own, shape = singles(places) * (area > 0), np.eye(places, dtype=bool), (count, places - 1)
    tree = Dendrogram(np.zeros(shape, np.uint64), np.zeros(shape), np.zeros((*shape, places), np.uint64))

    def ward(gaps: Array, one: Array, other: Array, touch: Array, is_own: Array) -> Array:
        weights = one * other / (one + other + 1e-9)
        costs = gaps * weights * np.where(touch, np.float32(1), np.float32(apart))
        return np.where((weights > 0) & ~is_own, costs, np.float32(np.inf))

    costs = ward(gaps, area[:, :, None], area[:, None], touching, own)
    for step in range(places - 1):
        photos = np.flatnonzero(groups >= places - step)
        one, other = np.sort(np.divmod(costs.reshape(count, -1).argmin(axis=1)[photos], places), axis=0)
        kept, gone = (photos, one), (photos, other)
        parts = connected[kept], connected[gone]
        connected[kept] = np.where(touching[photos, one, other], np.add(*parts), np.maximum(*parts))
        area[kept] += area[gone]
        bits[kept] |= bits[gone]
        share, area[gone], bits[gone] = (area[gone] / area[kept])[:, None], 0, 0
        tree.made[photos, step], tree.partitions[:, step] = bits[kept], bits
        tree.scattered[photos, step] = 1 - connected[kept] / area[kept]
        # Lance and Williams's update of the squared distances between centroids.
        gap = (1 - share) * (gaps[kept] - share * gaps[photos, one, other, None]) + share * gaps[gone]
        touch = touching[kept] | touching[gone]
        cost = ward(gap, area[kept][:, None], area[photos], touch, own[one])
        for table, row in (gaps, gap), (touching, touch), (costs, cost):
            table[kept] = table[photos, :, one] = row
        costs[gone] = costs[photos, :, other] = np.inf
    return tree
