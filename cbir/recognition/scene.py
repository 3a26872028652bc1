"""All that is recognised in a batch of photos: their regions' labels and their detections' names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..analysis.detections import Detections
from ..analysis.regions import Regions
from ..analysis.result import Analysis
from ..arrays import Array
from ..models import siglip
from .corrections import Mark, correct, correct_names
from .labelling import beside_detections, label
from .library import Library
from .naming import Names, name

Marked = tuple[int, Array, list[Mark]]  # A photo's place in the batch, its region map, and its marks.


@dataclass(frozen=True)
class Scenes:
    regions: Regions
    labels: Array  # Of `labels_type`.
    object_labels: Array  # Those of them that make objects.
    detections: Detections
    names: Names

    def borne(self, library: Library) -> list[list[int]]:
        """The ids of the patterns that each photo's objects are labelled with."""
        things = np.append(library.ids, 0)[self.names.rows] * self.names.is_label
        every = np.hstack([self.object_labels["label"], things.reshape(len(things), -1)])
        return [np.unique(row[row > 0]).tolist() for row in every]


def recognise(
    regions: Regions,
    detections: Detections,
    image_embeddings: Array,
    library: Library,
    marked: Iterable[Marked] = (),
    labels: Array | None = None,
) -> Scenes:
    """Users' marks overrule the patterns. `labels` are the regions' own, marks included, where those are known."""
    marked = list(marked)
    if labels is None:
        labels = label(regions, library)
        for photo, region_map, marks in marked:
            correct(labels[photo:], region_map, marks, library, detections.used[photo, 0])
    object_labels = beside_detections(labels, detections.used[:, 0], library)
    names = name(detections, image_embeddings, regions, object_labels, library)
    for photo, region_map, marks in marked:
        outlines = detections.masks(photo, region_map.shape)
        correct_names(names, photo, detections.boxes[photo], outlines, marks, library)
    return Scenes(regions, labels, object_labels, detections, names)


def scenes_of(analyses: Sequence[Analysis], library: Library, marked: Iterable[Marked] = ()) -> Scenes:
    """For pictures that have no image embeddings."""
    regions, detections = (
        Regions.join([one.regions for one in analyses]),
        [one.detections for one in analyses],
    )
    unread = np.zeros((len(analyses), siglip.WIDTH), np.float32)
    return recognise(regions, Detections.join(detections), unread, library, marked)
