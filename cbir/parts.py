"""Boxes, and the regions of a photo that a user means by one."""

from collections.abc import Sequence

import numpy as np

from .analysis.result import Analysis
from .arrays import Array
from .errors import BadInput
from .recognition.corrections import marked_regions

Box = tuple[float, float, float, float]


def check_box(box: Box | None) -> None:
    if box and not (0 <= box[0] < box[2] <= 1 and 0 <= box[1] < box[3] <= 1):
        raise ValueError(
            f"the box {list(box)} is not [x0, y0, x1, y1] in fractions of the photo, "
            "with 0 ≤ x0 < x1 ≤ 1 and 0 ≤ y0 < y1 ≤ 1"
        )


def box_mask(box: Sequence[float], shape: tuple[int, ...]) -> Array:
    """The cells of a grid that a box touches."""
    mask = np.zeros(shape, bool)
    x0, y0, x1, y1 = np.multiply(box, [shape[1], shape[0]] * 2)
    mask[int(y0) : int(np.ceil(y1)), int(x0) : int(np.ceil(x1))] = True
    return mask


def chosen_regions(analysis: Analysis, numbers: Sequence[int], box: Box | None) -> Array:
    """Which regions have these numbers, or else lie mostly in the box."""
    area = analysis.regions.area[0]
    if box:
        return marked_regions(analysis.region_map, box_mask(box, analysis.region_map.shape), len(area))
    count = np.count_nonzero(area)
    if wrong := [number for number in numbers if not 0 <= number < count]:
        raise BadInput(f"The photo has no region {wrong[0]}. Its regions are numbered 0 to {count - 1}.")
    return np.isin(np.arange(len(area)), numbers)
