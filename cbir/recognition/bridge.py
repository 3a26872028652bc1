"""The bridge from DINOv2's region embeddings to SigLIP 2's space, where they can be compared with any text.

SigLIP's own patches name regions poorly, since each speaks of the whole photo. So the bridge is a ridge
regression on how the regions of one photo differ from each other. scripts/build_bridge.py fits it, with no labels.
"""

import io
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

import numpy as np
from scipy.special import logsumexp

from ..arrays import Array

# Both gave the best average precision of single words on the MSRC training photos.
TEMPERATURE = 0.003  # In cosines, for one unit of log-odds.
PHOTO_WEIGHT = 0.1  # Of the photo's image embedding, beside the region's.


@dataclass(frozen=True)
class Bridge:
    matrix: Array  # (384, 768)
    mean_region: Array
    mean_embedding: Array
    embedding_spread: Array  # The standard deviation of each component.
    nouns: Array  # Everyday things: what a region may be instead, and the names offered for unknown ones.
    noun_embeddings: Array
    reference: Array  # (regions, 384): typical regions of all kinds, for a collection with few of its own

    def noun_scores(self, region_embeddings: Array, image_embeddings: Array) -> Array:
        """(photos, regions, nouns), in log-odds against each other.

        `region_embeddings` is (photos, regions, 384). `image_embeddings` is (photos, 768), with zeros for a
        photo that has none yet.
        """
        return self._scores(region_embeddings, image_embeddings, self.noun_embeddings, self._noun_directions)

    def margins(self, region_embeddings: Array, image_embeddings: Array, text: Array) -> Array:
        """(photos, regions): a text against all the nouns together. A noun comes near 0 where it plainly fits."""
        return self._text_scores(region_embeddings, image_embeddings, text) - _together(
            self.noun_scores(region_embeddings, image_embeddings)
        )

    def reference_margins(self, text: Array) -> Array:
        own = self._text_scores(self.reference[None], 0 * text[None], text)
        return np.asarray(own[0] - self._reference_rivals[0])

    def centred(self, image_embeddings: Array) -> Array:
        """Less the mean image embedding. Zeros stay zeros."""
        centred: Array = image_embeddings - self.mean_embedding * image_embeddings.any(axis=-1, keepdims=True)
        return centred

    @cached_property
    def _noun_directions(self) -> Array:
        return np.asarray(self.matrix @ self.noun_embeddings.T)

    @cached_property
    def _reference_rivals(self) -> Array:
        return _together(self.noun_scores(self.reference[None], 0 * self.mean_embedding[None]))

    def _text_scores(self, region_embeddings: Array, image_embeddings: Array, text: Array) -> Array:
        direction = self.matrix @ text[:, None]
        return self._scores(region_embeddings, image_embeddings, text[None], direction)[..., 0]

    def _scores(
        self, region_embeddings: Array, image_embeddings: Array, texts: Array, directions: Array
    ) -> Array:
        own, whole = (
            np.tensordot(region_embeddings - self.mean_region, directions, 1),
            self.centred(image_embeddings) @ texts.T,
        )
        return np.asarray((own + PHOTO_WEIGHT * whole[:, None]) / TEMPERATURE)


def _together(scores: Array) -> Array:
    return np.asarray(logsumexp(scores, axis=2))


@cache
def bridge() -> Bridge:
    with np.load(io.BytesIO((files("cbir") / "starter/bridge.npz").read_bytes())) as stored:
        return Bridge(**{name: a if name == "nouns" else a.astype(np.float32) for name, a in stored.items()})


def prompt(word: str) -> str:
    return f"a photo of {word}"
