"""Which of two copies of a picture keeps more of it. The pixels tell; a file's size and format can mislead."""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import fft

from ..arrays import Array

BANDS = 64  # Rows are averaged into this many bands, so that those of copies of any size correspond.
JPEG_BLOCK = 8
SAMPLED_BLOCKS = 48  # To a side. The share that they give is then good to about 1%.
ZERO = 1.5  # Rounding to 8 bits, twice, leaves a coefficient that was zero below this.
MIRRORED = (
    0.75  # Correlation. Shrinking folds frequencies over too, but in equal parts at most, which gives √½.
)
# The next three were chosen on the even-numbered photos of benchmarks/duplicates.py, which reports on the odd.
SAME_DENSITY = (
    0.12  # Saving again at a like or higher quality changes the density by a smaller share than this.
)
LEVEL = 1.08  # A source's gain over its enlargement, at middle frequencies. A sharpened small copy has more.
MOST_BEYOND = 0.3  # An enlargement's power above its source's highest frequency, over that just below.


@dataclass(frozen=True)
class Quality:
    spectrum: Array  # (BANDS, width): the DCT of each band. A column is one frequency in copies of any size.
    density: float  # The share of the coefficients of JPEG's blocks that compression hasn't set to zero.


def measure(picture: Image.Image) -> Quality:
    """`picture` is grey, and at its full size."""
    bands = np.asarray(picture.convert("F").resize((picture.width, BANDS), Image.Resampling.BILINEAR))
    pixels = np.asarray(picture)
    # If the picture was turned upright, its blocks start at another corner.
    tops, lefts = ({0, side % JPEG_BLOCK} for side in pixels.shape)
    density = min(_density(pixels[top:, left:]) for top in tops for left in lefts)
    return Quality(fft.dct(bands, norm="forward"), density)


def compare(one: Quality, other: Quality) -> int:
    """1 if the first keeps more of the picture, -1 if the second does, and 0 if the pixels don't tell."""
    if one.spectrum.shape[1] > other.spectrum.shape[1]:
        return -1 if _is_enlarged(one, other) else 1
    if one.spectrum.shape[1] < other.spectrum.shape[1]:
        return -compare(other, one)
    lead = one.density - other.density
    return int(np.sign(lead)) if abs(lead) > SAME_DENSITY * max(one.density, other.density) else 0


def _is_enlarged(large: Quality, small: Quality) -> bool:
    """Whether the larger was made from the smaller. In doubt it wasn't, since keeping the larger loses nothing."""
    highest = small.spectrum.shape[1]
    span = min(highest // 10, large.spectrum.shape[1] - highest)
    if span < 2:
        return False
    middle, top = slice(highest // 4, highest // 2), slice(highest * 2 // 3, highest)
    if _power(large.spectrum[:, top]) >= _power(small.spectrum[:, top]):
        return False  # Resampling weakens the highest frequencies that it keeps.
    # Above its source's highest frequency, an enlargement has only a mirror image of those below.
    above, mirrored = (
        large.spectrum[:, highest + 1 : highest + span],
        -small.spectrum[:, : highest - span : -1],
    )
    if (above * mirrored).mean() > MIRRORED * np.sqrt(_power(above) * _power(mirrored)):
        return True
    # Compression can hide that faint image. What is left is a spectrum that is level, then falls away.
    middle_gain, top_gain = (
        (large.spectrum[:, band] * small.spectrum[:, band]).mean() / _power(large.spectrum[:, band])
        for band in (middle, top)
    )
    beyond = _power(large.spectrum[:, highest : highest * 4 // 3]) / _power(large.spectrum[:, top])
    return bool(middle_gain < LEVEL and top_gain > 1 and beyond < MOST_BEYOND)


def _power(coefficients: Array) -> float:
    return float((coefficients**2).mean()) + 1e-12


def _density(pixels: Array) -> float:
    down, across = (side // JPEG_BLOCK for side in pixels.shape)
    if not down * across:
        return 0
    blocks = pixels[: down * JPEG_BLOCK, : across * JPEG_BLOCK].reshape(down, JPEG_BLOCK, across, JPEG_BLOCK)
    sample = blocks[:: 1 + down // SAMPLED_BLOCKS, :, :: 1 + across // SAMPLED_BLOCKS].astype(np.float32)
    return float((np.abs(fft.dctn(sample, axes=(1, 3), norm="ortho")) > ZERO).mean())
