"""A photo's things: the few best readings of each pattern in it, with what the matcher would charge."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..arrays import Array
from ..recognition.library import Library
from ..search import costs
from ..search.objects import Objects, Scene
from ..search.wanted import POSSIBLE, Degrees, label_degrees, possible_and_certain
from .records import BLOCK, COST_STEP, SALIENCE_STEP, THING, by_photo, placed

READINGS, DEARER = 4, 1.2  # Of one pattern that are kept, and how much more than the best they may cost.
SAME_BOX = 0.03  # A reading whose edges all lie this near a cheaper one's foretells nothing new.


def photo_things(scene: Scene, library: Library, ids: Sequence[int]) -> Iterator[bytes]:
    numbers = np.array(ids)
    photo, keys, presence, objects, degrees = _of_patterns(scene, library)
    kept, records = best_readings(
        THING, scene, numbers, photo[objects.photo], objects, degrees.of(objects), READINGS, DEARER
    )
    row, wholes = objects.photo[kept], np.zeros(len(ids), THING)
    records["key"], records["presence"] = keys[row], presence[row]
    wholes["photo"], wholes["salience"] = numbers % BLOCK, _steps(scene.salience.sum(axis=1), SALIENCE_STEP)
    return by_photo(
        np.concatenate([wholes, records]), np.concatenate([np.arange(len(ids)), photo[row]]), len(ids)
    )


def best_readings(
    kind: np.dtype[np.void],
    scene: Scene,
    ids: Array,
    photo: Array,
    objects: Objects,
    degrees: Degrees,
    most: int,
    dearer: float,
) -> tuple[Array, Array]:
    """Which objects are kept, and their records. `photo` says whose each object is."""
    cost = costs.identity_cost(objects, degrees, 0.5)
    kept = _best(objects.photo, objects.box, cost + costs.faintness_cost(objects.area) / 2, most, dearer)
    members = objects.shares[kept] > 0
    records = placed(kind, scene.regions, ids, photo[kept], members)
    records["cost"] = _steps(cost[kept], COST_STEP)
    records["salience"] = salience_steps(scene, photo[kept], members)
    return kept, records


def salience_steps(scene: Scene, photo: Array, members: Array) -> Array:
    return _steps(np.einsum("ij,ij->i", members, scene.salience.take(photo, axis=0)), SALIENCE_STEP)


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


def _best(row: Array, boxes: Array, cost: Array, most: int, dearer: float) -> Array:
    order = np.lexsort((cost, row))
    order = order[cost[order] <= cost[order][np.searchsorted(row[order], row[order])] + dearer]
    rows, edges, is_new = row[order], boxes[order].T.copy(), np.ones(len(order), bool)
    for gap in range(1, 2 * most):
        is_new[gap:] &= (rows[gap:] != rows[:-gap]) | (
            np.abs(edges[:, gap:] - edges[:, :-gap]) > SAME_BOX
        ).any(axis=0)
    order, rows = order[is_new], rows[is_new]
    best: Array = order[np.arange(len(order)) - np.searchsorted(rows, rows) < most]
    return best


def _steps(values: Array, step: float) -> Array:
    steps: Array = np.minimum(values / step + 0.5, 255)
    return steps
