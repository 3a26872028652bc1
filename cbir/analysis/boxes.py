"""Boxes as [x0, y0, x1, y1] on the last axis, in fractions of the photo."""

import numpy as np

from ..arrays import Array


def areas(boxes: Array) -> Array:
    return np.asarray((boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1]))


def intersections(first: Array, second: Array) -> Array:
    """(..., n, m): the area that each of n boxes shares with each of m."""
    one, other = first[..., None, :], second[..., None, :, :]
    across = np.minimum(one[..., 2], other[..., 2]) - np.maximum(one[..., 0], other[..., 0])
    down = np.minimum(one[..., 3], other[..., 3]) - np.maximum(one[..., 1], other[..., 1])
    return np.asarray(np.maximum(across, 0) * np.maximum(down, 0))


def overlap(first: Array, second: Array) -> Array:
    """(..., n, m): intersection over union."""
    shared = intersections(first, second)
    return np.asarray(shared / (areas(first)[..., None] + areas(second)[..., None, :] - shared + 1e-9))


def distinct_boxes(boxes: Array, scores: Array, most: int, same: float) -> Array:
    """Non-maximum suppression: the rows of the best boxes, of which no two overlap by more than `same`."""
    order = np.argsort(-scores, kind="stable")
    repeats, is_out, kept = overlap(boxes[order], boxes[order]) > same, np.zeros(len(order), bool), []
    for place in range(len(order)):
        if not is_out[place]:
            kept.append(place)
            is_out |= repeats[place]
            if len(kept) == most:
                break
    return np.asarray(order[kept])


def nested(boxes: Array) -> Array:
    """(..., n, n): which boxes may be of one thing. Most of the smaller lies in the larger, and is no speck there."""
    shared, size = intersections(boxes, boxes), areas(boxes)
    one, other = size[..., None], size[..., None, :]
    return np.asarray((shared > 0.6 * np.minimum(one, other)) & (shared > 0.1 * np.maximum(one, other)))
