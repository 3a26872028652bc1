"""A photo's things: the few best readings of each pattern in it, with what the matcher would charge."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..arrays import Array
from ..recognition.library import Library
from ..search import costs
from ..search.objects import Objects, Scene
from ..search.wanted import POSSIBLE, Degrees, label_degrees, possible_and_certain
from .records import BLOCK, COST_STEP, SALIENCE_STEP, THING, by_photo, placed, steps

READINGS, DEARER = 4, 1.2  # Of one pattern that are kept, and how much more than the best they may cost.
SAME_BOX = 0.03  # A reading whose edges all lie this near a cheaper one's foretells nothing new.


def photo_things(scene: Scene, library: Library, ids: Sequence[int]) -> Iterator[bytes]:
    numbers = np.array(ids)
    photo, keys, presence, objects, degrees = _of_patterns(scene, library)
    cost = costs.identity_cost(objects, degrees.of(objects), 0.5)
    kept = _best(objects.photo, objects.box, cost + costs.faintness_cost(objects.area) / 2)
    records = costed(THING, scene, numbers, photo[objects.photo[kept]], objects.bits[kept], cost[kept])
    row, wholes = objects.photo[kept], np.zeros(len(ids), THING)
    records["key"], records["presence"] = keys[row], presence[row]
    wholes["photo"], wholes["salience"] = numbers % BLOCK, steps(scene.salience.sum(axis=1), SALIENCE_STEP)
    return by_photo(
        np.concatenate([wholes, records]), np.concatenate([np.arange(len(ids)), photo[row]]), len(ids)
    )


def costed(
    kind: np.dtype[np.void], scene: Scene, ids: Array, photo: Array, bits: Array, cost: Array
) -> Array:
    """A record for each object, with its place, cost and salience. `photo` says whose each is."""
    members = scene.members(bits)
    records = placed(kind, scene.regions, ids, photo, members)
    records["cost"] = steps(cost, COST_STEP)
    records["salience"] = steps(
        np.einsum("ij,ij->i", members, scene.salience.take(photo, axis=0)), SALIENCE_STEP
    )
    return records


def _of_patterns(scene: Scene, library: Library) -> tuple[Array, Array, Array, Objects, Degrees]:
    """A row for each photo and each pattern whose family is possible in it."""
    rows = np.full(library.last_id + 1, len(library.patterns))
    rows[library.ids] = np.arange(len(library.patterns))
    includes, kin = np.pad(library.includes, (0, 1)), np.pad(library.kin, (0, 1))
    candidates, labels = rows[scene.labels["pattern"]], rows[scene.labels["label"]]
    seen = np.zeros((len(scene), len(includes)), np.float32)
    is_possible = scene.possibility >= POSSIBLE
    seen[np.nonzero(is_possible)[0], candidates[is_possible]] = 1
    seen[np.arange(len(scene))[:, None], labels] = 1
    photo, pattern = np.nonzero(seen @ includes.T.astype(np.float32))
    cells = pattern[:, None, None] * len(includes) + candidates[photo]
    degrees = label_degrees(
        scene.labels[photo], scene.possibility[photo], includes.take(cells), kin.take(cells)
    )
    likely = includes[pattern[:, None], labels[photo]]
    presence = 127 * costs.presence(degrees, likely, scene.area[photo], 0.5).max(axis=1) + 128 * likely.any(
        axis=1
    )
    objects = scene.objects(likely, *possible_and_certain(degrees, likely), photo)
    return photo, library.ids[pattern], presence + 0.5, objects, degrees


def _best(row: Array, boxes: Array, cost: Array) -> Array:
    order = np.lexsort((cost, row))
    order = order[cost[order] <= cost[order][np.searchsorted(row[order], row[order])] + DEARER]
    rows, edges, is_new = row[order], boxes[order].T.copy(), np.ones(len(order), bool)
    for gap in range(1, 2 * READINGS):
        is_new[gap:] &= (rows[gap:] != rows[:-gap]) | (
            np.abs(edges[:, gap:] - edges[:, :-gap]) > SAME_BOX
        ).any(axis=0)
    order, rows = order[is_new], rows[is_new]
    best: Array = order[np.arange(len(order)) - np.searchsorted(rows, rows) < READINGS]
    return best
