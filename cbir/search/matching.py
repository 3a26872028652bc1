"""Pair a sketch's objects with each photo's, one to one.

Every term is a cost, the negative logarithm of a degree, so that terms add. The weights were fitted
to sketches of held-out Stanford and MSRC training photos, at two levels of blur and with boxes left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from .objects import Scene

OPTIONS = 4  # Readings of each object that are kept for each photo.
BEAM = 6
MISSING = 9.0
POSSIBLE = 0.1
CERTAIN = 0.3
EVIDENCE, CUT, SCATTERED, LEFT_OUT = 1.4, 1.8, 4.0, 3.2
CENTRE_SPREAD, SIZE_SPREAD, TAIL = 0.1, 0.22, 6.0
TEMPERATURE = 5.0


@dataclass(frozen=True)
class Wanted:
    family: Sequence[int]
    box: Array


def sketch_scores(scene: Scene, sketch: Sequence[Wanted]) -> Array:
    """(photos,), in [0, 1]."""
    photos = np.arange(len(scene))[:, None]
    salience = _salience(scene) * LEFT_OUT * _coverage(sketch) ** 2
    total, used = salience.sum(axis=1, keepdims=True), np.zeros((len(scene), 1), np.uint64)
    for wanted in sketch:
        cost, bits = _options(scene, wanted, salience)
        joint = np.where(used[:, :, None] & bits[:, None], np.inf, total[:, :, None] + cost[:, None])
        state, option = np.divmod(np.argsort(joint.reshape(len(scene), -1), axis=1)[:, :BEAM], OPTIONS + 1)
        total, used = joint[photos, state, option], used[photos, state] | bits[photos, option]
    scores: Array = np.exp(-total[:, 0].clip(min=0) / len(sketch) / TEMPERATURE) * (used[:, 0] > 0)
    return scores


def _options(scene: Scene, wanted: Wanted, salience: Array) -> tuple[Array, Array]:
    """(photos, OPTIONS + 1): the cost and the regions of the best readings. The last is "missing"."""
    labels = scene.labels
    member = np.isin(labels["pattern"], wanted.family)
    possibility, necessity = (
        (labels[n] * member).max(axis=2).astype(np.float32) for n in ("possibility", "necessity")
    )
    likely = np.isin(labels["label"], wanted.family)
    objects = scene.objects(likely, likely | (possibility >= POSSIBLE), likely & (necessity > CERTAIN))
    cost = -EVIDENCE * np.log(objects.mean(possibility + necessity) / 2) + _place(objects.box, wanted.box)
    cost = MISSING * np.tanh((cost + CUT * objects.cut + SCATTERED * objects.scattered) / MISSING)
    cost -= ((objects.shares > 0) * salience[objects.photo]).sum(axis=1)

    order = np.lexsort((cost, objects.photo))
    photo = objects.photo[order]
    rank = np.arange(len(order)) - np.searchsorted(photo, photo)
    kept = rank < OPTIONS
    costs, bits = np.full((len(scene), OPTIONS + 1), MISSING), np.zeros((len(scene), OPTIONS + 1), np.uint64)
    costs[photo[kept], rank[kept]], bits[photo[kept], rank[kept]] = (
        cost[order[kept]],
        objects.bits[order[kept]],
    )
    return costs, bits


def _place(boxes: Array, wanted: Array) -> Array:
    moved = (boxes[:, :2] + boxes[:, 2:] - wanted[:2] - wanted[2:]) / 2 / CENTRE_SPREAD
    scaled = np.log((boxes[:, 2:] - boxes[:, :2] + 0.05) / (wanted[2:] - wanted[:2] + 0.05)) / SIZE_SPREAD
    cost: Array = TAIL / 2 * np.log1p((moved**2 + scaled**2).sum(axis=1) / TAIL)
    return cost


def _salience(scene: Scene) -> Array:
    """(photos, regions): how odd it would be to leave each region out of a full sketch."""
    area = scene.labelled_area + 1e-9
    sure = scene.labels["possibility"][..., 0] * (scene.labels["label"] > 0)
    salience: Array = scene.area / area * ((area - 0.03) / 0.15).clip(0, 1) * sure
    return salience


def _coverage(sketch: Sequence[Wanted]) -> float:
    covered = np.zeros((16, 16), bool)
    for wanted in sketch:
        x0, y0, x1, y1 = wanted.box * 16
        covered[int(y0) : int(np.ceil(y1)), int(x0) : int(np.ceil(x1))] = True
    return float(covered.mean())
