"""Learn detectors from photos whose objects have boxes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from ..analysis.boxes import areas, intersections, overlap
from ..analysis.detections import Detections
from ..arrays import Array
from .few_detections import fitted_detector
from .fitting import POSITIVE_WEIGHT
from .library import Library
from .names import folded

FITS = 0.5  # The overlap from which a detection is of a box, as Pascal VOC has it.
CLEAR = 0.3  # A detection that has less than this of its area in a kind's boxes is not of that kind.
FOUND = 0.3  # A kind gets a detector if this share of its boxes are detected. If not, regions suit it better.
# A set has more mistakes than a few marks have, so the numbers are held nearer to where they were.
STIFFNESS = 1.0


@dataclass(frozen=True)
class Boxed:
    detections: Detections  # A batch of one.
    boxes: list[tuple[str, Array]]


def learn_detectors(
    before: Library, library: Library, photos: Sequence[Boxed], names: Sequence[str]
) -> Library:
    """`library` has patterns of regions for these names. Detectors start from those that they had `before`."""
    every = Detections.join([photo.detections for photo in photos])
    patterns = dict(library.by_id)
    for name in names:
        old, (is_example, is_other, count) = before.current(name), _sides(photos, every, name)
        is_scenery = old and old.is_regional and not old.detector and old.origin == "starter"
        if is_example.sum() >= max(FOUND * count, 1) and not is_scenery:
            known, weights = (
                old.detector if old else None,
                np.append(np.full(is_example.sum(), POSITIVE_WEIGHT), every.objectness[is_other]),
            )
            detector = fitted_detector(
                known, every.embeddings[is_example], every.embeddings[is_other], weights, STIFFNESS
            )
            pattern = library.pattern(name)
            patterns[pattern.id] = replace(
                pattern, detector=replace(detector, alone=known.alone if known else True)
            )
    return replace(library, patterns=tuple(patterns.values()))


def _sides(photos: Sequence[Boxed], every: Detections, name: str) -> tuple[Array, Array, int]:
    """(photos, detections): the best for each box of a kind, and those that are clear of all. And how many boxes."""
    is_example, is_other, count = np.zeros_like(every.used), every.used.copy(), 0
    for row, photo in enumerate(photos):
        # A box that is the whole frame doesn't say where the thing is.
        if boxes := [box for kind, box in photo.boxes if folded(kind) == folded(name) and areas(box) < 1]:
            drawn, found = np.array(boxes), every.boxes[row]
            fit = overlap(drawn, found) * every.used[row]
            is_example[row, fit.argmax(axis=1)[fit.max(axis=1) >= FITS]] = True
            is_other[row] &= (intersections(drawn, found) < CLEAR * areas(found)).all(axis=0) & (
                fit < CLEAR
            ).all(axis=0)
            count += len(boxes)
    return is_example, is_other & ~is_example, count
