"""Object hypotheses from regions: single regions, groups of one label, and groups that look alike.

A split sky is one sky, and two cows side by side are two. Which is meant depends on the sketch, so several
hypotheses are stored, each with the facts that say how forced it is.
"""

from functools import cached_property

import numpy as np

from ..analysis.colour import OPPONENT, colour_distance
from ..analysis.features import BOX, CENTRE, COLOUR
from ..analysis.regions import Regions
from ..arrays import Array, log_odds
from . import facts
from .candidates import family_degrees
from .facts import FRACTIONS, Objects, members, quantise
from .grouping import components, distinct, packed, singles, ward_tree
from .library import Library

# These shape what is stored, so a change needs a migration. They were chosen on sketches of training photos.
POSSIBLE = 0.1  # A region this possible may be part of an object...
CERTAIN = 0.3  # ...and one this necessary surely is.
FIRM_JOIN = 0.2  # Two regions that share less than this of the shorter outline merely touch.
ALONGSIDE = 0.05  # Of an object's outline, for a region to count among its neighbours.
SALIENT = (0.03, 0.18)  # Areas, from an object that nobody draws to one that everybody does.
PIECE = 0.04  # Of the photo: the least region that is also offered alone, cut from its group.
COLOUR_WEIGHT = 3.0  # In grouping: of colour, beside a unit embedding.
APART = 3.0  # In grouping: the factor for regions that don't touch.
LEVELS = (0.1, 0.2)  # The cuts of the tree whose groups are the main objects, as shares of the regions.


class RegionGroups:
    """The regions and labels of a batch of photos."""

    def __init__(self, regions: Regions, labels: Array) -> None:
        self._regions, self._labels, self._area = regions, labels, np.ascontiguousarray(regions.area)
        self._places, self._contact = self._area.shape[1], regions.contact
        self._outline = self._contact.sum(axis=2)  # With the border along the frame.
        np.einsum("pii->pi", self._contact)[...] = 0
        self._touching = packed(self._contact > 0)

    @cached_property
    def label_groups(self) -> Array:
        """(photos, regions): the connected group of one label, or of none, that each region is in."""
        label = self._labels["label"]
        return components(self._area > 0, self._touching & packed(label[:, :, None] == label[:, None]))

    @cached_property
    def salience(self) -> Array:
        """(photos, regions): how odd it would be to leave each out. The regions of a large object add up to 1."""
        area = (members(self.label_groups, self._places) * self._area[:, None]).sum(axis=2) + 1e-9
        size = ((area - SALIENT[0]) / (SALIENT[1] - SALIENT[0])).clip(0, 1)
        belief = self._labels["possibility"][..., 0] * (self._labels["label"] > 0)
        return np.asarray(self._area / area * size * belief)

    def labelled(self, library: Library) -> tuple[Objects, Array]:
        """The hypotheses for each label that is possible in each photo, and each row's label key."""
        photo, family, is_label, degrees = family_degrees(self._labels, library, POSSIBLE)
        possible, certain = is_label | (degrees[0] >= POSSIBLE), is_label & (degrees[1] > CERTAIN)
        shorter = np.minimum(self._outline[:, :, None], self._outline[:, None])
        touching, joined = self._touching[photo], packed(self._contact >= FIRM_JOIN * shorter + 1e-6)[photo]
        connected, whole = components(is_label, touching), packed(is_label)
        others = [
            components(*pair) for pair in [(is_label, joined), (possible, touching), (certain, touching)]
        ]
        pieces = singles(self._places) * (possible & (self._area[photo] >= PIECE))
        table = np.hstack([connected, *others, pieces, whole[:, None]])
        row, column = distinct(table)

        objects, shares = self._measured(photo[row], bits := table[row, column], whole[row])
        possibility, necessity, consistency = (np.einsum("ij,ij->i", shares, one[row]) for one in degrees)
        found, largest = objects.facts, np.zeros(len(row))
        is_whole = bits == whole[row]
        parts = members(connected[row[is_whole]], self._places) * shares[is_whole, None]
        largest[is_whole] = parts.sum(axis=2).max(axis=1, initial=0)
        found["scattered"], found["is_label"] = quantise(is_whole - largest, FRACTIONS), bits & whole[row] > 0
        found["odds"] = quantise(log_odds(possibility), facts.ODDS)
        found["necessity"] = quantise(necessity / np.maximum(possibility, 1e-9), FRACTIONS)
        found["consistency"] = quantise(consistency, facts.CONSISTENCIES)
        return objects, library.label_keys[family[row]]

    def unlabelled(self) -> tuple[Objects, Array]:
        """The hypotheses that colours and embeddings are matched with, and which are main ones. Those come first."""
        colour, embeddings = self._regions.features[..., COLOUR] @ OPPONENT, self._regions.embeddings
        gram = embeddings @ embeddings.swapaxes(1, 2) + COLOUR_WEIGHT**2 * colour @ colour.swapaxes(1, 2)
        tree = ward_tree(self._area, gram, self._contact > 0, APART)
        main = np.hstack([tree.partitions[:, -round(level * self._places)] for level in LEVELS])
        table = np.hstack([main, tree.made, self.label_groups, singles(self._places) * (self._area > 0)])
        photo, column = distinct(table)
        objects = self._measured(photo, bits := table[photo, column], bits)[0]
        scattered = (tree.scattered[photo] * (tree.made[photo] == bits[:, None])).max(axis=1)
        objects.facts["scattered"] = quantise(scattered, FRACTIONS)
        return objects, column < main.shape[1]

    def _measured(self, photo: Array, bits: Array, whole: Array) -> tuple[Objects, Array]:
        """Groups as objects, and each region's share of each. `whole` is the thing that a group is cut from."""
        found, inside = np.zeros(len(bits), facts.facts_type(self._places)), members(bits, self._places)
        owner, region = np.nonzero(inside)
        at, starts = (photo[owner], region), np.flatnonzero(np.diff(owner, prepend=-1))
        features, shares = self._regions.features[at], self._area[photo] * inside
        shares /= (area := shares.sum(axis=1))[:, None]

        def total(values: Array) -> Array:
            return np.asarray(np.add.reduceat(values, starts) if len(starts) else values)

        weights, corners = shares[owner, region, None], features[:, BOX]
        colour, centre = total(features[:, COLOUR] * weights), total(features[:, CENTRE] * weights)
        box = np.hstack(
            [np.minimum.reduceat(corners[:, :2], starts), np.maximum.reduceat(corners[:, 2:], starts)]
        )
        for name, values in zip(
            [*facts.BOX, "centre_x", "centre_y"], np.hstack([box, centre]).T, strict=True
        ):
            found[name] = quantise(values, FRACTIONS)
        shades = (colour * facts.SHADE_LEVELS).astype(int).T
        found["shade"] = np.ravel_multi_index(tuple(shades), facts.SHADE_LEVELS, "clip")
        mottle = total(colour_distance(features[:, COLOUR], colour[owner]) * weights[:, 0])
        found["mottle"], found["size"] = quantise(mottle, facts.MOTTLES), quantise(np.sqrt(area), FRACTIONS)
        found["salience"] = quantise(total(self.salience[at]), facts.SALIENCES)

        border = total(self._contact[at])
        outline = np.maximum(total(self._outline[at]) - (border * inside).sum(axis=1), 1)
        border *= ~inside / outline[:, None]
        found["cut"] = quantise((border * members(whole, self._places)).sum(axis=1), FRACTIONS)
        found["atoms"], found["neighbours"] = bits, packed(border >= ALONGSIDE)
        return Objects(photo, found), shares
