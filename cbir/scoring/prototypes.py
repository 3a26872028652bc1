"""How near objects' embeddings are to a prototype. An object's embedding is pooled from its atoms', by area."""

import numpy as np

from ..arrays import Array, unit
from ..recognition.facts import AREAS, Objects, members
from ..recognition.library import Library, Pattern
from . import weights as w
from .sketch import Prototype


def like(embedding: Array, word: Prototype | None = None) -> Prototype:
    """For a borrowed object. Where it has a word for a name too, their log-odds count equally."""
    direction, bias = w.EMBEDDING_SLOPE * embedding, -w.EMBEDDING_SLOPE * w.ALIKE
    return (
        Prototype((direction + word.direction) / 2, (bias + word.bias) / 2)
        if word
        else Prototype(direction, bias)
    )


def of_pattern(pattern: Pattern) -> Prototype:
    """For a pattern that weighs embeddings alone. On unit vectors, its log-odds are linear."""
    numbers = Library("dinov2", (pattern,)).prototypes
    slope = float(2 * numbers.appearance_weight[0] / numbers.softness[0])
    return Prototype(slope * numbers.appearance[0], float(numbers.midpoint[0] / numbers.softness[0]) - slope)


class Atoms:
    """The atoms of a batch of photos. `unlabelled` holds each as an object of its own, and so gives its area."""

    def __init__(self, embeddings: Array, unlabelled: Objects) -> None:
        self._embeddings, self._area = unit(embeddings), np.zeros(embeddings.shape[:2], np.float32)
        bits = unlabelled.facts["atoms"]
        alone = np.flatnonzero(bits & (bits - 1) == 0)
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
