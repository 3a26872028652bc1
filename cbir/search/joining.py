"""Join regions two groups at a time by Ward's criterion, for many photos at once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .colours import OPPONENT

COLOURS_APART, COLOURS_EVENNESS = 20.0, 1.5  # Fitted to colour sketches of training photos.


class Join(NamedTuple):
    """In some photos, the group `other` joins the group `one`. A group goes by the number of its first region."""

    photos: Array
    one: Array
    other: Array
    touch: Array


def joins(area: Array, gram: Array, touching: Array, apart: float, evenness: float = 1) -> Iterator[Join]:
    """A step for each place but one. After step n, no photo has more than `places - n` groups.

    `gram` holds the inner products of the regions' traits. To join groups that don't touch costs `apart` times
    as much. An `evenness` over 1 lets small groups join sooner, however unlike they are.
    """
    (count, places), lengths = area.shape, np.einsum("pii->pi", gram)
    gaps, touching = lengths[:, :, None] + lengths[:, None] - 2 * gram, touching.copy()
    area, groups, own = area.copy(), np.count_nonzero(area, axis=1), np.eye(places, dtype=bool)

    def ward(gaps: Array, one: Array, other: Array, touch: Array, is_own: Array) -> Array:
        weights = one * other / (one + other + 1e-9)
        costs = gaps * weights**evenness * np.where(touch, np.float32(1), np.float32(apart))
        return np.where((weights > 0) & ~is_own, costs, np.float32(np.inf))

    costs = ward(gaps, area[:, :, None], area[:, None], touching, own)
    for most in range(places, 1, -1):
        photos = np.flatnonzero(groups >= most)
        one, other = np.sort(np.divmod(costs.reshape(count, -1).argmin(axis=1)[photos], places), axis=0)
        yield Join(photos, one, other, touching[photos, one, other])
        kept, gone = (photos, one), (photos, other)
        area[kept] += area[gone]
        share, area[gone] = (area[gone] / area[kept])[:, None], 0
        gap = (1 - share) * (gaps[kept] - share * gaps[photos, one, other, None]) + share * gaps[gone]
        touch = touching[kept] | touching[gone]
        cost = ward(gap, area[kept][:, None], area[photos], touch, own[one])
        for table, row in (gaps, gap), (touching, touch), (costs, cost):
            table[kept] = table[photos, :, one] = row
        costs[gone] = costs[photos, :, other] = np.inf


def colour_tree(area: Array, rgb: Array, touching: Array) -> tuple[Array, Array]:
    """(photos, steps): the group that each step of joining by colour makes, as bits; and how scattered it is."""
    count, places = area.shape
    bits = np.tile(np.uint64(1) << np.arange(places, dtype=np.uint64), (count, 1))
    made, scattered = np.zeros((count, places - 1), np.uint64), np.zeros((count, places - 1), np.float32)
    shade, whole, largest = rgb @ OPPONENT, area.copy(), area.copy()  # The last is of a connected part.
    steps = joins(area, shade @ shade.swapaxes(1, 2), touching, COLOURS_APART, COLOURS_EVENNESS)
    for step, (photos, one, other, touch) in enumerate(steps):
        kept, gone = (photos, one), (photos, other)
        bits[kept] |= bits[gone]
        whole[kept] += whole[gone]
        largest[kept] = np.where(
            touch, largest[kept] + largest[gone], np.maximum(largest[kept], largest[gone])
        )
        made[photos, step], scattered[photos, step] = bits[kept], 1 - largest[kept] / whole[kept]
    return made, scattered
