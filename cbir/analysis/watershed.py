"""The watershed of a graph with heights on its edges, as drops of water find it."""

import numpy as np

from ..arrays import Array


def flood(count: int, one: Array, other: Array, heights: Array) -> Array:
    """Each vertex's basin, numbered from 0. Water leaves a vertex by its lowest edge, and a level stretch is one."""
    lowest, into = lowest_edges(count, one, other, heights), np.arange(count)
    from_one, from_other = heights == lowest.take(one), heights == lowest.take(other)
    for source, target, falls in (one, other, from_one > from_other), (other, one, from_other > from_one):
        edges = np.flatnonzero(falls)
        into[source.take(edges)] = target.take(edges)
    level = np.flatnonzero(from_one & from_other)
    while True:
        while ((further := into.take(into)) != into).any():
            into = further
        first, second = into.take(one.take(level)), into.take(other.take(level))
        if not (apart := first != second).any():
            break
        level = level[apart]
        into[np.maximum(first, second)[apart]] = np.minimum(first, second)[apart]
    return numbered(into)


def lowest_edges(count: int, one: Array, other: Array, heights: Array) -> Array:
    """The height of each vertex's lowest edge."""
    lowest = np.full(count, np.inf, heights.dtype)
    for ends in one, other:
        np.minimum.at(lowest, ends, heights)
    return lowest


def numbered(roots: Array) -> Array:
    """Each vertex's group, from 0 with no gaps, given the vertex that stands for its group."""
    numbers: Array = (np.cumsum(roots == np.arange(len(roots))) - 1).take(roots)
    return numbers
