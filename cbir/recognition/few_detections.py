"""Learn or sharpen a pattern's detector from detections that users have marked."""

import numpy as np
from msgspec.structs import replace

from ..arrays import Array, sigmoid, unit
from .detectors import Detectors, detector_of, word_numbers
from .pattern import Detector

ALIKE = 0.7  # The cosine of two detections that are as likely of one kind as not.
STIFFNESS = 0.1  # Of the Gaussian prior that holds the numbers near where they were.


def like(embeddings: Array) -> Detector:
    """For things that resemble these."""
    slope, mean = word_numbers().line[0], embeddings.mean(axis=0)
    return detector_of(slope * unit(mean), float(-slope * ALIKE * np.linalg.norm(mean)))


def fitted_detector(
    old: Detector | None,
    examples: Array,
    others: Array,
    weights: Array | float = 1,
    stiffness: float = STIFFNESS,
) -> Detector:
    """Logistic regression from the old numbers, which move only as far as the marked embeddings ask."""
    from scipy.optimize import minimize

    prior = Detectors.of([old or like(examples)])
    inputs = np.vstack([examples, others]).astype(float)
    signs, start = np.where(np.arange(len(inputs)) < len(examples), 1, -1), prior.own_odds(inputs)[:, 0]

    def loss(change: Array) -> tuple[float, Array]:
        margins = signs * (start + inputs @ change)
        value = (weights * np.logaddexp(0, -margins)).sum() + stiffness * change @ change / 2
        return value, stiffness * change - (weights * signs * sigmoid(-margins)) @ inputs

    change = minimize(loss, np.zeros(inputs.shape[1]), jac=True, method="L-BFGS-B").x
    new = detector_of(prior.directions[0] + change, float(prior.biases[0]))
    return replace(old, vector=new.vector, scale=new.scale, zero_shot=False) if old else new
