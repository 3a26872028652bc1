"""Compare the fine detail of two pictures: to tell a copy from a second shot, and that from another picture."""

import io
import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from scipy import fft, ndimage

from ..arrays import Array

Box = tuple[float, float, float, float]  # Left, top, right and bottom, in fractions of a picture.
WHOLE: Box = (0, 0, 1, 1)

WINDOW = 9  # Pixels to a side of what is compared at once: about a short word in a screenshot's thumbnail.
# The next four were chosen on the even-numbered photos of benchmarks/duplicates.py, which reports on the odd.
NOISE = 3.0  # Grey levels a pixel. A weaker gradient may be the work of JPEG at quality 40.
MOST_MISMATCH = 0.25  # In a copy's worst window. Windows with unrelated detail come to about 1.
MOST_TOTAL_MISMATCH = 0.15  # Over all of a copy. This one catches faint detail, such as clouds.
LEAST_DETAIL = 0.5  # Grey levels a pixel, across and down. Plain sky has less, and fits any other sky.
# Histogram matching uses this many quantiles, smoothed over this many grey levels: enough to follow a gamma
# curve, or clipping.
TONE_POINTS, TONE_SMOOTHING = 33, 9

ALIGNED_AT = (64, 160)  # Longer sides, coarse to fine. The first is the side at which crops are found.
ALIGNMENT_STEPS = 3  # Each takes away most of an error of a pixel.
LONGEST_STEP = 0.05  # Of the box: a few pixels at the coarsest size, and too little for its edges to cross.
MISALIGNED = 0.4  # The total mismatch of a page of text with itself, moved by a pixel, is below this.

SHOT_SIDE = 256  # Shots are matched at this size, at which different lines of text still differ.
BLOCK, REACH = 32, 16  # An 8 × 8 grid of blocks, each of which may move by half its side.
BLOCK_MATCHES = 0.5  # Correlation. Blocks of different text stay below it.
SHARED_BLOCKS = 0.4  # A subject may move across the rest.
GROUND_TONES, GROUND_SHARE = 4, 0.45  # A page and a few panels, and what they cover in few camera photos.


def grey(thumbnail: bytes) -> Image.Image:
    picture = Image.open(io.BytesIO(thumbnail))
    picture.draft("L", None)
    return picture.convert("L")


def is_copy(part: Image.Image, photo: Image.Image, box: Box = WHOLE) -> bool:
    """Whether `part` has the detail of this box of the photo, everywhere, at the finest scale that both show."""
    worst, total, amount = mismatches(part, photo, box)
    if (worst > MOST_MISMATCH or total > MOST_TOTAL_MISMATCH) and total < MISALIGNED:
        # Sizes are rounded whenever a picture is shrunk, which moves its edges by up to a pixel.
        size = _shared_size(part, photo, box)
        pixel = np.tile(np.subtract(box[2:], box[:2]) / size, 2)
        moved = np.clip(_aligned_at(part, photo, box, size), box - pixel, box + pixel)
        worst, total, amount = mismatches(part, photo, tuple(moved))
    return worst <= MOST_MISMATCH and total <= MOST_TOTAL_MISMATCH and amount >= LEAST_DETAIL


def mismatches(part: Image.Image, photo: Image.Image, box: Box = WHOLE) -> tuple[float, float, float]:
    """|a − b|² / (|a|² + |b|²) of the gradients in the worst window and overall, and the amount of detail.

    The two directions count separately, since any two pages share their lines, and any two seas a horizon.
    """
    size = _shared_size(part, photo, box)
    if min(size) < 2 * WINDOW:
        return 1, 1, 0
    one, other = _pixels(part, WHOLE, size), _pixels(photo, box, size)
    # A copy may have been brightened. At the rim, detail depends on what was cut away.
    one, other = _gradients(one)[:, 2:-2, 2:-2], _gradients(_toned_like(other, one))[:, 2:-2, 2:-2]
    error, energy = (one - other) ** 2, one**2 + other**2
    local_error, local_energy = (ndimage.uniform_filter(x, (1, WINDOW, WINDOW)) for x in (error, energy))
    total_error, total_energy = error.mean(axis=(1, 2)), energy.mean(axis=(1, 2))
    return (
        float((local_error / (local_energy + 2 * NOISE**2)).max()),
        float((total_error / (total_energy + 2 * LEAST_DETAIL**2)).max()),
        float(np.sqrt(total_energy.min() / 2)),
    )


def aligned(part: Image.Image, photo: Image.Image, box: Box) -> Box:
    """The box, with its edges moved to where `part` fits best, by Lucas and Kanade's method."""
    for side in ALIGNED_AT:
        across, down = (max(WINDOW, round(side * length / max(part.size))) for length in part.size)
        box = tuple(_aligned_at(part, photo, box, (across, down)).clip(0, 1).tolist())
    return box


