"""The objects of one photo as they are offered to users: its detections, and its connected regions of one label."""

from dataclasses import dataclass

import numpy as np

from ..analysis.boxes import areas, overlap
from .library import Library
from .objects import RegionGroups
from .parts import Box
from .scene import Scenes
from .things import Things

SAME_BOX = 0.7  # The overlap from which a box is drawn around a detection...
VERY_BOX = 0.95  # ...and from which it is that of a match, even one that is not offered.


@dataclass(frozen=True)
class Listed:
    label: str | None
    box: list[float]
    detection: int | None
    regions: list[int]
    worth: float  # How likely a person is to recall it: its area, and for a detection, times its salience.


def listed_objects(scenes: Scenes, library: Library, with_unknown: bool = False) -> list[Listed]:
    """For a batch of one. Regions that have no label are left out, unless they are asked for."""
    names, boxes = scenes.names, scenes.detections.boxes[0]
    best, salience = (
        names.narrowest(library)[0],
        Things(scenes.detections, names, scenes.regions, library).salience[0],
    )
    listed = [
        Listed(
            library.patterns[names.rows[0, number, best[number]]].name if best[number] >= 0 else None,
            boxes[number].astype(float).round(3).tolist(),
            number,
            [],
            float(salience[number] * areas(boxes[number])),
        )
        for number in np.flatnonzero(names.is_shown[0]).tolist()
    ]
    labels, area = scenes.object_labels, scenes.regions.area[0]
    groups = RegionGroups(scenes.regions, labels).label_groups[0]
    for group in np.unique(groups[area > 0]):
        members = np.flatnonzero(groups == group)
        label, corners = library.name(labels["label"][0, members[0]]), scenes.regions.boxes[0, members]
        if label or with_unknown:
            box = np.append(corners[:, :2].min(axis=0), corners[:, 2:].max(axis=0)).astype(float).round(3)
            listed.append(Listed(label, box.tolist(), None, members.tolist(), float(area[members].sum())))
    return listed


def detection_in(scenes: Scenes, box: Box | None) -> int | None:
    """The detection that a box is drawn around, if any."""
    if box is None:
        return None
    fit = overlap(np.array([box]), scenes.detections.boxes[0])[0]
    fit *= scenes.names.is_shown[0] | (fit > VERY_BOX) & (scenes.names.rows[0, :, 0] >= 0)
    return int(fit.argmax()) if fit.max() >= SAME_BOX else None
