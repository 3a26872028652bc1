"""Turn a photo into a sketch that can be edited."""

import numpy as np

from ..analysis.features import COLOUR
from ..analysis.result import Analysis
from ..arrays import Array
from ..query.colours import colour_code
from ..query.request import Example, SketchObject
from ..recognition.library import Library
from ..recognition.objects import Scene

MOST_BOXES = 6
SMALLEST = 0.03


def trace(analysis: Analysis, labels: Array, library: Library, photo: int | None) -> list[SketchObject]:
    """The largest objects. An unknown one is borrowed from the photo if that is in the collection, or else a colour."""
    scene = Scene(analysis.regions, labels)
    groups, area = np.unique(scene.label_groups[0], return_inverse=True)[1], analysis.regions.area[0]
    sizes, sketch = np.bincount(groups, area), []
    for group in np.argsort(-sizes)[:MOST_BOXES]:
        if sizes[group] < SMALLEST:
            break
        members = np.flatnonzero((groups == group) & (area > 0))
        boxes = analysis.regions.boxes[0, members]
        x0, y0, x1, y1 = (
            round(float(edge), 3) for edge in (*boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0))
        )
        label = library.name(labels["label"][0, members[0]])
        like = Example(photo=photo, regions=members.tolist()) if photo and not label else None
        colour = np.average(analysis.regions.features[0, members, COLOUR], 0, area[members])
        sketch.append(
            SketchObject(label, None if label or like else colour_code(colour), like, (x0, y0, x1, y1))
        )
    return sketch
