"""Millet's consistency function (section 4), and the search for its maximum, for a batch of photos.

Each region has a few hypotheses, and the last is always "unknown".
"""

import math

import numpy as np

from ..arrays import Array

MOST_COMBINATIONS = 20_000  # Up to here every combination is tried, in a few milliseconds.
SWEEPS = 3  # Past it, this many rounds of improving one region at a time bound the work.


def pair_scores(rows: Array, possibility: Array, degrees: Array, evaluation: Array) -> Array:
    """(photos, regions, hypotheses, regions, hypotheses): P(Bi) · P(Bj) · Σ degree · Eval(Bi, relation, Bj).

    `rows` and `possibility` are (photos, regions, hypotheses), with possibility 0 for unknown.
    `degrees` is (photos, relations, regions, regions), and `evaluation` (relations, patterns, patterns).
    """
    cells = rows[:, :, :, None, None] * evaluation.shape[2] + rows[:, None, None]
    scores = np.zeros(cells.shape, np.float32)
    for relation, table in enumerate(evaluation):
        scores += table.take(cells) * degrees[:, relation, :, None, :, None]
    scores = scores + scores.transpose(0, 3, 4, 1, 2)  # Below is above seen from the other region, and so on.
    weighted: Array = scores * possibility[:, :, :, None, None] * possibility[:, None, None]
    return weighted


def consistency(pairs: Array, choices: Array) -> Array:
    """C(Image) of one photo, summed over ordered pairs, for each row of hypothesis numbers in `choices`."""
    regions, hypotheses = pairs.shape[:2]
    chosen = np.eye(hypotheses, dtype=np.float32)[choices].reshape(len(choices), -1)
    scores: Array = (chosen @ pairs.reshape(regions * hypotheses, -1) * chosen).sum(axis=1)
    return scores


def agreement(
    rows: Array,
    possibility: Array,
    chosen_rows: Array,
    chosen_possibility: Array,
    outward: Array,
    inward: Array,
    evaluation: Array,
) -> Array:
    """(photos, regions, candidates): what each candidate would add to C, beside some fixed regions.

    The chosen arrays are (photos, fixed). `outward` and `inward` are (photos, fixed, relations,
    regions): the degrees from each region to each fixed one, and back.
    """
    patterns = evaluation.shape[2]
    total = np.zeros((*chosen_rows.shape, *rows.shape[1:]), np.float32)
    free, fixed = rows[:, None], chosen_rows[:, :, None, None]
    for cells, degrees in (free * patterns + fixed, outward), (fixed * patterns + free, inward):
        for relation, table in enumerate(evaluation):
            total += table.take(cells) * degrees[:, :, relation, :, None]
    added: Array = 2 * possibility * np.einsum("psrc,ps->prc", total, chosen_possibility)
    return added


def maximise(own: Array, pairs: Array) -> Array:
    """(photos, regions): the hypotheses that maximise C plus their `own` scores, where −inf rules one out."""
    own = _without_dead_ends(own, pairs)
    choice: Array = own.argmax(axis=2)
    alive = np.isfinite(own)
    for photo in np.flatnonzero((alive.sum(axis=2) > 1).any(axis=1)):
        hypotheses = [np.flatnonzero(row) for row in alive[photo]]
        if math.prod(map(len, hypotheses)) <= MOST_COMBINATIONS:
            choices = np.repeat(choice[photo : photo + 1], math.prod(map(len, hypotheses)), axis=0)
            stride = 1
            for region, possible in enumerate(hypotheses):
                if len(possible) > 1:
                    choices[:, region] = possible[np.arange(len(choices)) // stride % len(possible)]
                    stride *= len(possible)
            totals = consistency(pairs[photo], choices) + own[photo][np.arange(len(hypotheses)), choices].sum(
                axis=1
            )
            choice[photo] = choices[totals.argmax()]
        else:
            for region in list(range(len(hypotheses))) * SWEEPS:
                added = pairs[photo, region][:, np.arange(len(hypotheses)), choice[photo]].sum(axis=1)
                choice[photo, region] = (own[photo, region] + 2 * added).argmax()
    return choice


def _without_dead_ends(own: Array, pairs: Array) -> Array:
    """Dead-end elimination: a hypothesis whose best case is below another's worst gets −inf. Most regions keep one."""
    for _ in range(2):
        alive = np.isfinite(own)[:, None, None]
        most, least = np.full((2, *pairs.shape[:4]), [[[[[-np.inf]]]], [[[[np.inf]]]]], np.float32)
        for other in range(own.shape[2]):
            np.maximum(most, pairs[..., other], out=most, where=alive[..., other])
            np.minimum(least, pairs[..., other], out=least, where=alive[..., other])
        best, worst = own + 2 * most.sum(axis=3), own + 2 * least.sum(axis=3)
        own = np.where(best < worst.max(axis=2, keepdims=True), -np.inf, own)
    return own
