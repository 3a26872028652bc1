"""Turn a photo into a sketch that can be edited."""

import numpy as np

from ..analysis.boxes import areas
from ..analysis.features import COLOUR
from ..query.colours import colour_code
from ..query.request import Example, SketchObject
from ..recognition.library import Library
from ..recognition.listing import Listed, listed_objects
from ..recognition.scene import Scenes
from ..recognition.things import Things

MOST_BOXES = 6
SMALLEST, SMALLEST_THING = 0.03, 0.001  # In the worth of some regions, and of a detection.


def trace(scenes: Scenes, library: Library, photo: int | None) -> list[SketchObject]:
    """The main objects. Unknown regions are drawn only where no thing is: borrowed from the photo, or as a colour."""
    salience = Things(scenes.detections, scenes.names, scenes.regions, library).salience[0]

    def worth(one: Listed) -> float:
        """How likely a person is to recall it: its area, and for a detection, times its salience."""
        if one.detection is None:
            return float(scenes.regions.area[0, one.regions].sum())
        return float(salience[one.detection] * areas(np.array(one.box)))

    listed = listed_objects(scenes, library, with_unknown=True)
    things = [one for one in listed if one.detection is not None and worth(one) >= SMALLEST_THING]
    others = [one for one in listed if one.regions and worth(one) >= SMALLEST and (one.label or not things)]
    main = sorted(things + others, key=worth, reverse=True)[:MOST_BOXES]
    return [_drawn(one, scenes, photo) for one in main]


def _drawn(one: Listed, scenes: Scenes, photo: int | None) -> SketchObject:
    x0, y0, x1, y1 = one.box
    if one.label:
        return SketchObject(one.label, box=(x0, y0, x1, y1))
    if photo:
        return SketchObject(like=Example(photo=photo, regions=one.regions), box=(x0, y0, x1, y1))
    colour = np.average(
        scenes.regions.features[0, one.regions, COLOUR], 0, scenes.regions.area[0, one.regions]
    )
    return SketchObject(colour=colour_code(colour), box=(x0, y0, x1, y1))
