"""DINOv2 (Oquab et al. 2023): one pass gives a vector for the photo and a grid of patch vectors."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from ..arrays import Array, bicubic
from ..errors import CbirError
from ..models.dinov2 import PATCH, TRAINED_GRID, WIDTH, graph_file, positions_file
from ..models.runtime import run

# ImageNet's channel statistics, which the model was trained with, for each pixel of a patch.
MEAN = np.tile(np.array([0.485, 0.456, 0.406], np.float32) * 255, PATCH**2)
DEVIATION = np.tile(np.array([0.229, 0.224, 0.225], np.float32) * 255, PATCH**2)


@dataclass(frozen=True)
class Encoding:
    photo: Array  # (384,), the class token
    layers: Array  # (rows, columns, 768): each patch's last vector, then that of a middle layer

    @property
    def patches(self) -> Array:
        return self.layers[..., :WIDTH]


def encode(pixels: Array, quantised: bool = True) -> Encoding:
    """Encode uint8 RGB pixels whose sides are multiples of 14."""
    rows, columns = pixels.shape[0] // PATCH, pixels.shape[1] // PATCH
    tiles = pixels.reshape(rows, PATCH, columns, PATCH * 3).swapaxes(1, 2).reshape(rows * columns, -1)
    patches = np.zeros((1, 1 + len(tiles), tiles.shape[1]), np.float32)
    patches[0, 1:] = (tiles - MEAN) / DEVIATION
    inputs = {"patches": patches, "positions": _positions(rows, columns)}
    tokens = run(graph_file, inputs, quantised)[0]
    return Encoding(tokens[0, :WIDTH], tokens[1:].reshape(rows, columns, 2 * WIDTH))


@cache
def _trained_positions() -> Array:
    path = positions_file()
    try:
        table: Array = np.load(path)
    except (OSError, EOFError, ValueError) as error:
        raise CbirError(f"Can't load the model: {error}\nDelete {path}, and it is built again.") from error
    return table


@lru_cache(maxsize=16)
def _positions(rows: int, columns: int) -> Array:
    table = _trained_positions()
    trained = table[1:].reshape(TRAINED_GRID, TRAINED_GRID, WIDTH)
    # In double precision, since 8-bit layers would magnify rounding that varies with BLAS's threads.
    grid = bicubic(columns, TRAINED_GRID) @ np.tensordot(bicubic(rows, TRAINED_GRID), trained, 1)
    return np.concatenate([table[:1], grid.reshape(-1, WIDTH)], dtype=np.float32)[None]
