"""Pick the few hundred photos that are worth scoring.

The index bounds every photo's cost. The cheapest are settled in batches: Postgres says which pass the filters,
and a sketch's objects are paired. Of those that stay cheapest, pgvector gives the exact products.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import Array, cheapest
from ..storage.session import Session
from .forecast import Forecast
from .products import Products, Summed, widest
from .records import BLOCK

# While four of the best 40 come from the second half of those that were looked at, more lie beyond.
WATCHED, LATE, FURTHER = 40, 4, 1.5
WATCHED_EXACT = 60  # Products cost little, so more of their best are watched.
# A batch to settle is this much more than seems needed, at least so long, and at most so many times all before it.
SPARE, LEAST_BATCH, MOST_GROWTH = 1.2, 64, 6
# Where two objects would take the same regions, bounds say little. So beyond those wanted, no more photos are
# settled than this many times the square root of all.
MOST_SETTLED = 40
FILTER_SAMPLE, CHECK_COST = 200, 4  # Checking a photo costs as much as listing this many that pass.


def lies_beyond(ranks: Array, looked_at: int) -> bool:
    """`ranks` are the places that the best photos had in the foretold order."""
    return bool(np.count_nonzero(ranks >= looked_at / 2) >= LATE)


def id_space(session: Session) -> int:
    """The length of an array that has a place for each id in every block."""
    return int(session.value("last_photo") // BLOCK + 1) * BLOCK


class Shortlist:
    """A photo's cost is its least under the forecasts, and the sum of its costs by the products."""

    def __init__(
        self,
        session: Session,
        as_of: int,
        products: Sequence[Products | Summed],
        forecasts: Sequence[Forecast] = (),
        filters: dict[str, Any] | None = None,
    ) -> None:
        self._session, self._products, self._forecasts, self._filters = session, products, forecasts, filters
        terms = [one.rough[: as_of + 1] for one in products]
        if forecasts:
            terms.append(np.minimum.reduce([forecast.bounds[: as_of + 1] for forecast in forecasts]))
        self._open = sum(terms[1:], terms[0].copy())  # The bounds of those that aren't settled yet.
        self._open[[i for i in session.column("homeless_photos") if i < len(self._open)]] = np.inf
        self._ids, self._costs, self._tried = np.zeros(0, np.intp), np.zeros(0, np.float32), 0
        self._passing = self._share_passing(filters) if filters else 1.0

    def best(self, count: int) -> list[int]:
        """The cheapest photos that pass, in order."""
        times, *shares = widest(one.doubt for one in self._products)
        look, most = (times * count + len(self._open) * min(share * self._passing, 1) for share in shares)
        while True:
            ids, costs = self._likeliest(round(look))
            errors = (one.exact(ids) - one.rough[ids] for one in self._products)
            order = np.argsort(sum(errors, costs), kind="stable")
            if len(ids) < round(look) or look >= most or not lies_beyond(order[:WATCHED_EXACT], len(ids)):
                best: list[int] = ids[order[:count]].tolist()
                return best
            look = min(FURTHER * look, most)

    def _likeliest(self, count: int) -> tuple[Array, Array]:
        while np.isfinite(frontier := self._open.min()):
            sure = int(np.count_nonzero(self._costs <= frontier))
            room = count + MOST_SETTLED * len(self._open) ** 0.5 - len(self._ids)
            if sure >= count or room <= 0:
                break
            expected = (count - sure) * (self._tried / max(sure, 1) if self._tried else 1 / self._passing)
            size = min(SPARE * expected, SPARE * room / self._passing, MOST_GROWTH * self._tried or np.inf)
            self._settle(round(max(size, LEAST_BATCH)))
        order = np.lexsort((self._ids, self._costs))[:count]
        return self._ids[order], self._costs[order]

    def _settle(self, size: int) -> None:
        if self._filters and CHECK_COST * (self._tried + size) > self._passing * len(self._open):
            allowed = passing(self._session, self._filters)
            is_barred = np.ones(len(self._open), bool)
            is_barred[allowed[allowed < len(is_barred)]] = False
            self._open[is_barred], self._filters = np.inf, None
            size = round(size * self._passing) + LEAST_BATCH
        tried = np.sort(cheapest(self._open, size))
        ids = np.sort(passing(self._session, self._filters, tried)) if self._filters else tried
        costs = sum((one.rough[ids] for one in self._products), np.zeros(len(ids), np.float32))
        if self._forecasts:
            costs += np.minimum.reduce([forecast.costs(ids) for forecast in self._forecasts])
        self._ids, self._costs = np.concatenate([self._ids, ids]), np.concatenate([self._costs, costs])
        self._open[tried], self._tried = np.inf, self._tried + len(tried)

    def _share_passing(self, filters: dict[str, Any]) -> float:
        """From photos of all kinds: the cheapest are alike, and often pass or fail together."""
        photos = np.flatnonzero(np.isfinite(self._open))
        sample = photos[:: len(photos) // FILTER_SAMPLE + 1]
        return (len(passing(self._session, filters, sample)) + 0.5) / (len(sample) + 0.5)


def passing(session: Session, filters: dict[str, Any], ids: Array | None = None) -> Array:
    """Which of these photos, or of all, pass the filters."""
    data = session.value("passing", ids=None if ids is None else np.sort(ids), **filters)
    return np.frombuffer(data or b"", ">i8").astype(np.intp)
