"""Binary codes of objects' embeddings: their signs after a fixed rotation, which spreads them over all components."""

from functools import cache

import numpy as np

from ..arrays import Array


def binary_codes(embeddings: Array) -> Array:
    """(vectors, width / 64) of uint64."""
    return np.packbits(rotated(embeddings) > 0, axis=-1).view("<u8")


def rotated(embeddings: Array) -> Array:
    return np.asarray(embeddings @ _rotation(embeddings.shape[-1]), np.float32)


@cache
def _rotation(width: int) -> Array:
    """Stored codes depend on it. NumPy never changes the numbers that this generator gives."""
    axes, triangle = np.linalg.qr(np.random.RandomState(0).normal(size=(width, width)))
    return np.asarray(axes * np.sign(triangle.diagonal()), np.float32)
