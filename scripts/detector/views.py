"""Views of the photos, whole or cropped and mirrored, as the product's own encoder sees them."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image

from cbir.analysis.boxes import areas
from cbir.analysis.decode import decode
from cbir.analysis.encoder import encode
from cbir.analysis.recipe import Recipe
from cbir.arrays import Array
from cbir.models.dinov2 import PATCH

from .photos import COCO, PATHS, cached, on_all_cores

STEP = 1 / 8  # Vectors are held as bytes, in steps of this.
SHAPES = 4 / 3, 3 / 2, 3 / 4, 1  # Of crops.
ZOOMS = 0.55, 1  # The sides of crops, as a share of the largest that would fit.


@dataclass(frozen=True)
class View:
    photo: int
    window: Array  # The box that it shows. Its x runs backwards if it is mirrored.
    token: Array
    layers: Array

    def placed(self, boxes):
        """The photo's boxes in this view, and the share of each that is in sight."""
        corners = (boxes.reshape(-1, 2, 2) - self.window[:2]) / (self.window[2:] - self.window[:2])
        whole = np.sort(corners, axis=1).reshape(-1, 4)
        return whole.clip(0, 1), areas(whole.clip(0, 1)) / (areas(whole) + 1e-9)


def as_bytes(vectors):
    return np.round(vectors / STEP).clip(-127, 127).astype(np.int8)


def views_of(photo, count):
    """The first is the whole photo."""
    random, picture, found = np.random.default_rng(photo), decode(PATHS[photo].read_bytes(), 512).pixels, []
    size = np.array(picture.size)
    for number in range(count):
        start, sides = np.zeros(2), size
        if number:
            shape = np.array([random.choice(SHAPES, p=[0.4, 0.25, 0.2, 0.15]), 1])
            sides = shape * min(size / shape) * random.uniform(*ZOOMS)
            start = random.random(2) * (size - sides)
        window, (rows, columns) = np.append(start, start + sides), Recipe().grid(*sides)
        pixels = np.asarray(picture.resize((columns * PATCH, rows * PATCH), Image.BICUBIC, tuple(window)))
        if number == 1 or (number and random.random() < 0.5):
            pixels, window = pixels[:, ::-1], window[[2, 1, 0, 3]]
        seen, window = encode(pixels), (window / np.tile(size, 2)).astype(np.float32)
        found.append(View(photo, window, as_bytes(seen.photo), as_bytes(seen.layers)))
    return found


def _views(photo):
    """COCO's photos are few, and show many things that VOC's don't, so they get more views."""
    return views_of(photo, 8 if PATHS[photo].is_relative_to(COCO) else 2)


@cache
def views():
    return cached("views", lambda: [one for some in on_all_cores(_views, range(len(PATHS))) for one in some])
