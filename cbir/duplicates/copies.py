"""Find where one picture lies in others, at a coarse scale, and then check it against their fine detail."""

from collections.abc import Sequence

import numpy as np
from PIL import Image
from scipy import fft, ndimage

from ..arrays import Array
from .detail import WHOLE, Box, aligned, is_copy

SIDE = 64  # Pixels that are compared, along the longer side.
SMALLEST_CROP = 0.45  # Of the largest that would fit, in length. That is a fifth of the area.
SCALE_STEP = 0.965  # A crop's size is then off by a pixel at most.
SCALES = SCALE_STEP ** np.arange(int(np.log(SMALLEST_CROP) / np.log(SCALE_STEP)) + 1)
# Correlations that crops of training photos reach at the best of every third size, and of every size, and that
# whole copies reach. Few other photos do.
HOPEFUL, NEAR, WHOLE_NEAR = 0.4, 0.6, 0.8
TURNS: list[Image.Transpose | None] = [None, *Image.Transpose]


def holding(query: Image.Image, photos: Sequence[Image.Image], thorough: bool) -> dict[int, Box]:
    """For each photo that the query is a copy of, its index in `photos` and the box that the query shows.

    The whole is tried in all eight orientations. Parts are tried upright, and if `thorough`, in all eight.
    """
    turned = [query if turn is None else query.transpose(turn) for turn in TURNS]
    correlations = coarse_descriptors(photos) @ coarse_descriptors(turned).T
    found = {
        row: WHOLE
        for row, turn in enumerate(correlations.argmax(axis=1))
        if correlations[row, turn] >= WHOLE_NEAR and is_copy(turned[turn], photos[row])
    }
    if found and not thorough:
        return found
    queries = turned if thorough else [query]
    sizes = {
        row: _fitted(photo.size, (SIDE, SIDE), 1) for row, photo in enumerate(photos) if row not in found
    }
    for size in set(sizes.values()):
        rows = np.array([row for row, own in sizes.items() if own == size])
        scenes = _details([photos[row] for row in rows], size)
        hopeful = _best_part(scenes, queries, SCALES[1::3])[0] >= HOPEFUL
        if not hopeful.any():
            continue
        fits = _best_part(scenes[hopeful], queries, SCALES)
        for row, correlation, turn, rough in zip(rows[hopeful].tolist(), *fits, strict=True):
            if correlation >= NEAR:
                box = aligned(queries[turn], photos[row], tuple(rough))
                if is_copy(queries[turn], photos[row], box):
                    found[row] = box
    return found


def coarse_descriptors(pictures: Sequence[Image.Image]) -> Array:
    """(pictures, 1024), of length 1. Their inner products are the correlations of whole pictures."""
    rows = _details(pictures, (SIDE // 2,) * 2).reshape(len(pictures), -1)
    descriptors: Array = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6)
    return descriptors


def _best_part(scenes: Array, queries: Sequence[Image.Image], scales: Array) -> tuple[Array, Array, Array]:
    """For scenes of one shape: the best normalised cross-correlation at any place and size, its query, and its box."""
    count, height, width = scenes.shape
    shape = [fft.next_fast_len(side, real=True) for side in (height, width)]
    best, turns, boxes = np.zeros(count), np.zeros(count, int), np.zeros((count, 4))
    spectra = fft.rfft2(scenes, shape)
    energy = np.pad((scenes.astype(float) ** 2).cumsum(axis=1).cumsum(axis=2), ((0, 0), (1, 0), (1, 0)))
    for turn, query in enumerate(queries):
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
            flat = correlation.reshape(count, -1)
            if (better := flat.max(axis=1) > best).any():
                top, left = np.divmod(flat[better].argmax(axis=1), correlation.shape[2])
                best[better], turns[better] = flat[better].max(axis=1), turn
                boxes[better] = np.stack([left - 1, top - 1, left + across + 1, top + down + 1], axis=1)
    return best, turns, (boxes / [width, height, width, height]).clip(0, 1)


def _fitted(size: tuple[int, int], frame: tuple[int, int], scale: float) -> tuple[int, int]:
    factor = scale * min(frame[0] / size[0], frame[1] / size[1])
    return max(3, round(size[0] * factor)), max(3, round(size[1] * factor))


def _details(pictures: Sequence[Image.Image], size: tuple[int, int]) -> Array:
    """The pictures at this size, less their broad shading, which any two landscapes share."""
    pixels = np.array([one.resize(size, Image.Resampling.BILINEAR) for one in pictures]).astype(np.float32)
    details: Array = pixels - ndimage.uniform_filter(pixels, (1, 5, 5))
    return details
