"""The array type, and the few operations on it that every step shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Array = NDArray[Any]
SAMPLING = 32


def unit(vectors: Array) -> Array:
    """Scale the last axis to length 1, as float32. A zero vector stays zero."""
    scaled: Array = vectors.astype(np.float32)
    scaled /= np.maximum(np.sqrt(np.einsum("...i,...i->...", scaled, scaled))[..., None], 1e-12)
    return scaled


def resize_map(numbers: Array, shape: tuple[int, ...]) -> Array:
    """Scale a 2-D map of integers to (rows, columns), by nearest neighbour."""
    picture = Image.fromarray(numbers.astype(np.int32))
    return np.asarray(picture.resize((shape[1], shape[0]), Image.Resampling.NEAREST))


def overlaps(first: Array, second: Array, shape: tuple[int, int]) -> Array:
    """How many pixels hold each pair of numbers, in two maps of one size."""
    pairs = first.ravel().astype(np.intp) * shape[1] + second.ravel()
    return np.bincount(pairs, minlength=shape[0] * shape[1]).reshape(shape)


def sigmoid(odds: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(odds / 2))


def log_odds(possibility: Array | float) -> Array:
    clipped = np.clip(possibility, 1e-4, 1 - 1e-4)
    odds: Array = np.log(clipped / (1 - clipped))
    return odds


def cheapest(costs: Array, count: int) -> Array:
    """The places of the least finite costs, in order. Among equals, the earlier comes first."""
    sample, kth = costs[::SAMPLING], round(1.3 * count / SAMPLING) + 8
    near = (
        np.flatnonzero(costs <= np.partition(sample, kth)[kth]) if kth < len(sample) else np.zeros(0, np.intp)
    )
    if len(near) < count:
        near = np.arange(len(costs))
    near = near[np.isfinite(costs[near])]
    if len(near) > 2 * count:  # Ties can be most of the array.
        last = np.partition(found := costs[near], count - 1)[count - 1]
        near = np.append(near[found < last], near[found == last][:count])
    places: Array = near[np.argsort(costs[near], kind="stable")[:count]]
    return places


def bicubic(size: int, old: int) -> Array:
    """(size, old): resampling with Keys' kernel at a = -0.75 and no antialiasing, as PyTorch does it."""
    centres = (np.arange(size) + 0.5) * old / size - 0.5
    taps = np.floor(centres).astype(int)[:, None] + np.arange(-1, 3)
    gap = np.abs(centres[:, None] - taps)
    kernel = np.where(gap <= 1, 1.25 * gap**3 - 2.25 * gap**2 + 1, -0.75 * (gap - 1) * (gap - 2) ** 2)
    matrix = np.zeros((size, old))
    np.add.at(matrix, (np.arange(size)[:, None], taps.clip(0, old - 1)), kernel)
    return matrix
