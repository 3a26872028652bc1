"""Costs that follow from the cosines of a photo's image embedding with some text embeddings."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..recognition.detectors import word_numbers
from . import weights as w


class TextCost(NamedTuple):
    directions: Array  # (texts, 768)
    of_cosines: Callable[[Array], Array]  # From (texts, photos) to (photos,).
    even: float


def _against_reference(texts: Array) -> tuple[Array, Array]:
    """What is particular to each text, and the product with that at which a photo is as likely to show it as not.

    Vague texts and nonsense are near to every photo, so the mean of a fixed set of photos is their reference.
    """
    directions = texts - np.float32(w.COMMONPLACE) * word_numbers().mean_text
    return directions, w.EVEN_COSINE + w.VAGUENESS * (directions @ word_numbers().mean_embedding)


def fitting(wanted: Array, avoided: Array) -> TextCost:
    """Only what a word to avoid adds to the text counts, or "launch pad" would bar all of "space flight"."""
    direction, even = _against_reference(wanted)

    def cost(cosines: Array) -> Array:
        shown = cosines[1:].max(axis=0) - w.AVOIDED_FROM if len(avoided) else np.float32(0)
        return _softplus(
            w.EVEN_TEXT + w.TEXT_SLOPE * (even + w.AVOIDANCE * np.maximum(shown, 0) - cosines[0])
        )

    return TextCost(np.vstack([direction, avoided - np.outer(avoided @ wanted, wanted)]), cost, w.EVEN_TEXT)


def avoiding(avoided: Array) -> TextCost:
    directions, evens = _against_reference(avoided)

    def cost(cosines: Array) -> Array:
        return w.SHUNNED * _softplus(w.TEXT_SLOPE * (cosines - evens[:, None]).max(axis=0))

    return TextCost(directions, cost, 0)


def _softplus(odds_against: Array) -> Array:
    return np.asarray(np.log1p(np.exp(odds_against)))
