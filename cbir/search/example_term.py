"""The term of whole photos as examples, positive or negative."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ..analysis.descriptor import SIZE
from ..arrays import Array, cheapest, unit
from ..duplicates.originals import ITSELF, NEAREST, find_copies, with_copies
from ..index.cache import Snapshot
from ..query.request import Balance
from ..recognition.detectors import word_numbers
from ..scoring import weights
from ..scoring.examples import BLOCKS, Examples, Neighbourhood, balanced
from ..storage.session import Session
from ..storage.vectors import load_vectors


def joined(descriptors: Array, embeddings: Array) -> Array:
    """Each descriptor with its photo's image embedding after it, less what all photos' embeddings share."""
    shared = word_numbers().mean_embedding * embeddings.any(axis=1, keepdims=True)
    return np.hstack([descriptors, unit(embeddings - shared)])


def load_joined(session: Session, ids: Array, width: int) -> Array:
    """Photos' descriptors, or if `width` is greater than theirs, their `joined` vectors."""
    descriptors = load_vectors(session, "descriptor", ids)
    return (
        descriptors if width == SIZE else joined(descriptors, load_vectors(session, "image_embedding", ids))
    )


class ExampleTerm:
    is_bound, even = False, -math.log(weights.EVEN_LIKENESS)

    def __init__(
        self, index: Snapshot, positives: Array, negatives: Array, balance: Balance, is_alone: bool
    ) -> None:
        """The examples are rows of descriptors, or of `joined` vectors."""
        self._index, self._mean = index, positives.mean(axis=0)
        self._scale = balanced(balance, positives.shape[1] - SIZE)
        self._examples = Examples(positives * self._scale, negatives * self._scale)
        self._copies: dict[int, float] = {}
        self._only_copies, self._is_alone = False, is_alone

    def look_for_copies(self, descriptor: Array, thumbnail: Callable[[], bytes], only: bool) -> None:
        """For a lone example: photos that hold its very pixels come first, or with `only`, are the only hits."""
        scale, self._only_copies = balanced(Balance()), only
        if only or (self._neighbours[1][:, :SIZE] @ (descriptor * scale**2)).max(initial=0) < ITSELF:
            session, ids = self._index.session, cheapest(self._distances, NEAREST)
            nearest = load_vectors(session, "descriptor", ids) * scale
            self._copies = find_copies(session, descriptor * scale, thumbnail(), ids.tolist(), nearest, only)

    def estimates(self) -> Array:
        if self._only_copies:
            costs = np.full_like(self._distances, np.inf)
        elif self._is_alone:  # Only their order counts.
            costs = self._distances.copy()
        else:
            costs = self._examples.rough_costs(-self._distances, self._around)
        costs[list(self._copies)] = -1
        return costs

    def costs(self, ids: Array) -> Array:
        photos = self._vectors(ids) * self._scale
        scores = self._examples.scores(photos, self._around)
        if self._copies:
            scores = np.array(
                [with_copies(*pair, self._copies) for pair in zip(ids.tolist(), scores, strict=True)]
            )
        return np.asarray(-np.log(scores + 1e-30))

    def explain(self, ids: Array) -> list[dict[str, Any]]:
        vectors = self._vectors(ids)
        cosines = np.stack([vectors[:, block] @ self._mean[block] for block in BLOCKS.values()], axis=1)
        return [
            {"similarity": dict(zip(BLOCKS, row, strict=True)), "copy": photo in self._copies}
            for photo, row in zip(ids.tolist(), cosines.astype(float).round(3).tolist(), strict=True)
        ]

    @cached_property
    def _distances(self) -> Array:
        """Every photo's estimated product with the query, negated."""
        away, embedding = np.split(-self._examples.direction * self._scale, [SIZE])
        distances = self._index.products("descriptor", away, np.inf)
        if len(embedding):  # Every embedding is taken to lie as far from their centre.
            embedding /= np.linalg.norm(word_numbers().embedding_spread)
            centre = embedding @ word_numbers().mean_embedding
            distances += self._index.products("image_embedding", embedding, centre) - centre
        return self._index.hide(distances)

    @cached_property
    def _around(self) -> Neighbourhood:
        return Neighbourhood(self._neighbours[1] * self._scale, self._examples)

    @cached_property
    def _neighbours(self) -> tuple[Array, Array]:
        """The ids and vectors of the photos around the query. No filter changes them, so none changes a score."""
        ids = np.sort(cheapest(self._distances, weights.NEIGHBOURS))
        return ids, self._loaded(ids)

    def _vectors(self, ids: Array) -> Array:
        held, vectors = self._neighbours
        rows = np.searchsorted(held, ids).clip(max=len(held) - 1)
        found, is_new = vectors[rows], held[rows] != ids
        found[is_new] = self._loaded(ids[is_new])
        return np.asarray(found)

    def _loaded(self, ids: Array) -> Array:
        return load_joined(self._index.session, ids, len(self._scale))
