"""How near objects are to a prototype, by their atoms' embeddings, or to a detector, by their own."""

import numpy as np

from ..analysis.detections import Detections
from ..arrays import Array, unit
from ..recognition.detectors import Detectors, blended
from ..recognition.facts import AREAS, Objects, members
from . import weights as w
from .sketch import Prototype


def like(embedding: Array) -> Prototype:
    """For some borrowed regions."""
    return Prototype(w.EMBEDDING_SLOPE * embedding, -w.EMBEDDING_SLOPE * w.ALIKE)


def detection_odds(objects: Objects, detections: Detections, cosines: Array, detectors: Detectors) -> Array:
    """For detections, the log-odds of the one pattern in `detectors`. `cosines` are the photos' with its text."""
    at = objects.photo, objects.facts["detection"].astype(int) - 1
    own = detectors.own_odds(unit(detections.records["code"][at]))[:, 0]
    return blended(own, detections.objectness[at], detectors.backing(cosines[:, None])[objects.photo, 0])


class Atoms:
    """The atoms of a batch of photos. `unlabelled` holds each as an object of its own, and so gives its area."""

    def __init__(self, embeddings: Array, unlabelled: Objects) -> None:
        self._embeddings, self._area = unit(embeddings), np.zeros(embeddings.shape[:2], np.float32)
        bits = unlabelled.facts["atoms"]
        alone = np.flatnonzero((bits & (bits - 1) == 0) & (unlabelled.facts["detection"] == 0))
        self._area[unlabelled.photo[alone], np.bitwise_count(bits[alone] - 1)] = AREAS[
            unlabelled.facts["size"][alone]
        ]
        self._gram = self._embeddings @ self._embeddings.swapaxes(1, 2)

    def odds(self, objects: Objects, prototype: Prototype) -> Array:
        """For each object, the log-odds that it is what the prototype stands for."""
        photos, atoms, photo = len(self._area), self._gram.shape[-1], objects.photo
        at = photo, np.arange(len(photo)) - objects.starts(photos)[photo]
        shares = np.zeros((photos, at[1].max(initial=0) + 1, atoms), np.float32)
        shares[at] = members(objects.facts["atoms"], atoms)
        shares *= self._area[:, None]
        products = shares @ (self._embeddings @ prototype.direction)[..., None]
        squared_lengths = np.einsum("poa,poa->po", shares @ self._gram, shares)
        return np.asarray(
            products[..., 0][at] / np.sqrt(squared_lengths[at] + 1e-20) + prototype.bias, np.float32
        )
