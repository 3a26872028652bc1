"""A photo's parts: a few groups of like regions that stand for them all, each as the signs of its appearance."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..analysis.features import COLOUR
from ..analysis.regions import Regions
from ..arrays import Array
from ..search.colours import OPPONENT
from .records import by_photo, part_type, placed

# These gave the best recall of objects and colours for the memory.
LEVELS = (2, 4)  # Groups, for every 20 regions that a photo may have.
COLOUR_WEIGHT = 3.0  # Beside a unit appearance vector.
APART = 3.0  # How much dearer it is to join regions that don't touch.


def sign_codes(appearance: Array) -> Array:
    """A bit for each component: is it above the vector's median? Like vectors share most bits."""
    return np.packbits(appearance > np.median(appearance, axis=-1, keepdims=True), axis=-1).view("<u8")


def photo_parts(regions: Regions, ids: Sequence[int]) -> Iterator[bytes]:
    members = _groups(regions)
    photo, _ = used = np.nonzero(members.any(axis=2))
    records = placed(part_type(regions.codes.shape[2]), regions, np.array(ids), photo, members[used])
    records["signs"] = sign_codes(((members * regions.area[:, None]) @ regions.appearance)[used])
    return by_photo(records, photo, len(regions))


def _groups(regions: Regions) -> Array:
    """(photos, groups, regions). Ward's criterion joins like regions, and the groups at a few levels are kept."""
    photos, (count, capacity) = np.arange(len(regions)), regions.area.shape
    weight, gram = regions.area.copy(), regions.appearance @ regions.appearance.swapaxes(1, 2)
    colour = regions.features[..., COLOUR] @ OPPONENT * COLOUR_WEIGHT
    gram += colour @ colour.swapaxes(1, 2)
    members, touching = np.eye(capacity, dtype=bool) & (weight > 0)[:, None], regions.contact > 0
    levels = [round(level * (capacity / 20)) for level in LEVELS]
    kept, is_new = [], weight > 0
    for left in range(capacity, min(levels) - 1, -1):
        if left in levels:
            kept.append(members & is_new[..., None])
            is_new = np.zeros_like(is_new)
        lengths, inverse = np.einsum("pii->pi", gram), 1 / np.maximum(weight, 1e-9)
        ward = (lengths[:, :, None] + lengths[:, None] - 2 * gram) / (inverse[:, :, None] + inverse[:, None])
        ward *= np.where(touching, np.float32(1), np.float32(APART))
        alive = weight > 0
        ward[~np.triu(alive[:, :, None] & alive[:, None], 1)] = np.inf
        going = photos[alive.sum(axis=1) >= max(left, 2)]
        one, other = np.divmod(ward.reshape(count, -1).argmin(axis=1)[going], capacity)
        share = (weight[going, one] / (weight[going, one] + weight[going, other]))[:, None]
        for table in gram, gram.swapaxes(1, 2):
            table[going, one] = share * table[going, one] + (1 - share) * table[going, other]
        for table in touching, touching.swapaxes(1, 2), members, weight:
            table[going, one] += table[going, other]
        members[going, other], weight[going, other], is_new[going, one] = False, 0, True
    return np.concatenate(kept, axis=1)
