"""Objects: a region, or a group of regions with one label.

A split sky is one sky, and two cows side by side are two. Which is meant depends on the sketch, so
every reading is offered to the matcher, with a measure of how forced it is.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..analysis.regions import Regions
from ..arrays import Array

FIRM_JOIN = 0.2  # Two regions that share less than this of the shorter outline merely touch.


@dataclass(frozen=True)
class Objects:
    """Objects from a batch of photos, a row each."""

    photo: Array
    bits: Array  # Its regions, a bit each.
    shares: Array  # (objects, regions): how much of the object each region is
    area: Array
    box: Array
    cut: Array  # The share of its outline that runs through more of the same thing.
    scattered: Array  # The share of its area that lies outside its largest connected part.

    def mean(self, values: Array) -> Array:
        """Each object's mean of a value given for (photos, regions)."""
        means: Array = (self.shares * values[self.photo]).sum(axis=1)
        return means


class Scene:
    """The regions and labels of a batch of photos, and what follows from them whatever is asked."""

    def __init__(self, regions: Regions, labels: Array) -> None:
        self.regions, self.labels = regions, labels
        self.area = regions.area
        self.bit = np.uint64(1) << np.arange(self.area.shape[1], dtype=np.uint64)
        self.contact = regions.contact
        self.outline = self.contact.sum(axis=2)
        np.einsum("pii->pi", self.contact)[...] = 0
        photo, one, other = np.nonzero(np.triu(self.contact))
        self._ends = photo * len(self.bit) + np.stack([one, other])
        self._firm = self.contact[photo, one, other] >= FIRM_JOIN * self.outline.ravel()[self._ends].min(
            axis=0
        )

    def __len__(self) -> int:
        return len(self.area)

    @cached_property
    def labelled_area(self) -> Array:
        """(photos, regions): the area of the connected group of one label that each region is in."""
        groups = self._groups(self.labels["label"])
        area: Array = np.bincount(groups, self.area.ravel())[groups].reshape(self.area.shape)
        return area

    def objects(self, likely: Array, possible: Array, certain: Array) -> Objects:
        """Every reading of some regions as objects. Each argument marks (photos, regions)."""
        connected = self._groups(likely)
        readings = [
            self._bits(connected) * likely,
            self._bits(self._groups(likely, self._firm)) * likely,
            self._bits(self._groups(possible)) * possible,
            self._bits(self._groups(certain)) * certain,
            self.bit * possible,
            (self.bit * likely).sum(axis=1, keepdims=True),
        ]
        table = np.sort(np.hstack(readings), axis=1)
        photo, column = np.nonzero(np.diff(table, axis=1, prepend=np.uint64(0)))
        bits = table[photo, column]

        members = (bits[:, None] & self.bit) > 0
        areas = members * self.area[photo]
        area = areas.sum(axis=1)
        corners = self.regions.boxes[photo].transpose(2, 0, 1)
        box = np.vstack(
            [np.where(members, corners[:2], 1).min(axis=2), (members * corners[2:]).max(axis=2)]
        ).T
        touched = (members[:, None].astype(np.float32) @ self.contact[photo])[:, 0]
        outline = (members * (self.outline[photo] - touched)).sum(axis=1)
        cut = (touched * (likely[photo] & ~members)).sum(axis=1) / np.maximum(outline, 1)
        part = np.bincount(connected, self.area.ravel())[connected].reshape(self.area.shape)
        is_union = bits == readings[-1][photo, 0]
        scattered = is_union * np.maximum(0, 1 - (members * part[photo]).max(axis=1, initial=0) / area)
        return Objects(photo, bits, areas / area[:, None], area, box, cut, scattered)

    def _groups(self, kinds: Array, joins: Array | bool = True) -> Array:
        """A number for each region of the batch, shared by neighbours of one kind. Kind 0 joins nothing."""
        one, other = kinds.ravel()[self._ends]
        ends = self._ends[:, (one == other) & (one > 0) & joins]
        graph = sparse.coo_array((np.ones(ends.shape[1]), ends), shape=(kinds.size, kinds.size))
        groups: Array = connected_components(graph, directed=False)[1]
        return groups

    def _bits(self, groups: Array) -> Array:
        bits = np.zeros(len(groups), np.uint64)
        np.add.at(bits, groups, np.tile(self.bit, len(self)))
        return bits[groups].reshape(self.area.shape)
