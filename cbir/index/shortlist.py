"""Pick the few hundred photos that are worth scoring.

The index foretells every photo's cost. Postgres says which of the cheapest pass the filters, and pgvector
gives their exact products with the examples and the text.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pgvector import HalfVector

from ..arrays import Array
from ..storage.session import Session
from .mirror import Blocks, Columns
from .records import BLOCK
from .signs import Probe

MOST_CHECKED = 40  # Times the photos wanted. Past that, it is quicker to ask for all that pass the filters.
SAMPLING = 32


@dataclass(frozen=True)
class Along:
    """A cost that follows from the inner product of each photo's vector with a direction."""

    blocks: Blocks[Columns]
    direction: Array
    probe: Probe
    offset: float  # The product with the centre that the signs are taken about.
    cost: Callable[[Array], Array]
    doubt: float  # The share of all photos, beside a fixed number, whose exact product is needed for good recall.
    is_needed: bool  # Or else a photo with no vector counts as unrelated.


class Shortlists:
    def __init__(self, session: Session, as_of: int) -> None:
        self._session, self._as_of = session, as_of

    def costs(self, blocks: dict[int, Array]) -> Array:
        """One array over all ids, from one for each block."""
        costs = np.full(max(blocks, default=0) + BLOCK, np.inf, np.float32)
        for first, block in blocks.items():
            costs[first : first + BLOCK] = block
        return costs

    def along(self, term: Along, size: int = 0) -> Array:
        blocks, table = term.blocks.get(self._session), term.cost(term.probe.products + term.offset)
        missing = np.inf if term.is_needed else term.cost(np.zeros(1))[0]
        costs = np.full(size or max(blocks, default=0) + BLOCK, missing, np.float32)
        for first, block in blocks.items():
            if first < len(costs):
                costs[first : first + BLOCK][block["photo"]] = table.take(term.probe.misses(block["signs"]))
        return costs

    def best(
        self, rough: Array, terms: Sequence[tuple[Along, Array]], count: int, filters: dict[str, Any] | None
    ) -> list[int]:
        """The cheapest photos that pass. `rough` is each id's cost, of which each term gives its own part."""
        costs = rough[: self._as_of + 1].copy()
        costs[[i for i in self._session.column("homeless_photos") if i < len(costs)]] = np.inf
        looked_at = max([count, *(2 * count + round(term.doubt * len(costs)) for term, _ in terms)])
        if filters:
            least = min(max(round(1.5 * count), looked_at // 2), 4 * count) if terms else count
            ids = self._passing(costs, looked_at, least, filters)
        else:
            ids = _cheapest(costs, looked_at)
        ids = np.sort(ids)
        exact = costs[ids].astype(float)
        for term, own in terms:
            query, vector = f"{term.blocks.kind}_products", HalfVector(term.direction)
            data = self._session.value(query, vector=vector, ids=ids) or b""
            rows = np.frombuffer(data, [("id", ">i8"), ("product", ">f8")])
            exact[np.searchsorted(ids, rows["id"])] += term.cost(rows["product"]) - own[rows["id"]]
        best: list[int] = ids[np.argsort(exact, kind="stable")[:count]].tolist()
        return best

    def _passing(self, costs: Array, looked_at: int, wanted: int, filters: dict[str, Any]) -> Array:
        """Those of the cheapest that pass, and further ones until there are as many as wanted."""
        tried = max(looked_at, 2 * wanted)
        while tried <= MOST_CHECKED * wanted:
            ids = _cheapest(costs, tried)
            passed = ids[np.isin(ids, passing(self._session, filters, ids))]
            if len(passed) >= wanted or len(ids) < tried:
                return passed[:looked_at]
            share = max(len(passed), 1) / tried
            tried = round(1.3 * wanted / share)
            if tried > 2 * share * len(costs):  # Fewer pass than there are to try.
                break
        allowed = passing(self._session, filters)
        allowed = np.sort(allowed[allowed < len(costs)])
        cheapest: Array = allowed[_cheapest(costs[allowed], wanted)]
        return cheapest


def passing(session: Session, filters: dict[str, Any], ids: Array | None = None) -> Array:
    """Which of these photos, or of all, pass the filters."""
    data = session.value("passing", ids=None if ids is None else np.sort(ids), **filters)
    return np.frombuffer(data or b"", ">i8").astype(np.intp)


def _cheapest(costs: Array, count: int) -> Array:
    """The places of the least finite costs, in order. Among equals, the earlier comes first."""
    sample, kth = costs[::SAMPLING], round(1.3 * count / SAMPLING) + 8
    near = (
        np.flatnonzero(costs <= np.partition(sample, kth)[kth]) if kth < len(sample) else np.zeros(0, np.intp)
    )
    if len(near) < count:
        near = np.arange(len(costs))
    near = near[np.isfinite(costs[near])]
    cheapest: Array = near[np.argsort(costs[near], kind="stable")[:count]]
    return cheapest
