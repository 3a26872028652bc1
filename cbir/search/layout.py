"""Which patterns are where, as a sparse vector that pgvector can compare with a sketch's."""

import struct
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from pgvector import SparseVector

from ..analysis.regions import Regions
from ..arrays import Array
from ..recognition.library import MOST_IDS

CELLS = 4  # To a side.
DIMENSIONS = (MOST_IDS + 1) * CELLS**2
FAINTEST = 0.02  # Of a cell.


def photo_layouts(regions: Regions, labels: Array) -> Iterator[bytes]:
    """Each photo's vector, in the wire format of `sparsevec`."""
    cover = _cover(regions.boxes)
    cover *= (regions.area * CELLS**2 / np.maximum(cover.sum(axis=2), 1e-9))[..., None]
    photo, region, rank = np.nonzero(labels["pattern"])
    keys, key = np.unique(
        photo * (MOST_IDS + 1) + labels["pattern"][photo, region, rank], return_inverse=True
    )
    weighted = cover[photo, region] * labels["possibility"][photo, region, rank, None]
    sums = np.bincount((key[:, None] * CELLS**2 + np.arange(CELLS**2)).ravel(), weighted.ravel())
    row, cell = np.divmod(np.flatnonzero(sums >= FAINTEST), CELLS**2)
    values = np.sqrt(sums[row * CELLS**2 + cell]).astype(">f4")
    owner, pattern = np.divmod(keys[row], MOST_IDS + 1)
    indices = (pattern * CELLS**2 + cell).astype(">i4")
    ends = np.searchsorted(owner, np.arange(len(regions) + 1)).tolist()
    for start, stop in pairwise(ends):
        yield (
            struct.pack(">iii", DIMENSIONS, stop - start, 0)
            + indices[start:stop].tobytes()
            + values[start:stop].tobytes()
        )


def sketch_layout(families: Sequence[Sequence[int]], boxes: Array) -> SparseVector:
    values: dict[int, float] = {}
    for family, cover in zip(families, np.sqrt(_cover(boxes)), strict=True):
        for pattern in family:
            for cell, value in enumerate(cover.tolist(), pattern * CELLS**2):
                values[cell] = max(value, values.get(cell, 0))
    return SparseVector(values, DIMENSIONS)


def _cover(boxes: Array) -> Array:
    """(..., cells): the share of each cell that a box covers."""
    edges = np.arange(CELLS, dtype=np.float32)
    spans = (boxes[..., 2:, None] * CELLS - edges).clip(0, 1) - (boxes[..., :2, None] * CELLS - edges).clip(
        0, 1
    )
    cover: Array = spans[..., 1, :, None] * spans[..., 0, None, :]
    return cover.reshape(*boxes.shape[:-1], CELLS**2)
