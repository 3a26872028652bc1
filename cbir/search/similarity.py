"""Rank by likeness to whole photos: examples, and results marked right or wrong."""

from dataclasses import dataclass

import numpy as np

from ..analysis.signature import COLOUR, CONTENT, LAYOUT, SIZE
from ..arrays import Array, unit
from .query import Balance

BLOCKS = {"content": CONTENT, "colour": COLOUR, "layout": LAYOUT}

# These were chosen on Holidays and Corel, which have no training photos.
CROWD, CROWD_WEIGHT = (
    2,
    0.9,
)  # A photo that is nearer still to others belongs with those, not with the query...
UNCROWDED = 0.55  # ...but one that is near nothing earns no more for it than at this likeness.
FRIENDS, FRIEND_WEIGHT, FRIEND_POWER = 60, 0.7, 3  # The query borrows this much from its nearest photos.
UNRELATED = -0.45  # What a photo comes to that is like nothing at all. It scores about 0.
SAME = 0.9  # From here to 1, likeness speaks for itself, and those two corrections fade out.
AWAY = 0.3  # How far the query moves away from the negatives.
MEANING_SHARE = 0.5
NEGATIVE_REACH = 0.25
NEUTRAL = 0.35  # The likeness of photos that have nothing much in common.


@dataclass(frozen=True)
class Likeness:
    """Signatures are scaled so that their inner products are likenesses under the query's balance."""

    scale: Array
    positives: Array  # (examples, SIZE), scaled
    negatives: Array
    mean: Array  # Of the positives, unscaled.

    @property
    def has_meanings(self) -> bool:
        return len(self.scale) > SIZE

    @staticmethod
    def joined(signatures: Array, meanings: Array) -> Array:
        from ..words.bridge import bridge

        return np.hstack([signatures, unit(bridge().centred(meanings))])

    def with_meanings(self, meanings: Array) -> "Likeness":
        """With a share of content's weight on a further block. `meanings` are the positives', then the negatives'."""
        content = self.scale[CONTENT.start]
        change = np.ones(SIZE + meanings.shape[1], np.float32)
        change[CONTENT], change[SIZE:] = np.sqrt(1 - MEANING_SHARE), np.sqrt(MEANING_SHARE) * content
        scale = np.pad(self.scale, (0, meanings.shape[1]), constant_values=1) * change
        examples = self.joined(np.vstack([self.positives, self.negatives]), meanings) * change
        good, bad = np.split(examples, [len(self.positives)])
        return Likeness(scale, good, bad, self.mean)

    @classmethod
    def of(cls, positives: list[Array], negatives: list[Array], balance: Balance) -> "Likeness":
        scale = np.zeros(SIZE, np.float32)
        for name, block in BLOCKS.items():
            scale[block] = np.sqrt(
                getattr(balance, name) / (balance.content + balance.colour + balance.layout)
            )
        good, bad = (np.reshape(group, (-1, SIZE)).astype(np.float32) for group in (positives, negatives))
        return cls(scale, good * scale, bad * scale, good.sum(axis=0) / max(len(good), 1))

    @property
    def direction(self) -> Array:
        """What the database looks along."""
        away = AWAY * self.negatives.mean(axis=0) if len(self.negatives) else 0
        direction: Array = (self.positives.mean(axis=0) - away) * self.scale
        return direction

    def scores(self, signatures: Array, neighbours: Array) -> Array:
        """In [0, 1]. `neighbours` are the signatures nearest the query in the whole collection."""
        photos = signatures * self.scale
        near = (
            photos if neighbours is signatures else neighbours * self.scale
        )  # That halves their product's cost.
        each = photos @ self.positives.T
        best = each.max(axis=1)
        scores = (each.mean(axis=1) + best) / 2
        if len(near) > CROWD:
            among = photos @ near.T
            is_self = among > 0.999
            crowding, is_beyond = _crowding(among), ~is_self.any(axis=1)
            if is_beyond.any():  # Its own crowd is out of sight, and may be as close as any neighbour's.
                typical = np.median(_crowding(near[:: len(near) // 32 + 1] @ near.T))
                crowding[is_beyond] = np.maximum(crowding[is_beyond], typical)
            closeness = (near @ self.positives.T).mean(axis=1)
            closeness[(near @ self.positives.T).max(axis=1) > 0.999] = 0
            friends = np.argsort(-closeness)[:FRIENDS]
            votes = closeness[friends].clip(min=1e-3) ** FRIEND_POWER
            shared = np.where(is_self[:, friends], scores[:, None], among[:, friends]) @ (votes / votes.sum())
            change = FRIEND_WEIGHT * shared - CROWD_WEIGHT * np.maximum(crowding, UNCROWDED)
            scores = scores + change * ((1 - best) / (1 - SAME)).clip(0, 1)
            scores = np.minimum(
                scores, (1 + best) / 2
            )  # Nothing else draws level with the very same picture.
            scores = (scores - UNRELATED) / (1 - UNRELATED)
        if len(self.negatives):
            scores = scores - AWAY * (photos @ self.negatives.T).mean(axis=1).clip(min=0) * (1 - best)
        positive: Array = _softened(scores) * self.allowed(signatures, best)
        return positive.clip(0, 1)

    def allowed(self, signatures: Array, best: Array | float = NEUTRAL) -> Array:
        """1, falling towards 0 as a photo is nearer to a negative than to any positive."""
        against = (signatures @ (self.negatives * self.scale).T).max(axis=1, initial=-1)
        factor: Array = 1 / (1 + (np.maximum(against - best + 0.05, 0) / NEGATIVE_REACH) ** 2)
        return factor

    def parts(self, signatures: Array) -> list[dict[str, float]]:
        """For each photo, the cosine of each block with the positives', on average."""
        cosines = np.stack([signatures[:, block] @ self.mean[block] for block in BLOCKS.values()], axis=1)
        return [dict(zip(BLOCKS, row, strict=True)) for row in cosines.astype(float).round(3).tolist()]


def unlikeness_cost(unlikeness: Array) -> Array:
    """About the negative logarithm of the score, from a photo's negated product with the direction."""
    with np.errstate(divide="ignore"):
        cost: Array = -np.log(_softened(UNRELATED / 2 - unlikeness))
    return cost


def _softened(scores: Array) -> Array:
    """Never below 0. A photo unlike the query scores near 0, but such photos keep their order."""
    softened: Array = np.log1p(np.exp(20 * scores)) / 20
    return softened


def _crowding(among: Array) -> Array:
    """For each row of likenesses, the mean of the greatest few, but for that with itself."""
    others, total = np.where(among > 0.999, 0, among), np.zeros(len(among), np.float32)
    for _ in range(CROWD):
        greatest = np.arange(len(others)), others.argmax(axis=1)
        total += others[greatest]
        others[greatest] = -1
    return total / CROWD
