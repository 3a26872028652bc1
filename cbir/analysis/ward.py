"""Join the neighbours of a graph by Ward's criterion, many pairs at a time."""

import numpy as np

from ..arrays import Array
from .watershed import lowest_edges, numbered


def ward_costs(area: Array, means: Array, one: Array, other: Array) -> Array:
    """How much the summed squared error grows, if the two ends of an edge are joined."""
    step = means.take(one, axis=0)
    step -= means.take(other, axis=0)
    costs: Array = np.einsum("ij,ij->i", step, step) / (1 / area.take(one) + 1 / area.take(other))
    return costs


def ward(area: Array, means: Array, one: Array, other: Array, most: int) -> Array:
    """Each vertex's group, numbered from 0, once `most` are left of a connected graph.

    Each round joins the pairs that are each other's cheapest neighbour, but none that is too dear to
    be among the merges still to come. One pair at a time would give nearly the same groups.
    """
    area, means = area.astype(np.float32), means.astype(np.float32, order="C")
    into, spare = np.arange(len(area)), len(area) - most
    costs = ward_costs(area, means, one, other)
    while spare > 0:
        lowest = lowest_edges(len(area), one, other, costs)
        np.minimum(lowest, np.partition(lowest, spare)[spare], out=lowest)
        mutual = np.flatnonzero((costs == lowest.take(one)) & (costs == lowest.take(other)))
        kept, gone = (ends[:spare] for ends in _disjoint(len(area), one.take(mutual), other.take(mutual)))
        spare -= len(kept)
        area[kept] += area[gone]
        means[kept] += (means[gone] - means[kept]) * (area[gone] / area[kept])[:, None]
        moved, is_changed = np.arange(len(area)), np.zeros(len(area), bool)
        moved[gone], is_changed[kept] = kept, True
        into, one, other = moved.take(into), moved.take(one), moved.take(other)
        apart = np.flatnonzero(one != other)
        one, other, costs = one.take(apart), other.take(apart), costs.take(apart)
        stale = np.flatnonzero(is_changed.take(one) | is_changed.take(other))
        costs[stale] = ward_costs(area, means, one.take(stale), other.take(stale))
    return numbered(into)


def _disjoint(count: int, one: Array, other: Array) -> tuple[Array, Array]:
    """Some of the edges, with no end in common. Their ranks are scrambled, or a row of ties would yield one."""
    ranks = np.arange(len(one)) * 2654435761 % 2**32 * 1.0
    first = lowest_edges(count, one, other, ranks)
    wins = (first.take(one) == ranks) & (first.take(other) == ranks)
    return one[wins], other[wins]
