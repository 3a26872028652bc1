"""A photo's global descriptor: three blocks, each a unit vector, for content, colour and layout."""

import io
from functools import cache
from importlib.resources import files

import numpy as np

from ..arrays import Array, unit

CONTENT, COLOUR, LAYOUT = slice(0, 768), slice(768, 896), slice(896, 944)
SIZE = LAYOUT.stop  # At half precision this stays under 2 kB, so that Postgres keeps it in the row.

LAB_BINS = ((4, 10, 90), (9, -30, 40), (9, -40, 40))  # Count, and first and last centre, for L*, a* and b*.
LAYOUT_CELLS = 4  # To a side.


def descriptor(content: Array, lab: Array) -> Array:
    """(944,) of float16. `content` is a vector of at most 768 numbers, and `lab` the photo in CIELAB."""
    mean, axes = _colour_axes()
    vector = np.zeros(SIZE, np.float32)
    vector[: len(content)] = unit(content)
    vector[COLOUR] = unit(axes @ (colour_histogram(lab) - mean))
    vector[LAYOUT] = unit(_layout(lab))
    return vector.astype(np.float16)


def colour_histogram(lab: Array) -> Array:
    """Square roots of the shares of 324 overlapping colour bins."""
    pixels = lab[::2, ::2].reshape(-1, 3)
    shares = []
    for channel, (count, first, last) in enumerate(LAB_BINS):
        place = ((pixels[:, channel, None] - first) * ((count - 1) / (last - first))).clip(0, count - 1)
        shares.append(np.maximum(0, 1 - np.abs(place - np.arange(count, dtype=np.float32))))
    joint = (shares[0][:, :, None] * shares[1][:, None]).reshape(len(pixels), -1).T @ shares[2]
    histogram: Array = np.sqrt(joint.ravel() / len(pixels))
    return histogram


@cache
def _colour_axes() -> tuple[Array, Array]:
    """The mean histogram, and axes that whiten it: grey is in every photo, and a rare colour tells more."""
    table = np.load(io.BytesIO((files("cbir") / "starter/colours.npy").read_bytes())).astype(np.float32)
    return table[0], table[1:]


def _layout(lab: Array) -> Array:
    """(48,): the mean CIELAB colour of each cell of a 4 × 4 grid, less the mean of all cells."""
    cells = lab
    for axis in 0, 1:
        starts = np.linspace(0, lab.shape[axis], LAYOUT_CELLS + 1).astype(int)
        cells = np.add.reduceat(cells, starts[:-1], axis) / np.expand_dims(np.diff(starts), (1 - axis, 2))
    layout: Array = (cells - cells.mean(axis=(0, 1))).ravel()
    layout[0] += 1e-3  # A flat picture needs a direction too.
    return layout
