"""Is one picture a copy of another, or of a part of it? Vectors can only suspect that; pixels can tell."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image
from scipy import fft, ndimage

from ..arrays import Array

SIDE = 64  # Pixels that are compared, along the longer side.
SMALLEST_CROP = 0.45  # Of the largest that would fit, in length. That is a fifth of the area.
SCALE_STEP = 0.965  # A crop's size is then off by a pixel at most.
AGREED = 0.8  # Correlation of fine detail. Other photos of the scene stay below it, unless shot from the very spot.
SCALES = SCALE_STEP ** np.arange(int(np.log(SMALLEST_CROP) / np.log(SCALE_STEP)) + 1)
# What crops of training photos reach at the best of every third size, and of every size. Few other photos do.
HOPEFUL, NEAR = 0.4, 0.6
TURNS: list[Image.Transpose | None] = [None, *Image.Transpose]


def grey(thumbnail: bytes) -> Image.Image:
    picture = Image.open(io.BytesIO(thumbnail))
    picture.draft("L", (SIDE, SIDE))
    return picture.convert("L")


def agreement(query: Image.Image, photos: Sequence[Image.Image], thorough: bool) -> Array:
    """For each photo, the best correlation of the query with it or with any part of it.

    The whole is tried in all eight orientations. Parts are tried upright, and if `thorough`, in all eight.
    """
    turned = [query if turn is None else query.transpose(turn) for turn in TURNS]
    wholes = [_details(group, (SIDE // 2,) * 2).reshape(len(group), -1) for group in (photos, turned)]
    lengths = [np.linalg.norm(whole, axis=1, keepdims=True) + 1e-6 for whole in wholes]
    best: Array = ((wholes[0] / lengths[0]) @ (wholes[1] / lengths[1]).T).max(axis=1)
    if thorough or best.max() < AGREED:
        sizes = [_fitted(photo.size, (SIDE, SIDE), 1) for photo in photos]
        for size in set(sizes):
            rows = [row for row, own in enumerate(sizes) if own == size]
            scenes = _details([photos[row] for row in rows], size)
            best[rows] = np.maximum(best[rows], _as_crop(scenes, turned if thorough else [query]))
    return best


def _as_crop(scenes: Array, queries: Sequence[Image.Image]) -> Array:
    """Each step is dearer, and only for the scenes that the one before leaves in doubt."""
    found = _best_part(scenes, queries, SCALES[1::3])
    if (hopeful := found >= HOPEFUL).any():
        found[hopeful] = _best_part(scenes[hopeful], queries, SCALES)
    for shift in (0, 0.5, 0.5), (0, 0.5, 0), (0, 0, 0.5):  # A crop's pixels may fall between the scene's.
        if (near := (found >= NEAR) & (found < AGREED)).any():
            found[near] = np.maximum(
                found[near], _best_part(ndimage.shift(scenes[near], shift), queries, SCALES)
            )
    return found


def _best_part(scenes: Array, queries: Sequence[Image.Image], scales: Array) -> Array:
    """Normalised cross-correlation over every place and size, for scenes of one shape."""
    (height, width), shape = (
        scenes.shape[1:],
        [fft.next_fast_len(side, real=True) for side in scenes.shape[1:]],
    )
    spectra, best = fft.rfft2(scenes, shape), np.zeros(len(scenes))
    energy = np.pad((scenes.astype(float) ** 2).cumsum(axis=1).cumsum(axis=2), ((0, 0), (1, 0), (1, 0)))
    for query in queries:
        for across, down in dict.fromkeys(_fitted(query.size, (width, height), scale) for scale in scales):
            # At the rim, detail depends on what was cut away.
            part = _details([query], (across, down))[0, 1:-1, 1:-1]
            if min(part.shape) < 12:
                break
            down, across = part.shape
            products = fft.irfft2(spectra * fft.rfft2(part, shape).conj(), shape)[
                :, : height - down + 1, : width - across + 1
            ]
            under = (
                energy[:, down:, across:]
                - energy[:, :-down, across:]
                - energy[:, down:, :-across]
                + energy[:, :-down, :-across]
            )
            correlation = products / np.sqrt((under + part.size) * float((part**2).sum() + part.size))
            best = np.maximum(best, correlation.max(axis=(1, 2)))
    return best


def _fitted(size: tuple[int, int], frame: tuple[int, int], scale: float) -> tuple[int, int]:
    factor = scale * min(frame[0] / size[0], frame[1] / size[1])
    return max(3, round(size[0] * factor)), max(3, round(size[1] * factor))


def _details(pictures: Sequence[Image.Image], size: tuple[int, int]) -> Array:
    """The pictures at this size, less their broad shading, which any two landscapes share."""
    pixels = np.array([one.resize(size, Image.Resampling.BILINEAR) for one in pictures]).astype(np.float32)
    details: Array = pixels - ndimage.uniform_filter(pixels, (1, 5, 5))
    return details
