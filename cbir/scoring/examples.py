"""Scores by similarity to whole photos: the examples, and results marked right or wrong."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..analysis.descriptor import COLOUR, CONTENT, LAYOUT, SIZE
from ..arrays import Array
from ..query.request import Balance
from . import weights as w

BLOCKS = {"content": CONTENT, "colour": COLOUR, "layout": LAYOUT}
ITSELF = 0.999  # The similarity of a vector to itself, in half precision.


def balanced(balance: Balance, embedding_size: int = 0) -> Array:
    """What to scale a descriptor by, perhaps with an image embedding after it, so that products are similarities."""
    scale, share = np.zeros(SIZE + embedding_size, np.float32), w.EMBEDDING_SHARE * bool(embedding_size)
    scale[CONTENT], scale[SIZE:] = balance.content * (1 - share), balance.content * share
    scale[COLOUR], scale[LAYOUT] = balance.colour, balance.layout
    return np.asarray(np.sqrt(scale / (balance.content + balance.colour + balance.layout)), np.float32)


@dataclass(frozen=True)
class Examples:
    """All vectors here are scaled by `balanced`, with a row for each photo."""

    positives: Array
    negatives: Array

    @cached_property
    def direction(self) -> Array:
        """Rocchio's query vector."""
        away = w.ROCCHIO * self.negatives.mean(axis=0) if len(self.negatives) else 0
        return np.asarray(self.positives.mean(axis=0) - away)

    def scores(self, photos: Array, around: Neighbourhood) -> Array:
        """In [0, 1]."""
        each = photos @ self.positives.T
        best = each.max(axis=1)
        scores = (each.mean(axis=1) + best) / 2
        if len(around.photos) > w.HUB_NEIGHBOURS:
            scores += around.correction(photos, scores) * ((1 - best) / (1 - w.SAME)).clip(0, 1)
            scores = _stretched(
                np.minimum(scores, (1 + best) / 2)
            )  # Nothing draws level with the same picture.
        if len(self.negatives):
            scores -= w.ROCCHIO * (photos @ self.negatives.T).mean(axis=1).clip(min=0) * (1 - best)
        return np.asarray((_softened(scores) * self._allowed(photos, best)).clip(0, 1))

    def rough_costs(self, products: Array, around: Neighbourhood) -> Array:
        """About −log score, from products with the direction. The expansion is taken to lie along that."""
        gain = 1 + w.EXPANSION_WEIGHT * (around.expansion @ self.direction) / (
            self.direction @ self.direction + 1e-9
        )
        with np.errstate(divide="ignore"):
            return np.asarray(
                -np.log(_softened(_stretched(gain * products - w.HUB_WEIGHT * around.usual_hubness)))
            )

    def _allowed(self, photos: Array, best: Array) -> Array:
        """1, falling towards 0 as a photo is nearer to a negative than its `best` similarity to a positive."""
        lead = (photos @ self.negatives.T).max(axis=1, initial=-1) - best
        return np.asarray(1 / (1 + (np.maximum(lead + w.NEGATIVE_MARGIN, 0) / w.NEGATIVE_REACH) ** 2))


def contrast(photos: Array, positives: Array, negatives: Array) -> Array:
    """The cost of being nearer to a negative than to the positives. What they all share costs nothing."""
    among = photos @ positives.T
    nearest = np.sort(np.where(among > ITSELF, 0, among), axis=1)[:, -w.PEERS :]
    lead = (photos @ negatives.T).max(axis=1) - nearest.sum(axis=1) / max(nearest.shape[1], 1)
    return np.asarray(w.CONTRAST * np.maximum(lead, 0))


class Neighbourhood:
    """The photos nearest the query in the whole collection, by which similarities are corrected."""

    def __init__(self, photos: Array, examples: Examples) -> None:
        near = photos @ examples.positives.T
        closeness = near.mean(axis=1) * (near.max(axis=1) <= ITSELF)
        votes = closeness.clip(min=1e-3) ** w.EXPANSION_POWER
        votes[np.argsort(-closeness)[w.EXPANSION :]] = 0
        self.photos, self._votes = photos, votes / votes.sum()
        self.expansion = self._votes @ photos

    @cached_property
    def usual_hubness(self) -> float:
        sample = self.photos[:: len(self.photos) // 32 + 1]
        enough = len(self.photos) > w.HUB_NEIGHBOURS
        return max(w.LEAST_HUBNESS, float(np.median(_hubness(sample @ self.photos.T))) if enough else 0)

    def correction(self, photos: Array, scores: Array) -> Array:
        """Query expansion, less hubness."""
        among = photos @ self.photos.T
        is_self = among > ITSELF
        hubness, is_beyond = np.maximum(_hubness(among), w.LEAST_HUBNESS), ~is_self.any(axis=1)
        if is_beyond.any():  # Its own neighbours are out of sight, and may be as close as anyone's.
            hubness[is_beyond] = np.maximum(hubness[is_beyond], self.usual_hubness)
        expanded = np.where(is_self, scores[:, None], among) @ self._votes
        return np.asarray(w.EXPANSION_WEIGHT * expanded - w.HUB_WEIGHT * hubness)


def _stretched(scores: Array) -> Array:
    return (scores - w.UNRELATED) / (1 - w.UNRELATED)


def _softened(scores: Array) -> Array:
    """A softplus: photos unlike the query score near 0, but keep their order."""
    return np.asarray(np.log1p(np.exp(20 * scores)) / 20)


def _hubness(among: Array) -> Array:
    """For each row of similarities, the mean of the greatest few, but for that with itself."""
    others = np.partition(np.where(among > ITSELF, 0, among), -w.HUB_NEIGHBOURS, axis=1)
    return np.asarray(others[:, -w.HUB_NEIGHBOURS :].mean(axis=1))
