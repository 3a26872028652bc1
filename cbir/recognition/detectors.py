"""How possible it is that a detection is of a pattern: by its embedding, and with words on, by the whole photo too."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from ..analysis.detections import WIDTH
from ..arrays import Array, log_odds, sigmoid, unit
from ..models.siglip import WIDTH as TEXT_WIDTH
from .pattern import Detector, Scale

# Chosen on COCO's training photos, for labels that are right 85 times in 100.
BACKING = 35.0  # Log-odds for each unit of a name's cosine with a photo...
EVEN = 0.06  # ...above this, once half of its cosine with the mean photo is taken off.


@dataclass(frozen=True)
class WordNumbers:
    """What joins SigLIP 2's space to the detector's. scripts/build_detector.py fits them."""

    mean_embedding: Array  # Of photos.
    embedding_spread: Array  # The standard deviation of each component.
    mean_text: Array
    from_text: Array  # (768, 1 + WIDTH): from a centred text embedding to a bias and a prototype.
    line: Array  # The slope and the mean bias of the vocabulary's log-odds.
    spare_names: Array  # Everyday things that the vocabulary lacks...
    spare_texts: Array  # ...and their text embeddings.
    spare_kinds: Array  # (any, 2): a word for one of those, and the vocabulary's name for its kind.


@cache
def word_numbers() -> WordNumbers:
    with np.load(io.BytesIO((files("cbir") / "starter/words.npz").read_bytes())) as stored:
        return WordNumbers(
            **{name: a if a.dtype.kind == "U" else a.astype(np.float32) for name, a in stored.items()}
        )


@dataclass(frozen=True)
class Detectors:
    """The numbers of several patterns, a row each. On unit vectors, a scaled distance is a linear function."""

    directions: Array  # (patterns, WIDTH)
    biases: Array
    texts: Array  # (patterns, 768): unit vectors, or zeros for a pattern that wasn't learnt from its name.
    is_zero_shot: Array

    @classmethod
    def of(cls, detectors: Sequence[Detector]) -> Detectors:
        vectors = np.frombuffer(b"".join(one.vector for one in detectors), "<f2").reshape(-1, WIDTH)
        texts = np.frombuffer(b"".join(one.text.ljust(TEXT_WIDTH, b"\0") for one in detectors), np.int8)
        scales = np.array([(one.scale.midpoint, one.scale.softness) for one in detectors], np.float32)
        midpoint, softness = scales.reshape(-1, 2).T
        return cls(
            unit(vectors) * (2 / softness)[:, None],
            (midpoint - 2) / softness,
            unit(texts.reshape(-1, TEXT_WIDTH)),
            np.array([one.zero_shot for one in detectors], bool),
        )

    def own_odds(self, embeddings: Array) -> Array:
        """(..., patterns): the log-odds that an embedding is of each pattern, given that it is of some thing."""
        odds = np.tensordot(embeddings, self.directions, (-1, 1))
        odds += self.biases
        return odds

    def backing(self, cosines: Array) -> Array:
        """What photos add to each pattern's log-odds, from their cosines with `texts`. It is 0 where those are."""
        added = BACKING * (cosines - self.texts @ word_numbers().mean_embedding / 2 - EVEN)
        return np.asarray(added * (cosines != 0))


def blended(own_odds: Array, objectness: Array | float, backing: Array) -> Array:
    """The log-odds that a box fits a thing, and that the thing is of a pattern."""
    return np.asarray(log_odds(objectness * sigmoid(own_odds)) + backing, np.float32)


def detector_of(direction: Array, bias: float, text: Array | None = None) -> Detector:
    """The one whose own log-odds are `direction · embedding + bias`."""
    softness = 2 / float(np.linalg.norm(direction))
    scale = Scale(float(f"{2 + bias * softness:.5g}"), float(f"{softness:.5g}"))
    codes = b"" if text is None else np.round(127 * text / np.abs(text).max()).astype(np.int8).tobytes()
    return Detector(unit(direction).astype("<f2").tobytes(), scale, codes)


def is_whole(detector: Detector) -> bool:
    is_sized = len(detector.vector) == 2 * WIDTH and len(detector.text) in (0, TEXT_WIDTH)
    return is_sized and bool(np.isfinite(np.frombuffer(detector.vector, "<f2")).all())
