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
    numbers, salience = np.array(ids), costs.salience(scene)
    photo, keys, presence, objects, degrees = _of_patterns(scene, library)
    cost = costs.identity_cost(objects, degrees.of(objects), 0.5)
    kept = _best(objects.photo, objects.box, cost + costs.faintness_cost(objects.area) / 2)
    row, shares = objects.photo[kept], objects.shares[kept]
    records = placed(THING, scene.regions, numbers, photo[row], shares > 0)
    records["key"], records["presence"], records["cost"] = (
        keys[row],
        presence[row],
        _steps(cost[kept], COST_STEP),
    )
    records["salience"] = _steps(((shares > 0) * salience[photo[row]]).sum(axis=1), SALIENCE_STEP)
    wholes = np.zeros(len(ids), THING)
    wholes["photo"], wholes["salience"] = numbers % BLOCK, _steps(salience.sum(axis=1), SALIENCE_STEP)
    return by_photo(
        np.concatenate([wholes, records]), np.concatenate([np.arange(len(ids)), photo[row]]), len(ids)
    )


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


def _steps(values: Array, step: float) -> Array:
    steps: Array = np.minimum(values / step + 0.5, 255)
    return steps
