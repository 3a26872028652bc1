"""Costs that follow from the cosines of a photo's image embedding with some text embeddings."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from . import weights as w


class TextCost(NamedTuple):
    directions: Array  # (texts, 768)
    of_cosines: Callable[[Array], Array]  # From (texts, photos) to (photos,).


def fitting(wanted: Array, avoided: Array) -> TextCost:
    """Only what a word to avoid adds to the text counts, or "launch pad" would bar all of "space flight"."""

    def cost(cosines: Array) -> Array:
        shown = cosines[1:].max(axis=0) - w.AVOIDED_FROM if len(avoided) else np.float32(0)
        return _softplus((w.FITS + w.AVOIDANCE * np.maximum(shown, 0) - cosines[0]) / w.TEXT_STEP)

    return TextCost(np.vstack([wanted, avoided - np.outer(avoided @ wanted, wanted)]), cost)


def avoiding(avoided: Array) -> TextCost:
    return TextCost(avoided, lambda cosines: _softplus((cosines.max(axis=0) - w.AVOIDED) / w.TEXT_STEP))


def _softplus(odds_against: Array) -> Array:
    return np.asarray(np.log1p(np.exp(odds_against)))
