"""What is known of the regions of a batch of photos, in the form that is stored."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from ..arrays import Array, unit
from .features import AREA, BOX, NAMES


@cache
def geometry_type(capacity: int) -> np.dtype[np.void]:
    """One photo's record. Every photo has room for `capacity` regions, so that a batch is one array."""
    return np.dtype(
        [
            ("features", "<f2", (capacity, len(NAMES))),
            ("above", "u1", (capacity, capacity)),
            ("right", "u1", (capacity, capacity)),
            ("contact", "<u2", (capacity, capacity)),
        ]
    )


@dataclass(frozen=True)
class Regions:
    """Arrays run (photos, regions, ...). An unused place has area 0."""

    geometry: Array  # (photos,) of geometry_type
    codes: Array  # (photos, regions, width) of int8: region embeddings, each scaled to a peak of 127

    @classmethod
    def pack(
        cls, capacity: int, features: Array, embeddings: Array, above: Array, right: Array, contact: Array
    ) -> Regions:
        """A batch of one photo."""
        count = len(features)
        geometry = np.zeros(1, geometry_type(capacity))
        geometry["features"][0, :count] = features
        for name, values in ("above", above * 255), ("right", right * 255), ("contact", contact):
            geometry[name][0, :count, :count] = np.round(values)
        codes = np.zeros((1, capacity, embeddings.shape[1]), np.int8)
        codes[0, :count] = np.round(127 * embeddings / np.abs(embeddings).max(axis=1, keepdims=True))
        return cls(geometry, codes)

    @classmethod
    def none(cls, capacity: int, width: int) -> Regions:
        return cls(np.zeros(0, geometry_type(capacity)), np.zeros((0, capacity, width), np.int8))

    @classmethod
    def join(cls, batches: list[Regions]) -> Regions:
        return cls(np.concatenate([b.geometry for b in batches]), np.concatenate([b.codes for b in batches]))

    def __len__(self) -> int:
        return len(self.geometry)

    def __getitem__(self, photos: slice | Array) -> Regions:
        return Regions(self.geometry[photos], self.codes[photos])

    @cached_property
    def features(self) -> Array:
        return self.geometry["features"].astype(np.float32)

    @cached_property
    def embeddings(self) -> Array:
        """(photos, regions, width): unit vectors, and zeros in unused places."""
        return unit(self.codes)

    @property
    def flat(self) -> tuple[Array, Array]:
        """The named features and the region embeddings, with a row for each region of the batch."""
        return self.features.reshape(self.area.size, -1), self.embeddings.reshape(self.area.size, -1)

    @property
    def area(self) -> Array:
        return self.features[..., AREA]

    @property
    def boxes(self) -> Array:
        return self.features[..., BOX]

    @property
    def above(self) -> Array:
        return self.geometry["above"].astype(np.float32) / 255

    @property
    def right(self) -> Array:
        return self.geometry["right"].astype(np.float32) / 255

    @property
    def contact(self) -> Array:
        return self.geometry["contact"].astype(np.float32)
