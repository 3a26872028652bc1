"""The photos that pass a query's filters, in the order of their estimated costs."""

from typing import Any

import numpy as np
from msgspec.structs import replace

from ..arrays import Array, cheapest
from ..index.cache import Snapshot
from ..query.filters import filter_values
from ..query.request import Filters
from ..recognition.library import Library

CHECK_COST = 20  # Measured: Postgres checks one photo in the time that it lists this many that pass.
LOOK_AHEAD = 4  # Candidates are picked this many batches at a time, since each picking scans all photos.


class Candidates:
    def __init__(self, index: Snapshot, estimates: Array, filters: Filters, library: Library) -> None:
        """It takes over `estimates`. Posting lists answer the filters on labels, and Postgres the others."""
        self._session, self._estimates = index.session, index.hide(estimates)
        for labels, is_wanted in (filters.present, True), (filters.absent, False):
            for label in labels:
                np.copyto(
                    estimates, np.inf, where=index.bearing(library.key(library.label(label))) != is_wanted
                )
        rest = replace(filters, present=[], absent=[])
        self._filters: dict[str, Any] | None = None if rest == Filters() else filter_values(rest, library)
        self._queue, self._checked, self._passed = np.zeros(0, np.intp), 0, 0

    @property
    def next(self) -> tuple[float, int] | None:
        """The estimate and the id of the next photo, whether or not it passes. None after the last."""
        return (self._estimates[self._queue[0]], self._queue[0]) if len(self._ahead(1)) else None

    def take(self, count: int, most: float = np.inf) -> Array:
        """About `count` more, or fewer, and none whose estimate is above `most`."""
        share = (self._passed + 0.5) / (self._checked + 0.5) if self._filters else 1
        if self._filters and CHECK_COST * count / share > share * len(self._estimates) + count * CHECK_COST:
            passing = self._passing(None)
            kept = self._estimates[passing]
            self._estimates[:], self._filters, self._queue, share = np.inf, None, self._queue[:0], 1
            self._estimates[passing] = kept
        ids = self._ahead(round(count / max(share, 1 / 32)))
        ids = ids[self._estimates[ids] <= most]
        self._queue, self._estimates[ids] = self._queue[len(ids) :], np.inf
        if self._filters:
            passed = np.isin(ids, self._passing(np.sort(ids)))
            self._checked, self._passed = self._checked + len(ids), self._passed + int(passed.sum())
            ids = ids[passed]
        return ids

    def _ahead(self, count: int) -> Array:
        if len(self._queue) < count:
            self._queue = cheapest(self._estimates, LOOK_AHEAD * max(count, 256))
        return self._queue[:count]

    def _passing(self, ids: Array | None) -> Array:
        data = self._session.value("passing", ids=ids, **self._filters or {})
        return np.frombuffer(data or b"", ">i8").astype(np.intp)
