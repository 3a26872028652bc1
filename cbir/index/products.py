"""Costs that follow from the inner product of each photo's vector with a direction."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from pgvector import HalfVector

from ..arrays import Array
from ..storage.session import Session
from ..threads import side_by_side
from .mirror import Blocks, Columns, stretches
from .signs import Probe


class Doubt(NamedTuple):
    """How many photos' exact products a shortlist needs: a multiple of its length, and a share of all photos."""

    times: float
    least_share: float = 0
    most_share: float = 0  # If the best come from far down the rough order.


def widest(doubts: Iterable[Doubt]) -> Doubt:
    """Enough for each of them, in every respect."""
    return Doubt(*np.max([Doubt(1), *doubts], axis=0).tolist())


@dataclass(frozen=True)
class Along:
    blocks: Blocks[Columns]
    direction: Array
    probe: Probe
    offset: float  # The product with the centre that the signs are taken about.
    cost: Callable[[Array], Array]
    doubt: Doubt
    is_needed: bool  # Or else a photo with no vector counts as unrelated.


class Products:
    """The signs give every photo's cost roughly, and pgvector gives a few photos' exactly."""

    def __init__(self, session: Session, along: Along, size: int) -> None:
        self._session, self._along, self.doubt = session, along, along.doubt
        self._table = along.cost(along.probe.products + along.offset)
        self.rough = np.full(size, np.inf if along.is_needed else along.cost(np.zeros(1))[0], np.float32)
        side_by_side(self._estimate, stretches(along.blocks.get(session)))
        self._exact, self._is_known = np.zeros(size, np.float32), np.zeros(size, bool)

    def exact(self, ids: Array) -> Array:
        if len(new := np.sort(ids[~self._is_known[ids]])):
            query, vector = f"{self._along.blocks.kind}_products", HalfVector(self._along.direction)
            data = self._session.value(query, vector=vector, ids=new) or b""
            rows = np.frombuffer(data, [("id", ">i8"), ("product", ">f8")])
            self._exact[new], self._is_known[new] = self.rough[new], True  # For those with no vector.
            self._exact[rows["id"]] = self._along.cost(rows["product"])
        return np.asarray(self._exact[ids])

    def _estimate(self, blocks: dict[int, Columns]) -> None:
        for first, block in blocks.items():
            self.rough[first:][block["photo"]] = self._table.take(self._along.probe.misses(block["signs"]))


class Summed:
    """A cost that follows from the sum of several products."""

    def __init__(self, parts: Sequence[Products], cost: Callable[[Array], Array], doubt: Doubt) -> None:
        self._parts, self._cost, self.doubt = parts, cost, widest([doubt, *(part.doubt for part in parts)])
        self.rough = cost(sum((part.rough for part in parts[1:]), parts[0].rough))

    def exact(self, ids: Array) -> Array:
        return self._cost(np.sum([part.exact(ids) for part in self._parts], axis=0))
