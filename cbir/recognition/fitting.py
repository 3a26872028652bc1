"""Learn prototypes, weights and scales together.

The log-odds of a scaled possibility are linear in three things: the unit region embedding, and each
named feature's squared distances from 0 and from 1. So one convex fit finds them all, since
a·x² + b·(1 − x)² with a, b ≥ 0 is a weight of a + b around the prototype value b / (a + b).

The loss has two terms. A one-against-rest logistic loss for each pattern keeps possibility absolute, and
leaves unknown regions far from all. A softmax cross-entropy asks that the right pattern be the nearest.
"""

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.lapack import strtri
from scipy.optimize import Bounds, minimize
from scipy.special import expit, log_softmax, logit

from ..analysis.features import NAMES, ORIENTATION
from ..arrays import Array, unit
from .distance import Prototypes, turns

POSITIVE_WEIGHT = 3.0  # Millet's: a region that fits two patterns should be possible for both.
# These were chosen by cross-validation on the Stanford and MSRC training photos.
LOGISTIC_WEIGHT = 0.3  # The weight of the logistic loss, where the cross-entropy's is 1.
PRIOR = 0.006  # The L2 penalty on slopes, for one photo's worth of evidence.
NAMED_SCALE = 0.1  # A named feature's standard deviation, beside a region embedding's components...
EMBEDDING_VARIANCE = 0.6  # ...whose variances add up to this.
NAMED_ALONE_SCALE = 0.5  # The same, where embeddings take no part.
BALANCE = 0.25  # 0 counts every pixel alike, and 1 every kind.
BIAS_STEP = 0.3  # Scales the bias, so that the optimiser's steps in it match those in the slopes.
# Whitening adds SHRINKAGE + FEW_REGIONS / regions times the mean variance to every variance.
SHRINKAGE, FEW_REGIONS = 3.0, 1000
STEPS = 200


