"""Which of two copies of a picture keeps more of it. The pixels tell; a file's size and format can mislead.

Coefficients are those of the DCT of JPEG's 8 × 8 blocks, whatever format the picture has now.
"""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import fft

from ..arrays import Array

BLOCK = 8
SAMPLED_BLOCKS = 48  # To a side. A share of their coefficients is then good to about 1%.
ZERO = 1.5  # Rounding to 8 bits, twice, leaves a coefficient that was zero below this.
MARGIN = 8  # Rows at a strip's edge that a filter can't fill properly. Lanczos reaches 3 rows of its source.
STRONG_COLOUR = 32  # Between channels. JPEG's colour noise on a white page stays below it.
BANDS = 64  # Rows are averaged into this many bands, so that those of copies of any size correspond.
MIRRORED = 0.75  # Correlation. Shrinking folds frequencies over too, in equal parts at most, which gives √½.
FILTERS = [Image.Resampling[name] for name in ("LANCZOS", "BICUBIC", "BILINEAR", "NEAREST")]
# These two were chosen on the even-numbered photos of benchmarks/duplicates.py, which reports on the odd.
SAME_DENSITY = 0.12  # Saving again at a like or higher quality changes the density by a smaller share.
MOST_UNEXPLAINED = 0.01  # Most enlargements come to under 0.005, and originals to over 0.014.


@dataclass(frozen=True)
class Quality:
    strip: Image.Image  # The middle rows, so that many copies fit in memory. It starts at a row of blocks.
    clipped: (
        Array  # Where the strip has a strong colour at the edge of the gamut. Its grey is distorted there.
    )
    top: int  # Of the strip.
    left: int  # Where the first block starts.
    height: int  # Of the whole picture.
    density: float  # The share of the coefficients that compression hasn't set to zero.
    spectrum: Array  # (BANDS, width): each band's DCT. A column is one frequency, in copies of any size.


def measure(picture: Image.Image) -> Quality:
    """`picture` is RGB, and at its full size."""
    pixels, (width, height) = np.asarray(picture.convert("L")), picture.size
    # If the picture was turned upright, its blocks start at another corner.
    corners = [(top, left) for top in {0, height % BLOCK} for left in {0, width % BLOCK}]
    density, top, left = min((_density(pixels[top:, left:]), top, left) for top, left in corners)
    bands = np.asarray(Image.fromarray(pixels).convert("F").resize((width, BANDS), Image.Resampling.BILINEAR))
    skipped = height // 3 // BLOCK * BLOCK
    strip = picture.crop((0, top + skipped, width, max(top + skipped, height - skipped)))
    channels = [np.asarray(channel) for channel in strip.split()]
    low, high = np.minimum.reduce(channels), np.maximum.reduce(channels)
    clipped = ((low == 0) | (high == 255)) & (high - low > STRONG_COLOUR)
    return Quality(
        strip.convert("L"), clipped, top + skipped, left, height, density, fft.dct(bands, norm="forward")
    )


def compare(one: Quality, other: Quality) -> int:
    """1 if the first keeps more of the picture, -1 if the second does, and 0 if the pixels don't tell."""
    if one.strip.width > other.strip.width:
        return -1 if _has_spectral_image(one, other) or _unexplained(one, other) <= MOST_UNEXPLAINED else 1
    if one.strip.width < other.strip.width:
        return -compare(other, one)
    lead = one.density - other.density
    return int(np.sign(lead)) if abs(lead) > SAME_DENSITY * max(one.density, other.density) else 0


def _has_spectral_image(large: Quality, small: Quality) -> bool:
    """Above its source's highest frequency, an enlargement has only a mirror image of those below.

    This shows even if the two were compressed apart, but in a soft picture it is too faint.
    """
    highest = small.spectrum.shape[1]
    span = min(highest // 10, large.spectrum.shape[1] - highest)
    top = slice(highest * 2 // 3, highest)  # Resampling weakens the highest frequencies that it keeps.
    if span < 2 or np.linalg.norm(large.spectrum[:, top]) >= np.linalg.norm(small.spectrum[:, top]):
        return False
    above = large.spectrum[:, highest + 1 : highest + span]
    mirrored = -small.spectrum[:, highest - 1 : highest - span : -1]
    return bool((above * mirrored).sum() > MIRRORED * np.linalg.norm(above) * np.linalg.norm(mirrored))


def _unexplained(large: Quality, small: Quality) -> float:
    """The share of the larger copy's nonzero coefficients that enlarging the smaller doesn't account for.

    Quantising rounds a coefficient to the nearest step, so it can at most double it. With nothing to go by,
    the share is 1, since keeping the larger copy loses nothing.
    """
    scale = small.height / large.height
    # The rows of the larger's strip that the smaller's covers too, in whole blocks.
    first = BLOCK * max(0, int(np.ceil(((small.top + MARGIN) / scale - large.top) / BLOCK)))
    last = min(large.strip.height, int((small.top + small.strip.height - MARGIN) / scale) - large.top)
    if last - first < BLOCK:
        return 1
    own = _coefficients(np.asarray(large.strip)[first:last, large.left :])
    is_clipped: Array = _blocks(large.clipped[first:last, large.left :]).max(axis=(1, 2))
    nonzero = (np.abs(own) > ZERO) & ~is_clipped[:, None]
    if not nonzero.any():
        return 1
    top, bottom = ((large.top + row) * scale - small.top for row in (first, last))
    shares = []
    for method in FILTERS:
        enlarged = small.strip.resize(
            (large.strip.width, last - first), method, (0, top, small.strip.width, bottom)
        )
        explained = _coefficients(np.asarray(enlarged)[:, large.left :]) * np.sign(own)
        shares.append((2 * (explained + 1) < np.abs(own))[nonzero].mean())  # The 1 allows for 8-bit rounding.
    return float(min(shares))


def _density(pixels: Array) -> float:
    return float((np.abs(_coefficients(pixels)) > ZERO).mean()) if min(pixels.shape) >= BLOCK else 0


def _coefficients(pixels: Array) -> Array:
    """(blocks, 63), without each block's mean."""
    transformed: Array = fft.dctn(_blocks(pixels).astype(np.float32), axes=(1, 2), norm="ortho")
    return transformed.reshape(-1, BLOCK**2)[:, 1:]


def _blocks(pixels: Array) -> Array:
    """(blocks, 8, 8): an even sample of them."""
    down, across = (side // BLOCK for side in pixels.shape)
    blocks = pixels[: down * BLOCK, : across * BLOCK].reshape(down, BLOCK, across, BLOCK).swapaxes(1, 2)
    return blocks[:: 1 + down // SAMPLED_BLOCKS, :: 1 + across // SAMPLED_BLOCKS].reshape(-1, BLOCK, BLOCK)
