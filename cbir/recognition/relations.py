"""Degrees of above, right and inside, between regions or groups of them."""

import numpy as np

from ..analysis.regions import Regions
from ..arrays import Array

ENCLOSED = 0.75  # A boat that has water along this much of its outline is wholly inside it.


def inside(border_share: Array, boxes: Array, others: Array) -> Array:
    """The degree in [0, 1] to which one thing is inside another: bordered by it on most sides, and in its box."""
    shared = np.minimum(boxes[..., 2:], others[..., 2:]) - np.maximum(boxes[..., :2], others[..., :2])
    sides = np.maximum(boxes[..., 2:] - boxes[..., :2], 1e-6)
    within = shared.clip(min=0) / sides
    degree: Array = np.minimum(border_share / ENCLOSED, 1) * within[..., 0] * within[..., 1]
    return degree


def region_degrees(regions: Regions) -> Array:
    """(photos, 3, regions, regions), in the order ABOVE, RIGHT, INSIDE. A region has no relation to itself."""
    contact, boxes = regions.contact, regions.boxes
    border_share = contact / np.maximum(contact.sum(axis=2, keepdims=True), 1)
    within = inside(border_share, boxes[:, :, None], boxes[:, None])
    degrees = np.stack([regions.above, regions.right, within], axis=1)
    np.einsum("pkii->pki", degrees)[...] = 0
    return degrees


def area_weighted(degrees: Array, area: Array) -> Array:
    """`region_degrees`, with above and right times both regions' areas, and inside times the inner one's."""
    weighted: Array = degrees * area[:, None, :, None]
    weighted[:, :2] *= area[:, None, None, :]
    return weighted


def skyline_degrees(regions: Regions) -> Array:
    """(photos, 3, regions, regions): above, right, and above stretched so that it and below add up to 1."""
    degrees = region_degrees(regions)
    above = degrees[:, 0]
    degrees[:, 2] = above / np.maximum(above + above.swapaxes(1, 2), 1e-9)
    return degrees
