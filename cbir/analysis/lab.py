"""sRGB to CIELAB under D65, by a table: quicker than scikit-image, and without its imports."""

import numpy as np

from ..arrays import Array

_LEVELS = np.arange(256) / 255
LINEAR = np.where(_LEVELS > 0.04045, ((_LEVELS + 0.055) / 1.055) ** 2.4, _LEVELS / 12.92).astype(np.float32)
_PRIMARIES = np.array(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
)
TO_XYZ = (_PRIMARIES.T / [0.95047, 1, 1.08883]).astype(np.float32)  # As shares of white's.


def to_lab(pixels: Array) -> Array:
    """From uint8, with the channels last."""
    xyz = LINEAR.take(pixels.reshape(-1, 3)) @ TO_XYZ
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116).T
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=1).reshape(pixels.shape)