def fit(
    features: Array,
    embeddings: Array,
    shares: Array,
    exempt: Array | None = None,
    rivals: Array | None = None,
    balance: float = BALANCE,
) -> Prototypes:
    """Fit a pattern for each column of `shares` but the first.

    `features` is (regions, named features) in [0, 1], and `embeddings` is (regions, width) of unit vectors.
    `shares[r, k]` is the area of region r that is of kind k, in photos; column 0 is "none of these".
    `exempt[r, k]` says that region r is no evidence either way about pattern k. `rivals` holds, for
    each region, the best possibility among the patterns that stay as they are. Features or
    embeddings that are all zero take no part.
    """
    photos, kinds = float(shares.sum()), shares.shape[1] - 1
    shares = shares / np.maximum(shares.sum(axis=0), 1e-12) ** balance
    shares = (shares / shares.sum()).astype(np.float32)
    wanted = shares[:, 1:]
    claimed = wanted.sum(axis=1, keepdims=True)
    counted = shares.sum(axis=1, keepdims=True) + (POSITIVE_WEIGHT - 1) * wanted
    exempt_offset = np.float32(0) if exempt is None else exempt * np.float32(30)
    rival = logit((np.zeros(len(shares), np.float32) if rivals is None else rivals).clip(1e-9, 0.99))[:, None]

    named_scale = NAMED_SCALE if embeddings.any() else NAMED_ALONE_SCALE

    # Orientation wraps, so its prototype is the circular mean, and only its weight is fitted.
    means = mean_features(features, wanted)
    orientations = means[:, ORIENTATION]
    turned = turns(features, orientations.astype(np.float32)) ** 2
    turn_mean, turn_scale = turned.mean(axis=0), named_scale / (turned.std(axis=0) + 0.02)
    turned = (turn_mean - turned) * turn_scale
    squares = np.hstack([features**2, (1 - features) ** 2])
    squares[:, [ORIENTATION, ORIENTATION + len(NAMES)]] = 0
    square_scale = named_scale / (squares.std(axis=0) + 0.02)
    whitening = _whitening(embeddings, shares)
    whitened = embeddings @ whitening
    gain = np.sqrt(EMBEDDING_VARIANCE / (whitened.var(axis=0).sum() + 1e-9))
    inputs = np.hstack([-squares * square_scale, whitened * gain], dtype=np.float32)
    centre = inputs.mean(axis=0)
    inputs -= centre
    prior = PRIOR / photos

    def loss(flat: Array) -> tuple[float, Array]:
        rows = flat.astype(np.float32).reshape(-1, kinds)
        bias, slopes = rows[0], rows[1:]
        logits = inputs @ slopes[1:] + turned * slopes[0] + BIAS_STEP * bias
        logits -= exempt_offset
        among = log_softmax(np.hstack([logits, rival]), axis=1)[:, :-1]
        own = counted * np.logaddexp(0, logits) - POSITIVE_WEIGHT * wanted * logits
        value = LOGISTIC_WEIGHT * own.sum() - (wanted * among).sum() + prior * (slopes**2).sum()
        error = (
            LOGISTIC_WEIGHT * (counted * expit(logits) - POSITIVE_WEIGHT * wanted)
            + claimed * np.exp(among)
            - wanted
        )
        gradient = np.vstack([(error * turned).sum(axis=0), inputs.T @ error]) + 2 * prior * slopes
        return float(value), np.vstack([BIAS_STEP * error.sum(axis=0), gradient]).ravel().astype(float)

    lowest = np.full((2 + inputs.shape[1], kinds), -np.inf)
    lowest[1 : 2 + squares.shape[1]] = 0
    start, options = np.zeros(lowest.size), {"maxiter": STEPS}
    best = minimize(
        loss, start, jac=True, method="L-BFGS-B", bounds=Bounds(lowest.ravel()), options=options
    ).x
    rows = best.reshape(-1, kinds).T
    bias, turn_weight, slopes = BIAS_STEP * rows[:, 0], rows[:, 1] * turn_scale, rows[:, 2:]

    from_zero, from_one = np.hsplit(slopes[:, : squares.shape[1]] * square_scale, 2)
    weights = from_zero + from_one
    values = np.divide(from_one, weights, out=means.astype(float), where=weights > 0)
    direction = slopes[:, squares.shape[1] :] @ whitening.T * gain
    length = np.linalg.norm(direction, axis=1)
    at_prototype = (
        bias - slopes @ centre + turn_weight * turn_mean + length - (from_zero * values).sum(axis=1)
    )
    values[:, ORIENTATION], weights[:, ORIENTATION] = orientations, turn_weight
    top = np.maximum(weights.max(axis=1), length / 2) + 1e-9
    return Prototypes(
        values, weights / top[:, None], unit(direction), length / 2 / top, at_prototype / top, 1 / top
    )


def _whitening(embeddings: Array, shares: Array) -> Array:
    """(width, width): whitens embeddings by their covariance within kinds, with shrinkage.

    The L2 penalty applies after it, so a pattern leans on what its examples share, and not on their light or pose.
    """
    if not embeddings.any():
        return np.zeros((embeddings.shape[1],) * 2, np.float32)
    kind = shares.argmax(axis=1)
    members = np.eye(shares.shape[1], dtype=np.float32)[kind]
    within = embeddings - (members.T @ embeddings / np.maximum(members.sum(axis=0), 1)[:, None])[kind]
    scatter = within.T @ within
    floor = np.trace(scatter) / len(scatter) * (SHRINKAGE + FEW_REGIONS / len(embeddings)) + 1e-6
    matrix: Array = strtri(cholesky(scatter + floor * np.eye(len(scatter), dtype=np.float32)))[0]
    return matrix


def mean_features(features: Array, shares: Array) -> Array:
    """(kinds, features), for `shares` of shape (regions, kinds). Orientation's mean is taken round the circle."""
    means: Array = shares.T @ features / shares.sum(axis=0)[:, None]
    means[:, ORIENTATION] = (
        np.angle(shares.T @ np.exp(2j * np.pi * features[:, ORIENTATION])) / (2 * np.pi) % 1
    )
    return means
