"""From a query to a page of hits."""

import sys
from datetime import datetime
from functools import partial
from typing import Any

import numpy as np
from msgspec.structs import asdict

from ..errors import BadInput
from ..index.cache import Index, Snapshot
from ..query import GOOD
from ..query.answer import Hit, Page, Why
from ..query.paths import as_found_in
from ..query.request import MOST_RESULTS, Query
from ..storage.photos import load_photos
from ..storage.session import Session
from ..storage.state import State
from .candidates import Candidates
from .plan import Planner
from .ranking import estimates, ranked
from .terms import Terms, even_cost, score


def search(session: Session, state: State, index: Index, query: Query) -> Page:
    end = sys.maxsize if query.all else query.offset + query.top
    if end > MOST_RESULTS and not query.all:
        raise BadInput(f"A search ranks at most {MOST_RESULTS:,} results, and offset + top is {end:,}.")
    snapshot = Snapshot(index, session, state.recipe, query.as_of)
    planner = Planner(snapshot, state, query)
    terms = planner.terms()
    scored = partial(score, even=even_cost(terms))
    rough = estimates(terms)
    rough[[photo for photo in query.wrong if photo < len(rough)]] = np.inf
    candidates = Candidates(snapshot, rough, query.filters, state.library)

    wanted = min(end, query.best or end) if query.sort == "score" else query.best or end - query.offset
    lowest = GOOD * query.all if query.min_score is None else query.min_score
    found: list[tuple[float, int]] = []
    for tier in ranked(terms, candidates):
        good = [pair for pair in tier if scored(pair[0]) >= lowest]
        found += good[: wanted - len(found)]
        if len(found) == wanted or len(good) < len(tier):
            break
    if query.sort == "score":
        # A photo that only a later tier found may be better than some before it.
        page, more = sorted(found[query.offset :]), len(found) == end < (query.best or MOST_RESULTS)
    else:
        page, more = _by_date(session, found, query.sort == "newest")[query.offset : end], len(found) > end
    hits = _hits(session, query, terms, {photo: scored(cost) for cost, photo in page})
    coverage = session.value("coverage") if planner.understood.text or planner.understood.avoid else None
    return Page(hits, snapshot.as_of, more, coverage, planner.understood, planner.ignored)


def _hits(session: Session, query: Query, terms: Terms, scores: dict[int, float]) -> list[Hit]:
    whys: dict[int, dict[str, Any]] = {photo: {} for photo in sorted(scores)}
    for _, term in terms if scores else []:
        for why, fields in zip(whys.values(), term.explain(np.array(list(whys))), strict=True):
            why |= fields
    photos = as_found_in(load_photos(session, list(scores)), query.filters.folder)
    return [Hit(**asdict(photo), score=scores[photo.id], why=Why(**whys[photo.id])) for photo in photos]


def _by_date(session: Session, found: list[tuple[float, int]], newest_first: bool) -> list[tuple[float, int]]:
    """Photos with no date come last."""
    taken = {photo.id: photo.taken for photo in load_photos(session, [photo for _, photo in found])}
    undated = datetime.min if newest_first else datetime.max
    return sorted(found, key=lambda pair: taken.get(pair[1]) or undated, reverse=newest_first)
