"""The bridge from a region's DINOv2 vector to SigLIP 2's space, where any word can be held against it.

SigLIP's own patches name regions poorly, since each speaks of the whole photo. So the bridge is a ridge
regression on how the regions of one photo differ from each other. scripts/build_bridge.py fits it, with no labels.
"""

import io
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from scipy.special import logsumexp

from ..arrays import Array

# Both gave the best average precision of single words on the MSRC training photos.
TEMPERATURE = 0.003  # In cosines, for one unit of log-odds.
PHOTO_WEIGHT = 0.1  # Of what the whole photo means, beside the region.


@dataclass(frozen=True)
class Bridge:
    matrix: Array  # (384, 768)
    mean_region: Array
    mean_meaning: Array
    meaning_spread: Array  # The standard deviation of each component.
    nouns: Array  # Everyday things: what a region may be instead, and the names offered for unknown ones.
    noun_meanings: Array
    reference: Array  # (regions, 384): typical regions of all kinds, for a collection with few of its own

    def scores(self, appearance: Array, meanings: Array, texts: Array) -> Array:
        """(photos, regions, texts), in log-odds against each other. A photo with no meaning yet has zeros."""
        own = np.tensordot(appearance - self.mean_region, self.matrix @ texts.T, 1)
        whole = self.centred(meanings) @ texts.T
        scores: Array = (own + PHOTO_WEIGHT * whole[:, None]) / TEMPERATURE
        return scores

    def margins(self, appearance: Array, meanings: Array, texts: Array) -> Array:
        """As `scores`, against all the nouns together. A noun itself comes near 0 where it plainly fits."""
        scores = self.scores(appearance, meanings, np.vstack([texts, self.noun_meanings]))
        margins: Array = scores[..., : len(texts)] - logsumexp(
            scores[..., len(texts) :], axis=2, keepdims=True
        )
        return margins

    def centred(self, meanings: Array) -> Array:
        """Less what all photos share. Zeros stay zeros."""
        centred: Array = meanings - self.mean_meaning * meanings.any(axis=-1, keepdims=True)
        return centred


@cache
def bridge() -> Bridge:
    with np.load(io.BytesIO((files("cbir") / "starter/bridge.npz").read_bytes())) as stored:
        return Bridge(**{name: a if name == "nouns" else a.astype(np.float32) for name, a in stored.items()})


def prompt(word: str) -> str:
    return f"a photo of {word}"
