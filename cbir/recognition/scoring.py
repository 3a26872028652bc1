"""How well labels agree with a labelled set."""

import numpy as np

from ..arrays import Array


def pixel_scores(table: Array) -> tuple[float, float]:
    """Pixel accuracy and mean IoU in per cent, from `table[truth, guess]` in pixels.

    Truth 0 is not scored, and guess 0 is always wrong. The mean is over the classes that are present.
    """
    present = table[1:].sum(axis=1) > 0
    return 100 * float(table.diagonal()[1:].sum() / table[1:].sum()), float(class_ious(table)[present].mean())


def class_ious(table: Array) -> Array:
    """Intersection over union in per cent, for each class from 1 on."""
    right = table.diagonal()[1:]
    ious: Array = 100 * right / np.maximum(table[1:].sum(axis=1) + table[1:, 1:].sum(axis=0) - right, 1)
    return ious
