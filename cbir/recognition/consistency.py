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


def agreement(pairs: Array, choice: Array) -> Array:
    """(photos, regions, hypotheses): what each hypothesis would add to C, given the other regions' choices."""
    photos, regions, hypotheses = pairs.shape[:3]
    chosen = np.eye(hypotheses, dtype=np.float32)[choice].reshape(photos, -1, 1)
    added: Array = 2 * (pairs.reshape(photos, regions * hypotheses, -1) @ chosen)
    return added.reshape(photos, regions, hypotheses)


def maximise(own: Array, pairs: Array) -> Array:
    """(photos, regions): the hypotheses that maximise C plus their `own` scores, where −inf rules one out."""
    own = _without_dead_ends(own, pairs)
    choice: Array = own.argmax(axis=2)
    alive = np.isfinite(own)
    for photo in np.flatnonzero((alive.sum(axis=2) > 1).any(axis=1)):
        options = [np.flatnonzero(row) for row in alive[photo]]
        if math.prod(map(len, options)) <= MOST_COMBINATIONS:
            choices = np.repeat(choice[photo : photo + 1], math.prod(map(len, options)), axis=0)
            stride = 1
            for region, option in enumerate(options):
                if len(option) > 1:
                    choices[:, region] = option[np.arange(len(choices)) // stride % len(option)]
                    stride *= len(option)
            totals = consistency(pairs[photo], choices) + own[photo][np.arange(len(options)), choices].sum(
                axis=1
            )
            choice[photo] = choices[totals.argmax()]
        else:
            for region in list(range(len(options))) * SWEEPS:
                added = agreement(pairs[photo : photo + 1], choice[photo : photo + 1])
                choice[photo, region] = (own[photo, region] + added[0, region]).argmax()
    return choice


def _without_dead_ends(own: Array, pairs: Array) -> Array:
    """Rule out each hypothesis whose best case is below another's worst. That settles most regions."""
    for _ in range(2):
        alive = np.isfinite(own)[:, None, None]
        most, least = np.full((2, *pairs.shape[:4]), [[[[[-np.inf]]]], [[[[np.inf]]]]], np.float32)
        for other in range(own.shape[2]):
            np.maximum(most, pairs[..., other], out=most, where=alive[..., other])
            np.minimum(least, pairs[..., other], out=least, where=alive[..., other])
        best, worst = own + 2 * most.sum(axis=3), own + 2 * least.sum(axis=3)
        own = np.where(best < worst.max(axis=2, keepdims=True), -np.inf, own)
    return own
