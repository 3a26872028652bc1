"""Boxes, and the regions of a photo that a user means by one."""

import zlib
from collections.abc import Sequence

import numpy as np

from ..analysis.features import COLOUR
from ..analysis.result import Analysis
from ..arrays import Array
from ..errors import BadInput
from .corrections import marked_share, mostly

Box = tuple[float, float, float, float]

# A region in a box is background if `in_box` gives it an excess above the first, and some region outside has
# an RGB colour within the second of its own.
BACKGROUND, SAME_COLOUR = 0.1, 0.1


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


def in_box(analysis: Analysis, box: Box) -> tuple[Array, Array]:
    """Two arrays (regions,): each region's share that is in the box, and its excess similarity to the outside.

    The excess is its embedding's best cosine with a region outside the box, less the lowest such among the
    regions inside. A box round an object holds some background too, and this tells the two apart.
    """
    area, embeddings = analysis.regions.area[0], analysis.regions.embeddings[0]
    within = marked_share(analysis.region_map, box_mask(box, analysis.region_map.shape), len(area))
    outside = (area > 0) & ~mostly(within)
    cosines = (embeddings @ embeddings[outside].T).max(axis=1, initial=0)
    return within, cosines - cosines[mostly(within)].min()


def chosen_regions(analysis: Analysis, numbers: Sequence[int], box: Box | None) -> Array:
    """Which regions have these numbers, or else make up the thing in the box."""
    area = analysis.regions.area[0]
    if box:
        within, like_outside = in_box(analysis, box)
        rgb, inside = analysis.regions.features[0, :, COLOUR], mostly(within)
        apart = np.linalg.norm(rgb[:, None] - rgb[(area > 0) & ~inside], axis=2).min(axis=1, initial=1)
        chosen: Array = inside & ~((like_outside > BACKGROUND) & (apart < SAME_COLOUR))
        return chosen
    count = np.count_nonzero(area)
    if wrong := [number for number in numbers if not 0 <= number < count]:
        raise BadInput(f"The photo has no region {wrong[0]}. Its regions are numbered 0 to {count - 1}.")
    return np.isin(np.arange(len(area)), numbers)


def map_checksum(region_map: Array) -> int:
    """By this, region numbers that were picked before a new analysis can be told from today's."""
    return zlib.crc32(region_map.astype(np.uint8).tobytes())
