"""Learn or sharpen a pattern's detector from the few detections that users have marked."""

import numpy as np
from msgspec.structs import replace

from ..arrays import Array, sigmoid, unit
from .detectors import Detectors, detector_of, word_numbers
from .pattern import Detector

ALIKE = 0.7  # The cosine of two detections that are as likely of one kind as not.
STIFFNESS = 0.1  # Of the Gaussian prior that holds the numbers near where they were.
STEPS = 200


def like(embeddings: Array) -> Detector:
    """For things that resemble these."""
    slope, mean = word_numbers().line[0], embeddings.mean(axis=0)
    return detector_of(slope * unit(mean), float(-slope * ALIKE * np.linalg.norm(mean)))


def fitted_detector(old: Detector | None, examples: Array, others: Array) -> Detector:
    """Logistic regression from the old numbers, which move only as far as the marked embeddings ask."""
    prior = Detectors.of([old or like(examples)])
    inputs, answers = np.vstack([examples, others]), np.arange(len(examples) + len(others)) < len(examples)
    start, change, rate = (
        prior.own_odds(inputs)[:, 0],
        np.zeros(inputs.shape[1]),
        1 / (len(inputs) / 4 + STIFFNESS),
    )
    for _ in range(STEPS):
        change += rate * ((answers - sigmoid(start + inputs @ change)) @ inputs - STIFFNESS * change)
    new = detector_of(prior.directions[0] + change, float(prior.biases[0]))
    return replace(old, vector=new.vector, scale=new.scale) if old else new
