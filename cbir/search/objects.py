"""Objects: a region, or a group of regions with one label or of like colour.

A split sky is one sky, and two cows side by side are two. Which is meant depends on the sketch, so
every reading is offered to the matcher, with a measure of how forced it is.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..analysis.features import COLOUR
from ..analysis.regions import Regions
from ..arrays import Array
from .colours import colour_gap
from .joining import colour_tree

FIRM_JOIN = 0.2  # Two regions that share less than this of the shorter outline merely touch.
SALIENT = (0.03, 0.18)  # Areas, from an object that nobody draws to one that everybody does.


@dataclass(frozen=True)
class Objects:
    """Objects from a batch of photos, a row each."""

    photo: Array  # Or the row, where rows are not photos.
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


@dataclass(frozen=True)
class Tinted:
    """The objects that a bare colour is matched with. They are the same for every colour, so the index holds them."""

    objects: Objects
    colour: Array  # The mean.
    mottle: Array  # The mean gap between that and its regions' colours.


class Scene:
    """The regions and labels of a batch of photos, and what follows from them whatever is asked."""

    def __init__(self, regions: Regions, labels: Array) -> None:
        self.regions, self.labels = regions, labels
        self.area = np.ascontiguousarray(regions.area)
        self.possibility = labels["possibility"].astype(np.float32)
        self.bit = np.uint64(1) << np.arange(self.area.shape[1], dtype=np.uint64)
        self.contact = regions.contact
        self.outline = self.contact.sum(axis=2)
        np.einsum("pii->pi", self.contact)[...] = 0
        firm = self.contact >= FIRM_JOIN * np.minimum(self.outline[:, :, None], self.outline[:, None])
        self._touching, self._joined = self._packed(self.contact > 0), self._packed(firm & (self.contact > 0))

    def __len__(self) -> int:
        return len(self.area)

    @cached_property
    def directions(self) -> tuple[Array, ...]:
        """Above, below, right and left."""
        above, right = self.regions.above, self.regions.right
        return above, above.swapaxes(1, 2), right, right.swapaxes(1, 2)

    @cached_property
    def label_groups(self) -> Array:
        """(photos, regions): the connected group of one label, or of none, that each region is in, as bits."""
        label = self.labels["label"]
        return _spread(
            self._touching & self._packed(label[:, :, None] == label[:, None]), self.bit * (self.area > 0)
        )

    @cached_property
    def salience(self) -> Array:
        """(photos, regions): how odd it would be to leave each out. The regions of a large object add up to 1."""
        area = (self.members(self.label_groups).astype(np.float32) @ self.area[..., None])[..., 0] + 1e-9
        size = ((area - SALIENT[0]) / (SALIENT[1] - SALIENT[0])).clip(0, 1)
        shares: Array = self.area / area * size * self.possibility[..., 0] * (self.labels["label"] > 0)
        return shares

    @cached_property
    def tinted(self) -> Tinted:
        """Each region, each connected group of one label, and each group of the colour tree."""
        rgb = self.regions.features[..., COLOUR]
        made, scattered = colour_tree(self.area, rgb, self.contact > 0)
        table = np.hstack([self.bit * (self.area > 0), self.label_groups, made])
        photo, column = _distinct(table)
        bits = table[photo, column]
        owner, at, starts = self._listed(bits, photo)
        shares, area, box = self._measured(owner, at, starts)
        weights = shares[owner, at[1]]
        colour = np.add.reduceat(rgb[at] * weights[:, None], starts)
        mottle = np.add.reduceat(colour_gap(rgb[at], colour[owner]) * weights, starts)
        scattered = np.pad(scattered, ((0, 0), (2 * len(self.bit), 0)))[photo, column]
        return Tinted(Objects(photo, bits, shares, area, box, np.zeros_like(area), scattered), colour, mottle)

    def members(self, bits: Array) -> Array:
        """Bits as booleans, on a new last axis."""
        unpacked = np.unpackbits(bits[..., None].view(np.uint8), -1, len(self.bit), "little")
        return unpacked.view(bool)

    def objects(self, likely: Array, possible: Array, certain: Array, photos: Array | None = None) -> Objects:
        """Every reading of some regions as objects. Each argument marks (rows, regions).

        A row is a photo, unless `photos` says which photo each row is about.
        """
        photos = np.arange(len(self)) if photos is None else photos
        touching, everything = self._touching[photos], self._packed(likely)[:, None]
        connected = self._groups(likely, touching)
        others = (
            self._groups(likely, self._joined[photos]),
            self._groups(possible, touching),
            self._groups(certain, touching),
        )
        table = np.hstack([connected, *others, self.bit * possible, everything])
        row, column = _distinct(table)
        bits = table[row, column]
        owner, at, starts = self._listed(bits, photos[row])
        shares, area, box = self._measured(owner, at, starts)

        def summed(values: Array, among: Array) -> Array:
            sums: Array = np.einsum("ij,ij->i", values, self.members(among).astype(np.float32))
            return sums

        contact = self.contact[at]
        outline = np.add.reduceat(self.outline[at] - summed(contact, bits[owner]), starts)
        cut = np.add.reduceat(summed(contact, (everything[row, 0] & ~bits)[owner]), starts) / np.maximum(
            outline, 1
        )
        part = np.maximum.reduceat(summed(self.area[at[0]], connected[row[owner], at[1]]), starts)
        scattered = (bits == everything[row, 0]) * np.maximum(0, 1 - part / area)
        return Objects(row, bits, shares, area, box, cut, scattered)

    def _listed(self, bits: Array, photo: Array) -> tuple[Array, tuple[Array, Array], Array]:
        """For each region of each group, the group and its own place; and where each group starts."""
        owner, region = np.nonzero(self.members(bits))
        return owner, (photo[owner], region), np.flatnonzero(np.diff(owner, prepend=-1))

    def _measured(self, owner: Array, at: tuple[Array, Array], starts: Array) -> tuple[Array, Array, Array]:
        """The listed groups' shares, areas and boxes."""
        area, corners = np.add.reduceat(self.area[at], starts), self.regions.boxes[at]
        box = np.hstack(
            [np.minimum.reduceat(corners[:, :2], starts), np.maximum.reduceat(corners[:, 2:], starts)]
        )
        shares = np.zeros((len(starts), len(self.bit)), np.float32)
        shares[owner, at[1]] = self.area[at] / area[owner]
        return shares, area, box

    def _groups(self, marked: Array, neighbours: Array) -> Array:
        return _spread(neighbours & self._packed(marked)[:, None], self.bit * marked)

    def _packed(self, marks: Array) -> Array:
        packed: Array = marks.astype(np.uint64) @ self.bit
        return packed


def _distinct(table: Array) -> tuple[Array, Array]:
    """The rows and columns of each row's different values, other than 0. Of equals, the first is taken."""
    order = np.argsort(table, axis=1, kind="stable")
    row, rank = np.nonzero(np.diff(np.take_along_axis(table, order, 1), axis=1, prepend=np.uint64(0)))
    return row, order[row, rank]


def _spread(neighbours: Array, own: Array) -> Array:
    """For each region, all that can be reached from it, by Warshall's method on bits. `own` is 0 for none."""
    reach = np.ascontiguousarray(((neighbours | own) * (own > 0)).T)
    for region in np.flatnonzero(own.any(axis=0)).astype(np.uint64):
        reach |= ((reach >> region) & np.uint64(1)) * reach[region]
    return np.ascontiguousarray(reach.T)
