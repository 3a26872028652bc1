"""Recognise and refine: from stored features to candidates and labels. No file is needed."""

from functools import cache

import numpy as np

from ..analysis.regions import Regions
from ..arrays import Array
from .candidates import KEPT, best_candidates
from .library import Library
from .refinement import refine
from .typicality import UNKNOWN_BELOW, known_odds

FAINTEST = 0.02  # A pattern less possible than this is no candidate.
SPECIFIC = 0.7  # A kind this possible takes the label from its parent, which is then true as well.


@cache
def labels_type(capacity: int) -> np.dtype[np.void]:
    """One photo's record. Patterns are given by id, and 0 is none, or unknown."""
    return np.dtype(
        [
            ("pattern", "<u2", (capacity, KEPT)),
            ("possibility", "<f2", (capacity, KEPT)),
            ("necessity", "<f2", (capacity, KEPT)),
            ("consistency", "<f2", (capacity, KEPT)),  # From −1 to 1: how the rest of the photo bears on it.
            ("before", "<u2", (capacity,)),  # The label before spatial refinement.
            ("label", "<u2", (capacity,)),
            ("corrected", "?", (capacity,)),
        ]
    )


def label(regions: Regions, library: Library) -> Array:
    """A `labels_type` record for each photo."""
    photos, capacity = regions.area.shape
    labels = np.zeros(photos, labels_type(capacity))
    if not len(library.regional):
        return labels
    rows, possibility, necessity = candidates(regions, library)
    known = known_odds(regions, rows, possibility, library)
    choice, labels["consistency"] = refine(regions, rows, possibility, known, library)

    ids = library.ids[rows] * (possibility > 0)
    labels["pattern"], labels["possibility"], labels["necessity"] = ids, possibility, necessity
    labels["before"] = ids[..., 0] * (known >= 0)
    choice = _narrowed(choice, rows, possibility, library)
    labels["label"] = np.take_along_axis(np.pad(ids, ((0, 0), (0, 0), (0, 1))), choice[..., None], 2)[..., 0]
    return labels


def candidates(regions: Regions, library: Library) -> tuple[Array, Array, Array]:
    """Their rows in the library, possibilities and necessities, each (photos, regions, KEPT). Unused places have 0."""
    faintest = UNKNOWN_BELOW["svm"] if library.method.recogniser == "svm" else FAINTEST
    near, among = library.prototypes.possibility(*regions.flat), library.regional
    rows, possibility, necessity = (
        x.reshape(*regions.area.shape, KEPT) for x in best_candidates(near, library.kin[among][:, among])
    )
    held = (possibility >= faintest) & (regions.area > 0)[..., None]
    return among[rows * held], possibility * held, necessity * held


def _narrowed(choice: Array, rows: Array, possibility: Array, library: Library) -> Array:
    """The choices, each moved to a candidate that descends from it and is at least SPECIFIC, if there is one."""
    chosen = np.take_along_axis(rows, choice[..., None] % KEPT, 2)
    narrower = library.includes[chosen, rows] & (rows != chosen) & (possibility >= SPECIFIC)
    return np.where((choice < KEPT) & narrower.any(axis=2), narrower.argmax(axis=2), choice)


def beside_detections(labels: Array, has_detections: Array, library: Library) -> Array:
    """The labels that regions make objects of. Things are left to the detector, but still count as rivals."""
    shown, is_open = labels.copy(), has_detections[:, None] & ~labels["corrected"]
    shown["label"] *= ~(library.left_to_detector[labels["label"]] & is_open)
    shown["pattern"] *= ~(library.left_to_detector[labels["pattern"]] & is_open[..., None])
    return shown
