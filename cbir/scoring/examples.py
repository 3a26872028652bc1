"""Scores by similarity to whole photos: the examples, and results marked right or wrong."""

from dataclasses import dataclass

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

    @property
    def direction(self) -> Array:
        """Rocchio's query vector."""
        away = w.ROCCHIO * self.negatives.mean(axis=0) if len(self.negatives) else 0
        return np.asarray(self.positives.mean(axis=0) - away)

    def scores(self, photos: Array, neighbours: Array) -> Array:
        """In [0, 1]. `neighbours` are the photos nearest the query in the whole collection."""
        each = photos @ self.positives.T
        best = each.max(axis=1)
        scores = (each.mean(axis=1) + best) / 2
        if len(neighbours) > w.HUB_NEIGHBOURS:
            scores += self._correction(photos, neighbours, scores) * ((1 - best) / (1 - w.SAME)).clip(0, 1)
            scores = np.minimum(
                scores, (1 + best) / 2
            )  # Nothing else draws level with the very same picture.
            scores = (scores - w.UNRELATED) / (1 - w.UNRELATED)
        if len(self.negatives):
            scores -= w.ROCCHIO * (photos @ self.negatives.T).mean(axis=1).clip(min=0) * (1 - best)
        # A softplus: photos unlike the query score near 0, but keep their order.
        return np.asarray((np.log1p(np.exp(20 * scores)) / 20 * self.allowed(photos, best)).clip(0, 1))

    def allowed(self, photos: Array, best: Array | float | None = None) -> Array:
        """1, falling towards 0 as a photo is nearer to a negative than its `best` similarity to a positive."""
        lead = (photos @ self.negatives.T).max(axis=1, initial=-1) - (w.NEUTRAL if best is None else best)
        return np.asarray(1 / (1 + (np.maximum(lead + w.NEGATIVE_MARGIN, 0) / w.NEGATIVE_REACH) ** 2))

    def _correction(self, photos: Array, neighbours: Array, scores: Array) -> Array:
        """Query expansion, less hubness."""
        among = photos @ neighbours.T
        is_self = among > ITSELF
        hubness, is_beyond = _hubness(among), ~is_self.any(axis=1)
        if is_beyond.any():  # Its own neighbours are out of sight, and may be as close as anyone's.
            typical = np.median(_hubness(neighbours[:: len(neighbours) // 32 + 1] @ neighbours.T))
            hubness[is_beyond] = np.maximum(hubness[is_beyond], typical)
        near = neighbours @ self.positives.T
        closeness = near.mean(axis=1) * (near.max(axis=1) <= ITSELF)
        nearest = np.argsort(-closeness)[: w.EXPANSION]
        votes = closeness[nearest].clip(min=1e-3) ** w.EXPANSION_POWER
        expanded = np.where(is_self[:, nearest], scores[:, None], among[:, nearest]) @ (votes / votes.sum())
        return np.asarray(w.EXPANSION_WEIGHT * expanded - w.HUB_WEIGHT * np.maximum(hubness, w.LEAST_HUBNESS))


def rough_costs(products: Array) -> Array:
    """In place: about the negative logarithm of the score, from products with the direction. −inf gives inf."""
    with np.errstate(divide="ignore"):
        products -= np.float32(w.UNRELATED / 2)
        np.maximum(products, np.exp(np.minimum(products, 0)) / 50, out=products)
        return np.negative(np.log(products, out=products), out=products)


def _hubness(among: Array) -> Array:
    """For each row of similarities, the mean of the greatest few, but for that with itself."""
    others = np.partition(np.where(among > ITSELF, 0, among), -w.HUB_NEIGHBOURS, axis=1)
    return np.asarray(others[:, -w.HUB_NEIGHBOURS :].mean(axis=1))
