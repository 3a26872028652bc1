"""Object hypotheses from detections: each one as it is, and once more for each label that it may have."""

from functools import cached_property

import numpy as np

from ..analysis.boxes import areas, intersections, nested, overlap
from ..analysis.detections import Detections
from ..analysis.regions import Regions
from ..arrays import Array, log_odds
from . import facts
from .candidates import necessity
from .facts import FRACTIONS, Objects, quantise
from .grouping import packed
from .library import Library
from .naming import Names

# These shape what is stored, so a change needs a migration. They were chosen on sketches of training photos.
MOST_HYPOTHESES = 145  # For a photo, so that its objects fit one page of the database.
AGAIN = 0.1  # In choosing those, the worth of another box of a thing that has a better one for the label.
SALIENT = (0.01, 0.35)  # The areas of boxes, from one that nobody draws to one that everybody does.
WITHIN = 0.7  # A box with this share of its area in another is a part of that.


class Things:
    """The detections of a batch of photos, and their names."""

    def __init__(self, detections: Detections, names: Names, regions: Regions, library: Library) -> None:
        self._detections, self._names, self._regions, self._library = detections, names, regions, library
        boxes = detections.boxes
        self._within = intersections(boxes, boxes) / (areas(boxes)[..., None] + 1e-9)

    @cached_property
    def salience(self) -> Array:
        """(photos, detections): how odd it would be to leave each out. A shirt goes without saying, on a person.

        Scenery, such as a tree or a house, has none, since its regions have.
        """
        is_thing = self._names.is_label & ~self._library.is_scenery[self._names.rows]
        size, belief = areas(self._detections.boxes), (self._names.possibility * is_thing).max(axis=2)
        belief[:, 0] = belief[self._names.is_repeat] = 0
        is_part = (self._within > WITHIN) & (belief[:, None] > belief[..., None])
        prominence = ((size - SALIENT[0]) / (SALIENT[1] - SALIENT[0])).clip(0, 1)
        return np.asarray(prominence * belief * ~is_part.any(axis=2))

    @cached_property
    def facts(self) -> Array:
        """(photos, detections) of `facts_type`, without those that need a label."""
        detections, regions = self._detections, self._regions
        boxes, records = detections.boxes, detections.records
        found = np.zeros(records.shape, facts.facts_type(regions.area.shape[1]))
        for edge, name in enumerate(facts.BOX):
            found[name] = records["box"][..., edge]
        cells, side = detections.outlines.astype(np.float32), detections.outlines.shape[-1]
        for axis, name in enumerate(["centre_x", "centre_y"]):
            profile = cells.sum(axis=2 + axis)
            middle = profile @ (np.arange(side) + 0.5) / side / np.maximum(profile.sum(axis=2), 1)
            found[name] = quantise(
                boxes[..., axis] + middle * (boxes[..., axis + 2] - boxes[..., axis]), FRACTIONS
            )
        found["size"] = quantise(np.sqrt(areas(boxes)), FRACTIONS)
        shades = np.moveaxis(records["colour"].astype(int) * facts.SHADE_LEVELS // 256, -1, 0)
        found["shade"], found["mottle"] = (
            np.ravel_multi_index(tuple(shades), facts.SHADE_LEVELS),
            records["mottle"],
        )
        credit = (self.salience[:, None] * (overlap(boxes, boxes) > 0.4)).max(axis=2)
        found["salience"], found["detection"] = (
            quantise(credit, facts.SALIENCES),
            1 + np.arange(boxes.shape[1]),
        )
        fit, is_there = overlap(boxes, regions.boxes), regions.area[:, None] > 0
        inside = intersections(boxes, regions.boxes) > WITHIN * areas(regions.boxes)[:, None]
        found["atoms"] = packed(is_there & (inside | (fit == fit.max(axis=2, keepdims=True))))
        return found

    def unlabelled(self) -> Objects:
        photo, place = np.nonzero(self._detections.used)
        return Objects(photo, self.facts[photo, place])

    def labelled(self) -> tuple[Objects, Array]:
        """The hypotheses, and each one's label key. A label is as possible as the best candidate of its family."""
        names, library = self._names, self._library
        includes, related = library.label_families
        photo, place, rank = np.nonzero(names.possibility)
        lineages = library.ancestry[names.rows[photo, place, rank]]
        source, depth = np.nonzero(lineages >= 0)
        # Candidates come best first, so the first that brings a label to a detection is its best.
        pair = photo[source] * len(includes) + lineages[source, depth]
        first = np.unique(pair * names.rows.shape[1] + place[source], return_index=True)[1]
        source, pair, family = source[first], pair[first], lineages[source[first], depth[first]]
        at = photo, place = photo[source], place[source]

        found, cells = self.facts[at], (family[:, None], names.rows[at])
        possibility, consistency = (
            one[photo, place, rank[source]] for one in (names.possibility, names.consistency)
        )
        sure = necessity(possibility, names.possibility[at], ~related[cells])
        found["odds"] = quantise(log_odds(possibility), facts.ODDS)
        found["necessity"] = quantise(sure / possibility, FRACTIONS)
        found["consistency"] = quantise(consistency, facts.CONSISTENCIES)
        found["is_label"] = (names.is_label[at] & includes[cells]).any(axis=1)
        group = np.unique(pair, return_inverse=True)[1]
        rivals = np.zeros((group.max(initial=0) + 1, names.rows.shape[1]), np.float32)
        rivals[group, place] = possibility
        better = (rivals[group] - possibility[:, None]).clip(min=0)
        found["cut"] = quantise((2 * self._within[at] * better).max(axis=1), FRACTIONS)
        # A label's best detection is worth keeping even if it is unlikely, since a sketch may ask for just that.
        is_again = (nested(self._detections.boxes)[at] & (better > 0)).any(axis=1)
        worth = possibility / (1 + (better > 0).sum(axis=1)) ** 2 * np.where(is_again, AGAIN, 1)
        worth[found["is_label"]] = np.inf
        order = np.lexsort((-worth, photo))
        rank = np.arange(len(order)) - np.searchsorted(photo, photo)
        kept = np.sort(order[(rank < MOST_HYPOTHESES) | found["is_label"][order]])
        return Objects(photo, found)[kept], library.label_keys[family[kept]]
