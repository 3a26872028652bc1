"""What is stored of the things that the detector finds in a batch of photos. It holds no names."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from ..arrays import Array, unit

# In a photo, so that two photos' fit a page. The first is the whole photo, for places and occasions.
MOST = 23
WIDTH = 128  # Of a detection's embedding.
CELLS = 16  # To a side, of the grid over its box that its outline is held on.

RECORD = np.dtype(
    [
        ("box", "u1", (4,)),  # In 255ths of the photo's sides.
        ("objectness", "u1"),  # In 255ths: how likely the box fits a thing. 0 in an unused place.
        ("colour", "u1", (3,)),  # The main RGB within the outline...
        ("mottle", "u1"),  # ...and the mean squared distance from that, in 1,020ths.
        ("outline", "u1", (CELLS**2 // 8,)),  # A bit for each cell.
        ("code", "i1", (WIDTH,)),  # Its embedding, scaled to a peak of 127.
    ]
)


@dataclass(frozen=True)
class Detections:
    """Arrays run (photos, MOST, ...). A photo that has not been through the detector has only unused places."""

    records: Array

    @classmethod
    def unpack(cls, photos: Sequence[bytes | None]) -> Detections:
        padded = b"".join((data or b"").ljust(MOST * RECORD.itemsize, b"\0") for data in photos)
        return cls(np.frombuffer(padded, RECORD).reshape(-1, MOST))

    def pack(self) -> list[bytes]:
        """Each photo's places that are in use."""
        return [row[:count].tobytes() for row, count in zip(self.records, self.used.sum(axis=1), strict=True)]

    @classmethod
    def join(cls, batches: Sequence[Detections]) -> Detections:
        return cls(np.concatenate([batch.records for batch in batches]))

    def __getitem__(self, photos: slice | Array) -> Detections:
        return Detections(self.records[photos])

    @cached_property
    def used(self) -> Array:
        return np.asarray(self.records["objectness"] > 0)

    @property
    def objectness(self) -> Array:
        return np.asarray(self.records["objectness"] / np.float32(255))

    @cached_property
    def boxes(self) -> Array:
        return np.asarray(self.records["box"] / np.float32(255))

    @cached_property
    def embeddings(self) -> Array:
        return unit(self.records["code"])

    @cached_property
    def outlines(self) -> Array:
        """(photos, MOST, CELLS, CELLS) of bool."""
        return np.unpackbits(self.records["outline"], axis=-1).reshape(-1, MOST, CELLS, CELLS).view(bool)

    def masks(self, photo: int, shape: tuple[int, ...], only: Sequence[int] | None = None) -> Array:
        """(MOST, rows, columns): one photo's outlines, or only some, laid over a picture of that shape."""
        masks = np.zeros((MOST, *shape), bool)
        for number in np.flatnonzero(self.used[photo]) if only is None else only:
            box = self.boxes[photo, number].reshape(2, 2) * shape[::-1]
            (x0, y0), (x1, y1) = np.floor(box[0] + 0.01).astype(int), np.ceil(box[1] - 0.01).astype(int)
            cells = Image.fromarray(self.outlines[photo, number] * np.uint8(255))
            shares = np.asarray(cells.resize((x1 - x0, y1 - y0), Image.Resampling.BILINEAR))
            masks[number, y0:y1, x0:x1] = shares >= min(128, shares.max())
        return masks
