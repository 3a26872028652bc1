"""Whether an edited picture is still the same photo, and where its old pixels have gone."""

import io
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage.feature import match_template

from ..arrays import Array

SIDE = 64  # Pixels that are compared, along the longer side.
SCALES = 0.97 ** np.arange(31)  # A crop's length, as a share of the largest that would fit: down to 0.4.
SAME = 0.7  # Correlation of detail. Changes of tone and colour stay above 0.8, and other photos below 0.6.
SMALLEST = 12  # Pixels. Any picture holds a match for a smaller patch.

Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Alignment:
    """The new picture is this box of the old one, once that is turned. The box may reach past the frame."""

    turn: Image.Transpose | None = None
    box: Box = (0, 0, 1, 1)

    @property
    def reframes(self) -> bool:
        return self != Alignment()

    def carry(self, mask: Array) -> Array:
        """A boolean mask over the old picture, as one over the new."""
        if not self.reframes:
            return mask
        picture = _turned(Image.fromarray(mask), self.turn)
        x0, y0, x1, y1 = (edge * side for edge, side in zip(self.box, picture.size * 2, strict=True))
        return np.asarray(picture.crop((x0, y0, max(x1, x0 + 1), max(y1, y0 + 1))))


def align(old: bytes, new: bytes) -> Alignment | None:
    """For two thumbnails. It sees through changes of tone and size, turns and mirroring, and upright crops."""
    if old == new:
        return Alignment()
    before, after = (Image.open(io.BytesIO(jpeg)).convert("L") for jpeg in (old, new))
    for trials in _as_whole(before, after), _as_crop(before, after):
        correlation, alignment = max(trials, key=lambda trial: trial[0], default=(0, None))
        if correlation >= SAME:
            return alignment
    return None


def _as_whole(before: Image.Image, after: Image.Image) -> Iterator[tuple[float, Alignment]]:
    wanted = _detail(after, (SIDE, SIDE))
    for turn in None, *Image.Transpose:
        yield match_template(_detail(_turned(before, turn), (SIDE, SIDE)), wanted).item(), Alignment(turn)


def _as_crop(before: Image.Image, after: Image.Image) -> Iterator[tuple[float, Alignment]]:
    for correlation, x, y, width, height in _places(before, after):
        yield correlation, Alignment(box=(x, y, x + width, y + height))
    for correlation, x, y, width, height in _places(after, before):  # A crop that was undone.
        yield correlation, Alignment(box=(-x / width, -y / height, (1 - x) / width, (1 - y) / height))


def _places(whole: Image.Image, part: Image.Image) -> Iterator[tuple[float, float, float, float, float]]:
    """At each size, the part's best correlation with the whole, and its corner and sides as fractions of that."""
    frame = np.maximum(np.round(np.multiply(whole.size, SIDE / max(whole.size))), 1).astype(int)
    scene = _detail(whole, tuple(frame))
    for scale in SCALES * (frame / part.size).min():
        size = np.round(np.multiply(part.size, scale)).astype(int)
        if size.min() >= SMALLEST:
            table = match_template(scene, _detail(part, tuple(size)))
            y, x = np.unravel_index(table.argmax(), table.shape)
            yield table.max(), x / frame[0], y / frame[1], size[0] / frame[0], size[1] / frame[1]


def _detail(picture: Image.Image, size: tuple[int, int]) -> Array:
    """The picture at this size, less its broad shading, which unrelated photos share."""
    pixels = np.asarray(picture.resize(size, Image.Resampling.BILINEAR), float)
    return np.asarray(ndimage.gaussian_filter(pixels, 0.7) - ndimage.gaussian_filter(pixels, 2.5))


def _turned(picture: Image.Image, turn: Image.Transpose | None) -> Image.Image:
    return picture if turn is None else picture.transpose(turn)
