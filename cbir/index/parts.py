"""A photo's parts: a few groups of like regions that stand for them all, each as the signs of its appearance."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from ..analysis.features import COLOUR
from ..analysis.recipe import Recipe
from ..analysis.regions import Regions
from ..arrays import Array
from ..search.colours import OPPONENT
from ..search.joining import joins
from .records import by_photo, part_type, placed

# These gave the best recall of objects and colours for the memory.
LEVELS = (2, 4)  # Groups, for every 20 regions that a photo may have.
COLOUR_WEIGHT = 3.0  # Beside a unit appearance vector.
APART = 3.0  # How much dearer it is to join regions that don't touch.


def evened(appearance: Array) -> Array:
    """The vectors as their signs are taken. Most of a histogram's bins are empty, so those are turned first."""
    width = appearance.shape[-1]
    return appearance @ _turn(width) if width == Recipe(encoder="none").width else appearance


@cache
def _turn(width: int) -> Array:
    """Stored signs depend on it. NumPy never changes the numbers that this generator gives."""
    axes, triangle = np.linalg.qr(np.random.RandomState(0).normal(size=(width, width)))
    return np.asarray(axes * np.sign(triangle.diagonal()), np.float32)


def sign_codes(appearance: Array) -> Array:
    """A bit for each component: is it above the vector's median? Like vectors share most bits."""
    return np.packbits(appearance > np.median(appearance, axis=-1, keepdims=True), axis=-1).view("<u8")


def photo_parts(regions: Regions, ids: Sequence[int]) -> Iterator[bytes]:
    members = _groups(regions)
    photo, _ = used = np.nonzero(members.any(axis=2))
    records = placed(part_type(regions.codes.shape[2]), regions, np.array(ids), photo, members[used])
    records["signs"] = sign_codes(evened(((members * regions.area[:, None]) @ regions.appearance)[used]))
    return by_photo(records, photo, len(regions))


def _groups(regions: Regions) -> Array:
    """(photos, groups, regions). Ward's criterion joins like regions, and the groups at a few levels are kept."""
    area, colour = regions.area, regions.features[..., COLOUR] @ OPPONENT * COLOUR_WEIGHT
    gram = regions.appearance @ regions.appearance.swapaxes(1, 2) + colour @ colour.swapaxes(1, 2)
    capacity, is_new = area.shape[1], area > 0
    members, kept = np.eye(capacity, dtype=bool) & is_new[:, None], []
    levels = [round(level * (capacity / 20)) for level in LEVELS]
    steps = joins(area, gram, regions.contact > 0, APART)
    for left, (photos, one, other, _) in zip(range(capacity - 1, min(levels) - 1, -1), steps, strict=False):
        members[photos, one] |= members[photos, other]
        members[photos, other], is_new[photos, one] = False, True
        if left in levels:
            kept.append(members & is_new[..., None])
            is_new = np.zeros_like(is_new)
    return np.concatenate(kept, axis=1)
