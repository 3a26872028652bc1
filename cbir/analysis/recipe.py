"""The choices that decide what is stored of a photo. A collection has one recipe."""

import math
from typing import Literal

import msgspec

Encoder = Literal["dinov2", "none"]
Segmenter = Literal["merged", "waterfall", "layers"]
Detail = Literal["normal", "fine"]
Directions = Literal["grid", "sampled"]


class Recipe(msgspec.Struct, frozen=True):
    encoder: Encoder = "dinov2"
    segmenter: Segmenter = "merged"
    detail: Detail = "normal"
    directions: Directions = "grid"

    @property
    def capacity(self) -> int:
        """The most regions in a photo. Twenty is Millet's limit."""
        return 64 if self.detail == "fine" else 20

    @property
    def width(self) -> int:
        """The length of a region embedding."""
        return 576 if self.encoder == "none" else 384

    @property
    def side(self) -> int:
        """The longer side to decode to, in pixels."""
        return 768 if self.detail == "fine" else 384

    def grid(self, width: int, height: int) -> tuple[int, int]:
        """Rows and columns of patches that keep the photo's shape, as near as the budget allows."""
        budget = 1036 if self.detail == "fine" else 165  # 28 × 37 or 11 × 15 patches on a 4:3 photo.
        elongation = min(max(width, height) / min(width, height), 6)
        short = round(math.sqrt(budget / elongation))
        long = min(budget // short, round(short * elongation * 1.05))
        return (short, long) if width >= height else (long, short)
