"""Estimate inner products with vectors of which only the signs are held."""

import numpy as np

from ..arrays import Array

GAUSSIAN = (np.pi / 2) ** 0.5  # A normal number's standard deviation, over its mean size.


class Probe:
    """A query vector as bits: its signs, and its sizes rounded to one or two binary digits."""

    def __init__(self, vector: Array, digits: int) -> None:
        """`vector` is the query, times the standard deviation of each component among the vectors that are held."""
        sizes, top = np.abs(vector), 2**digits - 1
        steps = np.sqrt((sizes**2).mean()) * np.geomspace(0.3, 8, 24)[:, None] / top + 1e-12
        rounded = np.minimum((sizes / steps).round(), top)
        levels = rounded[(rounded @ sizes / (np.linalg.norm(rounded, axis=1) + 1e-9)).argmax()].astype(
            np.uint8
        )
        self._signs = _words(vector > 0)
        self._masks = [_words(levels >> digit & 1) for digit in range(digits)]
        self._total = max(int(levels.sum()), 1)
        self._unit = GAUSSIAN * float(sizes @ sizes) / max(float(levels @ sizes), 1e-12)

    def misses(self, words: Array) -> Array:
        """For each column of (words, vectors), the weight of the signs that differ."""
        misses = np.zeros(words.shape[1], np.uint16)
        for digit, mask in enumerate(self._masks):
            differing = words ^ self._signs
            differing &= mask
            misses += np.bitwise_count(differing).sum(axis=0, dtype=np.uint16) << digit
        return misses

    @property
    def products(self) -> Array:
        """The inner product that each number of misses stands for."""
        return np.linspace(1, -1, self._total + 1, dtype=np.float32) * np.float32(self._total * self._unit)


def _words(bits: Array) -> Array:
    return np.packbits(np.pad(bits, (0, -len(bits) % 64))).view("<u8")[:, None]
