"""How well a library finds the objects of a set that has boxes."""

from collections import Counter
from collections.abc import Sequence

import msgspec
import numpy as np

from .analysis.boxes import areas, overlap
from .analysis.detections import Detections
from .analysis.regions import Regions
from .cataloguing import object_table
from .models import siglip
from .recognition.box_learning import FITS, Boxed
from .recognition.facts import boxes
from .recognition.library import Library
from .recognition.scene import recognise

AT_ONCE = 64
VISIBLE = 0.01  # Of the photo. A smaller object counts neither way.


class BoxScores(msgspec.Struct, frozen=True):
    """Of one class, in per cent."""

    objects: int
    average_precision: float  # Of ranking the photos by whether they show it.
    found: float  # The share of its objects that have a box with that label.
    precision: float  # The share of the photos with that label that show it.


def box_scores(regions: Regions, photos: Sequence[Boxed], library: Library) -> dict[str, BoxScores]:
    from sklearn.metrics import average_precision_score

    names = sorted({name for photo in photos for name, _ in photo.boxes})
    keys = {name: library.key(library.label(name)) if library.members(name) else 0 for name in names}
    odds, shown, labelled = np.zeros((3, len(names), len(photos)))
    counts, found = Counter[str](), Counter[str]()
    for start in range(0, len(photos) if names else 0, AT_ONCE):
        batch = photos[start : start + AT_ONCE]
        unread, detections = (
            np.zeros((len(batch), siglip.WIDTH), np.float32),
            Detections.join([one.detections for one in batch]),
        )
        table = object_table(
            range(len(batch)),
            recognise(regions[start : start + AT_ONCE], detections, unread, library),
            library,
        )
        for column, name in enumerate(names):
            objects = table.labelled[np.flatnonzero(table.keys == keys[name])]
            np.maximum.at(odds[column], start + objects.photo, objects.facts["odds"])
            labelled[column, start + objects.photo[objects.facts["is_label"]]] = 1
        for row, photo in enumerate(batch):
            is_label = (table.labelled.photo == row) & table.labelled.facts["is_label"]
            for name, box in photo.boxes:
                is_visible, at = areas(box) >= VISIBLE, (names.index(name), start + row)
                shown[at] = 1 if is_visible else shown[at] or -1
                fit = overlap(box[None], boxes(table.labelled.facts[is_label & (table.keys == keys[name])]))
                counts[name] += bool(is_visible)
                found[name] += bool(is_visible and fit.max(initial=0) >= FITS)
    return {
        name: BoxScores(
            int(counts[name]),
            float(100 * average_precision_score(truth[truth >= 0], scores[truth >= 0])),
            float(100 * found[name] / counts[name]),
            float(100 * (truth[bears > 0] != 0).sum() / max(bears.sum(), 1)),
        )
        for name, truth, scores, bears in zip(names, shown, odds, labelled, strict=True)
        if counts[name]
    }
