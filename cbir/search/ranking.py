"""Postgres and pgvector pick a shortlist, and NumPy scores it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from msgspec.structs import replace
from pgvector import HalfVector

from ..analysis.regions import sign_codes
from ..analysis.signature import COLOUR
from ..arrays import Array
from ..storage.session import Session
from ..storage.state import State
from .filters import filter_values
from .hits import Why
from .layout import sketch_layout
from .matching import Matching
from .plan import Plan
from .query import Filters, Query
from .rows import load_scene, load_signatures

SHORTLIST = 360
SUSPECTS, SUSPECTS_BY_COLOUR = 16, 6  # The photos whose pixels are compared with a lone example's.
ITSELF = 0.99  # With a photo this alike in the collection, the example is no altered copy.
COPY_SCORE = 0.9  # Copies score from here to 1.
AT_ONCE = 1280  # Photos that are matched together, which bounds memory.


@dataclass(frozen=True)
class Scored:
    """One photo of a shortlist. Its explanation is only worked out if it is served."""

    id: int
    score: float
    matching: Matching | None
    row: int
    signature: Array | None


class Ranker:
    def __init__(self, session: Session, state: State, query: Query, plan: Plan, as_of: int) -> None:
        self._session, self._state, self._query, self._plan = session, state, query, plan
        self._filters = filter_values(query.filters, state.library, as_of)
        self._unfiltered = filter_values(Filters(), state.library, as_of)
        self._has_examples = bool(plan.likeness and len(plan.likeness.positives))

    def shortlist(self, count: int) -> tuple[set[int], bool]:
        """Photos worth scoring, and whether they are all that pass the filters."""
        lists = []
        if self._has_examples:
            is_known = count == SHORTLIST and self._filters == self._unfiltered
            lists.append(self._neighbours[0] if is_known else self._nearest(count, self._filters))
        for sketch in self._plan.sketches:
            looks = [
                one.appearance
                for one in sketch.objects
                if one.appearance is not None and one.need != "forbidden"
            ]
            if len(looks) < len(sketch.objects) or any(one.family for one in sketch.objects) or not looks:
                layout = sketch_layout(sketch)
                lists.append(
                    self._session.column("shortlist_by_layout", layout=layout, count=count, **self._filters)
                )
            for look in looks * (not sketch.is_mirrored):
                code = sign_codes(look).tobytes().hex()
                lists.append(
                    self._session.column("shortlist_by_region", code=code, count=count, **self._filters)
                )
        return {photo for found in lists for photo in found} | self._copies.keys(), len(lists[0]) < count

    def score(self, ids: list[int]) -> list[Scored]:
        ids = sorted(ids)
        return [
            one for start in range(0, len(ids), AT_ONCE) for one in self._score(ids[start : start + AT_ONCE])
        ]

    def why(self, scored: Scored) -> Why:
        why = scored.matching.why(scored.row) if scored.matching else Why()
        if self._plan.likeness and scored.signature is not None and self._has_examples:
            why = replace(
                why, similarity=self._plan.likeness.parts(scored.signature), copy=scored.id in self._copies
            )
        return why

    def _score(self, ids: list[int]) -> list[Scored]:
        plan, scores, signatures = self._plan, np.ones(len(ids)), None
        matchings: list[Matching | None] = [None] * len(ids)
        if plan.sketches:
            with_appearance = any(one.appearance is not None for one in plan.sketches[0].objects)
            scene = load_scene(self._session, self._state, ids, with_appearance)
            tried = [Matching(scene, sketch) for sketch in plan.sketches]
            each = np.array([matching.scores for matching in tried])
            scores, matchings = each.max(axis=0), [tried[best] for best in each.argmax(axis=0)]
        if plan.likeness:
            signatures = load_signatures(self._session, ids)[1]
            if not self._has_examples:
                scores = scores * plan.likeness.allowed(signatures)
            else:
                alike = plan.likeness.scores(signatures, self._neighbours[1])
                scores = np.sqrt(scores * alike) if plan.sketches else alike
        return [
            Scored(
                photo,
                max(score, self._copies.get(photo, 0)),
                matchings[row],
                row,
                None if signatures is None else signatures[row],
            )
            for row, (photo, score) in enumerate(zip(ids, scores.tolist(), strict=True))
            if photo not in self._query.wrong and (photo in self._copies or not self._query.copies)
        ]

    def _nearest(self, count: int, filters: dict[str, Any]) -> list[int]:
        assert self._plan.likeness
        vector = HalfVector(self._plan.likeness.direction)
        return self._session.column("shortlist_by_signature", vector=vector, count=count, **filters)

    @cached_property
    def _neighbours(self) -> tuple[list[int], Array]:
        """The query's surroundings. Filters don't change them, so they don't change a photo's score."""
        return load_signatures(self._session, self._nearest(SHORTLIST, self._unfiltered))

    @cached_property
    def _copies(self) -> dict[int, float]:
        """The score of each photo that holds the lone example's very pixels."""
        example, likeness, thorough = self._plan.original, self._plan.likeness, self._query.copies
        if not example or not likeness:
            return {}
        ids, signatures = self._neighbours
        if self._filters != self._unfiltered:
            ids, signatures = load_signatures(self._session, self._nearest(SHORTLIST, self._filters))
        alike, colour = signatures @ likeness.direction, signatures[:, COLOUR] @ example.signature[COLOUR]
        if not ids or (alike.max() >= ITSELF and not thorough):
            return {}
        from . import copies

        more = 4 if thorough else 1
        rows = {*np.argsort(-alike)[: more * SUSPECTS], *np.argsort(-colour)[: more * SUSPECTS_BY_COLOUR]}
        suspects, thumbnails = zip(
            *self._session.rows("thumbnails", ids=[ids[row] for row in rows]), strict=True
        )
        agreed = copies.agreement(
            copies.grey(example.thumbnail), [copies.grey(one) for one in thumbnails], thorough
        )
        surplus = (agreed - copies.AGREED) / (1 - copies.AGREED)
        return {
            photo: COPY_SCORE + (0.999 - COPY_SCORE) * min(float(s), 1)
            for photo, s in zip(suspects, surplus, strict=True)
            if s >= 0
        }
