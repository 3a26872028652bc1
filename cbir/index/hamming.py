"""Estimate inner products with vectors of which only the signs are held."""

import numpy as np

from ..arrays import Array
from ..compiled import compiled

GAUSSIAN = (np.pi / 2) ** 0.5  # A normal number's standard deviation, over its mean size.


@compiled
def sign_products(words: Array, query: Array) -> Array:
    """An asymmetric Hamming distance, as an unbiased estimate of inner products.

    `words` is (64-bit words, vectors), and `query` is scaled by the standard deviation of each component of the
    vectors. Its sizes are rounded to three binary digits, so each word takes three counts of bits.
    """
    step = max(np.sqrt((query * query).mean()) * 0.45, np.abs(query).max() / 14, 1e-12)
    planes, total, aligned = np.zeros((4, len(words)), np.uint64), 0, 1e-12
    for component, value in enumerate(query):
        level = min(int(abs(value) / step + 0.5), 7)
        total, aligned = total + level, aligned + level * abs(value)
        for plane, is_set in enumerate((level & 1, level >> 1 & 1, level >> 2, int(value > 0))):
            planes[plane, component >> 6] |= np.uint64(is_set) << np.uint64(component & 63 ^ 7)
    distances = np.zeros(words.shape[1], np.uint64)
    for word in range(len(words)):
        ones, twos, fours, signs = planes[0, word], planes[1, word], planes[2, word], planes[3, word]
        for vector in range(len(distances)):
            wrong = words[word, vector] ^ signs
            weighted = _count(wrong & twos) + np.uint64(2) * _count(wrong & fours)
            distances[vector] += _count(wrong & ones) + np.uint64(2) * weighted
    unit = np.float32(GAUSSIAN * (query * query).sum() / aligned)
    return unit * (np.float32(total) - np.float32(2) * distances.astype(np.float32))


@compiled
def _count(bits: np.uint64) -> np.uint64:
    """The bits that are set. LLVM knows this formula, and puts the processor's instruction in its place."""
    bits -= bits >> np.uint64(1) & np.uint64(0x5555555555555555)
    bits = (bits & np.uint64(0x3333333333333333)) + (bits >> np.uint64(2) & np.uint64(0x3333333333333333))
    bits = bits + (bits >> np.uint64(4)) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return bits * np.uint64(0x0101010101010101) >> np.uint64(56)


@compiled
def scatter_products(words: Array, query: Array, offset: float, places: Array, products: Array) -> None:
    for row, product in enumerate(sign_products(words, query)):
        products[places[row]] = product + offset
