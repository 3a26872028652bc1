"""A photo's objects as they are offered to users: its detections, and its connected regions of one label."""

from dataclasses import dataclass

import numpy as np

from ..analysis.boxes import overlap
from ..arrays import Array
from .facts import FRACTIONS, Objects, atom_numbers, members, merged, quantise
from .grouping import distinct
from .library import Library
from .objects import RegionGroups
from .parts import Box
from .scene import Scenes

SAME_BOX = 0.7  # The overlap from which a box is drawn around a detection...
VERY_BOX = 0.95  # ...and from which it is that of a match, even one that is not offered.

Outline = list[tuple[float, float]]  # Corners, in fractions of the photo.

SIDE = 2**16 - 1
# The view `objects` reads these rows too, so a change needs a migration.
LISTING = np.dtype(
    [
        ("pattern", "<u2"),  # The id of its most telling label, or 0.
        ("box", "<u2", (4,)),  # In SIDEths.
        ("possibility", "u1"),  # FRACTIONS
        ("necessity", "u1"),
        ("detection", "u1"),  # Its number, from 1, or 0 if it is made of regions...
        ("regions", "<u8"),  # ...which are these bits.
    ]
)


@dataclass(frozen=True)
class Listed:
    label: str | None
    box: list[float]
    detection: int | None
    regions: list[int]
    possibility: float
    necessity: float

    @classmethod
    def all_of(cls, rows: Array, library: Library) -> list[Listed]:
        """From rows of LISTING."""
        boxes, degrees = (
            (rows["box"] / SIDE).round(3),
            (np.c_[rows["possibility"], rows["necessity"]] / 255).round(3),
        )
        columns = rows["pattern"], boxes, rows["detection"], rows["regions"], degrees
        return [
            cls(
                library.name(pattern),
                box,
                number - 1 if number else None,
                atom_numbers(bits),
                *pair,
            )
            for pattern, box, number, bits, pair in zip(*(column.tolist() for column in columns), strict=True)
        ]


def listing(scenes: Scenes, library: Library, groups: RegionGroups) -> Objects:
    """Rows of LISTING for a batch of photos. Each photo's detections come first."""
    return merged(_detected(scenes, library), _grouped(scenes, groups))[0]


def _detected(scenes: Scenes, library: Library) -> Objects:
    names = scenes.names
    photo, number = np.nonzero(names.is_shown)
    best = names.narrowest(library)[photo, number]
    rows, at = np.zeros(len(photo), LISTING), (photo, number, best.clip(min=0))
    rows["pattern"] = np.append(library.ids, 0)[names.rows[at]] * (best >= 0)
    rows["box"], rows["detection"] = (scenes.detections.boxes[photo, number] * SIDE).round(), number + 1
    rows["possibility"], rows["necessity"] = (
        quantise(one[at], FRACTIONS) for one in (names.possibility, names.necessity)
    )
    return Objects(photo, rows)


def _grouped(scenes: Scenes, groups: RegionGroups) -> Objects:
    """A group has the degrees of its largest region."""
    regions, labels = scenes.regions, scenes.object_labels
    photo, first = distinct(groups.label_groups)
    rows = np.zeros(len(photo), LISTING)
    rows["regions"], rows["pattern"] = groups.label_groups[photo, first], labels["label"][photo, first]
    inside, boxes = members(rows["regions"], regions.area.shape[1]), regions.boxes[photo] * SIDE
    rows["box"][:, :2] = boxes[..., :2].min(axis=1, where=inside[..., None], initial=SIDE).round()
    rows["box"][:, 2:] = boxes[..., 2:].max(axis=1, where=inside[..., None], initial=0).round()
    largest = photo, (regions.area[photo] * inside).argmax(axis=1)
    is_own = labels["pattern"][largest] == rows["pattern"][:, None]
    for degree in "possibility", "necessity":
        rows[degree] = quantise((labels[degree][largest] * is_own).max(axis=1).astype(np.float32), FRACTIONS)
    return Objects(photo, rows)


def listed_objects(scenes: Scenes, library: Library, with_unknown: bool = False) -> list[Listed]:
    """For a batch of one. Regions that have no label are left out, unless they are asked for."""
    rows = listing(scenes, library, RegionGroups(scenes.regions, scenes.object_labels)).facts
    return [
        one for one in Listed.all_of(rows, library) if one.label or one.detection is not None or with_unknown
    ]


def mask_of(detection: int | None, regions: list[int], region_map: Array, detected: Array) -> Array:
    """Of a detection, or else of some regions. `detected` has the masks of the photo's detections."""
    if detection is not None:
        return np.asarray(detected[detection])
    return np.asarray(np.bincount(regions, minlength=256).astype(bool)[region_map])


def outline(mask: Array) -> Outline:
    """Around its largest part."""
    from skimage.measure import find_contours

    corners = (max(find_contours(np.pad(mask, 1)), key=len)[1:, ::-1] - 0.5) / mask.shape[::-1]
    smooth = (corners + np.roll(corners, 1, axis=0)) / 2
    return [(x, y) for x, y in smooth[:: len(smooth) // 60 + 1].round(3).tolist()]


def detection_in(scenes: Scenes, box: Box | None) -> int | None:
    """The detection that a box is drawn around, if any."""
    if box is None:
        return None
    fit = overlap(np.array([box]), scenes.detections.boxes[0])[0]
    fit *= scenes.names.is_shown[0] | (fit > VERY_BOX) & (scenes.names.rows[0, :, 0] >= 0)
    return int(fit.argmax()) if fit.max() >= SAME_BOX else None
