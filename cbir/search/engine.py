"""From a query to a page of hits."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice, takewhile
from typing import Any

import numpy as np
from msgspec.structs import asdict

from ..errors import BadInput
from ..index.mirror import Index
from ..index.shortlist import FURTHER, WATCHED, lies_beyond
from ..storage.photos import load_photos
from ..storage.session import Session
from ..storage.state import State
from .filters import filter_values
from .hits import Hit, Page, Why
from .paths import as_found_in
from .plan import Planner
from .query import MOST_RESULTS, Query
from .ranking import Ranker, Scored

WIDENING = 4  # A shortlist's best quarter is served before the next, four times as long, is drawn.


def search(session: Session, state: State, index: Index, query: Query) -> Page:
    last = session.value("last_photo")
    as_of = last if query.as_of is None else query.as_of
    plan = Planner(session, state, index, query, as_of).plan()
    if not plan.is_ranked:
        return _browse(session, state, query, as_of)
    end = query.offset + query.top
    if end > MOST_RESULTS:
        raise BadInput(f"A search ranks at most {MOST_RESULTS:,} results, and offset + top is {end:,}.")

    ranker = Ranker(session, state, index, query, plan, as_of)
    ranked = takewhile(
        lambda pair: pair[1] >= query.min_score,
        _in_order(ranker, ranker.reach * min(as_of, last) ** 0.5, query.copies),
    )
    if query.sort == "score":
        found = list(islice(ranked, min(end, query.best or end)))
        more = len(found) == end < min(query.best or MOST_RESULTS, MOST_RESULTS)
    else:
        found = list(islice(ranked, query.best or query.top))
        found, more = _by_date(session, found, query.sort == "newest"), len(found) > end
    page = found[query.offset : end]
    whys = ranker.whys([scored for scored, _ in page])
    details: dict[int, dict[str, Any]] = {
        scored.id: {"score": score, "why": why} for (scored, score), why in zip(page, whys, strict=True)
    }
    photos = as_found_in(load_photos(session, list(details)), query.filters.folder)
    hits = [Hit(**asdict(photo), **details[photo.id]) for photo in photos]
    return Page(hits, as_of, more, session.value("coverage") if plan.text else None)


def _in_order(ranker: Ranker, longest_first: float, once: bool) -> Iterator[tuple[Scored, float]]:
    """Every photo, best first. The order doesn't depend on how many are taken, so pages never overlap.

    A photo that only a wider shortlist finds can't go before those already served, so its score is held to theirs.
    """
    seen: set[int] = set()
    waiting: list[Scored] = []
    count, served, ceiling = ranker.first, 0, 1.0
    while True:
        ids, is_all = ranker.shortlist(count)
        new = [photo for photo in ids if photo not in seen]
        waiting = sorted(waiting + ranker.score(new), key=lambda one: (-one.score, one.id))
        seen.update(new)
        places = {photo: place for place, photo in enumerate(ids)}
        ranks = np.array([places.get(one.id, count) for one in waiting[:WATCHED] if one.score > 0])
        if not (served or is_all or once) and count + 1 < longest_first and lies_beyond(ranks, count):
            count = round(min(FURTHER * count, longest_first))
            continue
        share = len(waiting) if is_all or once else count // WIDENING - served
        for scored in waiting[:share]:
            ceiling = min(ceiling, round(scored.score, 6))
            yield scored, ceiling
        if is_all or once:
            return
        waiting, served, count = waiting[share:], served + share, count * WIDENING


def _by_date(
    session: Session, found: list[tuple[Scored, float]], newest_first: bool
) -> list[tuple[Scored, float]]:
    """Photos with no date come last."""
    taken = {photo.id: photo.taken for photo in load_photos(session, [scored.id for scored, _ in found])}
    undated = datetime.min if newest_first else datetime.max
    return sorted(found, key=lambda pair: taken.get(pair[0].id) or undated, reverse=newest_first)


def _browse(session: Session, state: State, query: Query, as_of: int) -> Page:
    """With nothing to rank by, every photo that passes the filters scores 1, and they come by date."""
    filters = filter_values(query.filters, state.library)
    name = "oldest_photos" if query.sort == "oldest" else "newest_photos"
    ids = session.column(name, offset=query.offset, count=query.top + 1, as_of=as_of, **filters)
    photos = as_found_in(load_photos(session, ids[: query.top]), query.filters.folder)
    hits = [Hit(**asdict(photo), score=1.0, why=Why()) for photo in photos]
    return Page(hits, as_of, len(ids) > query.top, None)
