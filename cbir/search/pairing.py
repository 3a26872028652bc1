"""Choose one option for each wanted object, at the least total cost, for many photos at once."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..arrays import Array

OPTIONS = 4  # Readings of each object that are kept for each photo.
BEAM = 6  # Pairings that are kept as the objects are taken in turn.

# Two objects' numbers, and a cost for (photos, the first's options, the second's).
Pair = tuple[int, int, Array]


def cheapest_options(photo: Array, cost: Array, photos: int) -> Array:
    """(photos, OPTIONS + 1): the rows of each photo's cheapest readings, then −1, which stands for "missing"."""
    rows, left = np.full((photos, OPTIONS + 1), -1), cost.copy()
    for option in rows.T[:OPTIONS]:  # Several times quicker than sorting them all.
        least = np.full(photos, np.finfo(cost.dtype).max, cost.dtype)
        np.minimum.at(least, photo, left)
        cheapest = np.flatnonzero(left == least.take(photo))
        firsts = cheapest[np.unique(photo.take(cheapest), return_index=True)[1]]
        option[photo.take(firsts)], left[firsts] = firsts, np.inf
    return rows


def of_options(values: Array, rows: Array, missing: float = 0) -> Array:
    """A value for each option, from one for each reading."""
    padded = np.concatenate([values, np.full((1, *values.shape[1:]), missing, values.dtype)])
    picked: Array = padded.take(rows, axis=0)
    return picked


def best_pairing(
    start: Array, costs: Mapping[int, Array], pairs: Sequence[Pair]
) -> tuple[Array, dict[int, Array]]:
    """Each photo's least total cost, and the option taken for each object. `costs` are (photos, options)."""
    photos, total = np.arange(len(start))[:, None], start[:, None]
    turned = [(second, first, cost.swapaxes(1, 2)) for first, second, cost in pairs]
    chosen: dict[int, Array] = {}
    for number, own in costs.items():
        joint = total[:, :, None] + own[:, None]
        for earlier, later, cost in (*pairs, *turned):
            if later == number and earlier in chosen:
                joint = joint + cost[photos, chosen[earlier]]
        flat = joint.reshape(len(photos), -1)
        is_last = len(chosen) + 1 == len(costs)
        best = flat.argmin(axis=1)[:, None] if is_last else np.argsort(flat, axis=1, kind="stable")[:, :BEAM]
        state, option = np.divmod(best, own.shape[1])
        total = flat[photos, best]
        chosen = {earlier: taken[photos, state] for earlier, taken in chosen.items()} | {number: option}
    return total[:, 0], {number: taken[:, 0] for number, taken in chosen.items()}


def barring(clashes: Array) -> Array:
    """A pair's cost, where some of its options can't both be taken."""
    return np.where(clashes, np.float32(np.inf), np.float32(0))