def is_graphic(picture: Image.Image) -> bool:
    """Whether it is mostly flat ground, as a screenshot or a page is. One changed word makes that another picture."""
    counts = np.sort(picture.histogram())
    return bool(counts[-GROUND_TONES:].sum() >= GROUND_SHARE * counts.sum())


def is_similar_shot(one: Image.Image, other: Image.Image) -> bool:
    return not (is_graphic(one) or is_graphic(other)) and shared_detail(one, other) >= SHARED_BLOCKS


def shared_detail(one: Image.Image, other: Image.Image) -> float:
    """The share of one picture's detailed blocks that the other has, near the same place after a pan."""
    first, second = (_gradients(_pixels(picture, WHOLE, (SHOT_SIDE,) * 2)) for picture in (one, other))
    padded = (2 * SHOT_SIDE,) * 2  # Phase correlation finds how far the camera was turned.
    cross = (fft.rfft2(first, padded) * fft.rfft2(second, padded).conj()).sum(axis=0)
    peak = fft.fftshift(fft.irfft2(cross / np.sqrt(np.abs(cross) + 1e-6))).argmax()
    second = ndimage.shift(second, (0, *np.subtract(divmod(peak, 2 * SHOT_SIDE), SHOT_SIDE)), order=0)
    side, places = BLOCK + 2 * REACH, 2 * REACH + 1
    second = np.pad(second, ((0, 0), (REACH, REACH), (REACH, REACH)))
    blocks = sliding_window_view(first, (BLOCK, BLOCK), (1, 2))[:, ::BLOCK, ::BLOCK]
    around = sliding_window_view(second, (side, side), (1, 2))[:, ::BLOCK, ::BLOCK]
    products = fft.irfft2(fft.rfft2(around) * fft.rfft2(blocks, (side, side)).conj())[..., :places, :places]
    energy = ndimage.uniform_filter(second**2, (1, BLOCK, BLOCK))[:, BLOCK // 2 :, BLOCK // 2 :]
    under = sliding_window_view(energy, (places, places), (1, 2))[:, :SHOT_SIDE:BLOCK, :SHOT_SIDE:BLOCK]
    own = (blocks**2).mean(axis=(3, 4))
    correlation = products / BLOCK**2 / np.sqrt(under.clip(0) * own[..., None, None] + 1e-6)
    best, detailed = correlation.min(axis=0).max(axis=(2, 3)), own.min(axis=0) >= LEAST_DETAIL**2
    return float((best[detailed] >= BLOCK_MATCHES).mean()) if detailed.any() else 0.0


def _shared_size(part: Image.Image, photo: Image.Image, box: Box) -> tuple[int, int]:
    across, down = round(photo.width * (box[2] - box[0])), round(photo.height * (box[3] - box[1]))
    return min(part.width, across), min(part.height, down)


def _aligned_at(part: Image.Image, photo: Image.Image, box: Box, size: tuple[int, int]) -> Array:
    target, edges, (across, down) = _pixels(part, WHOLE, size), np.array(box, float), size
    (dy, dx), (y, x) = np.gradient(target), np.ogrid[:down, :across]
    # How each pixel changes as each edge moves by the whole of the box.
    jacobian = np.reshape([dx * (across - x), dy * (down - y), dx * x, dy * y], (4, -1))
    solver = np.linalg.pinv(jacobian @ jacobian.T) @ jacobian
    for _ in range(ALIGNMENT_STEPS):
        seen = _toned_like(_pixels(photo, tuple(edges), size), target)
        step = (solver @ (target - seen).ravel()).clip(-LONGEST_STEP, LONGEST_STEP)
        edges += step * np.tile(edges[2:] - edges[:2], 2)
    return edges


def _pixels(picture: Image.Image, box: Box, size: tuple[int, int]) -> Array:
    """The box at this size, blurred so that filters and JPEG's ringing matter little. Beyond an edge, it repeats."""
    edges = np.multiply(box, picture.size * 2)
    if margin := math.ceil(max(0, *-edges[:2], *(edges[2:] - picture.size))):
        picture = Image.fromarray(np.pad(np.asarray(picture), margin, "edge"))
    resized = picture.resize(size, Image.Resampling.BICUBIC, tuple((edges + margin).tolist()))
    blurred: Array = ndimage.gaussian_filter(np.asarray(resized, np.float32), 1, truncate=2)
    return blurred


def _toned_like(pixels: Array, model: Array) -> Array:
    """Histogram matching, with a curve of few enough points that it can't invent detail."""
    ranks = np.linspace(0, pixels.size - 1, TONE_POINTS).astype(int)
    own, wanted = (np.sort(one, axis=None)[ranks] for one in (pixels, model))
    shifts = np.interp(np.arange(256), own, wanted - own)
    toned: Array = (
        pixels
        + ndimage.uniform_filter1d(shifts, TONE_SMOOTHING).astype(np.float32)[pixels.round().astype(np.uint8)]
    )
    return toned


def _gradients(pixels: Array) -> Array:
    return np.array(np.gradient(pixels))
