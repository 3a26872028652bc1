"""Millet's recogniser (section 2): one binary probabilistic SVM for each class, with positives weighted 3.

The kernel is linear on unit region embeddings, which for histograms is Hellinger's kernel. Such an
SVM's probability is a scaled distance to a prototype, so it is stored and run as any pattern is.
"""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.svm import LinearSVC

from ..analysis.features import NAMES
from ..arrays import Array, unit
from .distance import Prototypes
from .fitting import POSITIVE_WEIGHT

FOLDS = 3
PURE = 0.5  # A region is a positive of the class that has this share of it.


def fit_svms(embeddings: Array, shares: Array, exempt: Array) -> Prototypes:
    """The arguments are as for `fit`."""
    lines = []
    for kind, left_out in zip(shares[:, 1:].T, exempt.T, strict=True):
        purity = (kind / shares.sum(axis=1))[~left_out]
        lines.append(_probability_line(embeddings[~left_out], purity >= min(PURE, purity.max())))
    slopes, intercepts = np.array([line[0] for line in lines]), np.array([line[1] for line in lines])
    # On unit vectors, slope · o + intercept = |slope| + intercept − |slope| / 2 · (o − prototype)².
    length, none = np.linalg.norm(slopes, axis=1) + 1e-6, np.zeros((len(lines), len(NAMES)))
    return Prototypes(none, none, unit(slopes), np.ones(len(lines)), 2 + 2 * intercepts / length, 2 / length)


def _probability_line(vectors: Array, positive: Array) -> tuple[Array, float]:
    """The slope and intercept of the log-odds, by Platt's method on held-out margins."""
    if positive.all():  # With nothing to tell it from, the class is whatever is like its examples.
        vectors, positive = (
            np.vstack([vectors, np.zeros_like(vectors)]),
            np.concatenate([positive, ~positive]),
        )
    weights = {False: 1, True: POSITIVE_WEIGHT}
    svm = LinearSVC(loss="hinge", class_weight=weights, tol=0.1, max_iter=10_000, random_state=0)
    svm.fit(vectors, positive)
    if min(positive.sum(), (~positive).sum()) >= 4 * FOLDS:
        margins = cross_val_predict(svm, vectors, positive, cv=FOLDS, method="decision_function")
    else:
        margins = svm.decision_function(vectors)
    platt = LogisticRegression(alpha=0.01, class_weight=weights).fit(margins[:, None], positive)
    gain = platt.coef_[0, 0]
    return gain * svm.coef_[0], float(gain * svm.intercept_[0] + platt.intercept_[0])
