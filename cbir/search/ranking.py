"""Score a shortlist: by the sketch, the examples and the text, each from 0 to 1, and together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from ..arrays import Array
from ..index.mirror import Index
from ..index.shortlist import passing
from ..storage.session import Session
from ..storage.state import State
from .filters import filter_values
from .hits import Why
from .matching import Matching
from .plan import Plan
from .query import Filters, Query
from .rows import Vectors, load_scene
from .shortlist import Candidates
from .similarity import Likeness
from .suspects import find_copies

SHORTLIST = 360
AT_ONCE = 1280  # Photos that are matched together, which bounds memory.


@dataclass(frozen=True, slots=True)
class Scored:
    """One photo of a shortlist. Its explanation is only worked out if it is served."""

    id: int
    score: float
    matching: Matching | None
    row: int


class Ranker:
    def __init__(
        self, session: Session, state: State, index: Index, query: Query, plan: Plan, as_of: int
    ) -> None:
        self._session, self._state, self._query, self._plan = session, state, query, plan
        self._filters = None if query.filters == Filters() else filter_values(query.filters, state.library)
        self._candidates, self._vectors = Candidates(session, state, index, plan, as_of), Vectors(session)
        self._with_appearance = any(
            one.needs_appearance for sketch in plan.sketches for one in sketch.objects
        )
        # Only a sketch's shortlist is in a foretold order, and appearance takes three times the reading.
        self.most_at_first = SHORTLIST * (2 if self._with_appearance else 4 if plan.sketches else 1)

    def shortlist(self, count: int) -> tuple[list[int], bool]:
        """Photos worth scoring, the likeliest first, and whether they are all that pass the filters."""
        if count == SHORTLIST and not (self._filters or self._plan.sketches or self._plan.text):
            return self._neighbours, len(self._neighbours) < count
        ids, copies = self._candidates.best(count, self._filters), list(self._copies)
        if copies and self._filters:
            copies = passing(self._session, self._filters, np.array(copies)).tolist()
        return list(dict.fromkeys([*copies, *ids])), len(ids) < count

    def score(self, ids: list[int]) -> list[Scored]:
        ids = sorted(ids)
        return [
            one for start in range(0, len(ids), AT_ONCE) for one in self._score(ids[start : start + AT_ONCE])
        ]

    def whys(self, page: list[Scored]) -> list[Why]:
        whys = [scored.matching.why(scored.row) if scored.matching else Why() for scored in page]
        ids, text = [scored.id for scored in page], self._plan.text
        if self._plan.has_examples:
            cosines = self._likeness.parts(self._vectors.signatures(ids))
            whys = [
                replace(why, similarity=parts, copy=photo in self._copies)
                for why, photo, parts in zip(whys, ids, cosines, strict=True)
            ]
        if text and text.wanted is not None:
            fits = text.scores(self._vectors.meanings(ids)).tolist()
            whys = [replace(why, text=round(fit, 3)) for why, fit in zip(whys, fits, strict=True)]
        return whys

    def _score(self, ids: list[int]) -> list[Scored]:
        plan, parts, allowed = self._plan, [], np.ones(len(ids))
        matchings: list[Matching | None] = [None] * len(ids)
        if plan.sketches:
            scene = load_scene(self._session, self._state, ids, self._with_appearance)
            tried = [Matching(scene, sketch) for sketch in plan.sketches]
            each = np.array([matching.scores for matching in tried])
            parts.append(each.max(axis=0))
            matchings = [tried[best] for best in each.argmax(axis=0)]
        if plan.has_examples:
            near = self._compared(self._neighbours)
            parts.append(
                self._likeness.scores(near if ids == self._neighbours else self._compared(ids), near)
            )
        elif plan.likeness:
            allowed *= plan.likeness.allowed(self._vectors.signatures(ids))
        if plan.text:
            fits = plan.text.scores(self._vectors.meanings(ids))
            if plan.text.wanted is None:
                allowed *= fits
            else:
                parts.append(fits)
        for word in plan.words:
            meanings = self._vectors.meanings(ids)
            parts[0] = parts[0] * np.exp(-word.cost(meanings @ word.meaning))
        scores = np.prod(parts, axis=0) ** (1 / len(parts)) * allowed
        wrong, copies = set(self._query.wrong), self._copies
        return [
            Scored(photo, max(score, copies.get(photo, 0)), matchings[row], row)
            for row, (photo, score) in enumerate(zip(ids, scores.tolist(), strict=True))
            if photo not in wrong and (photo in copies or not self._query.copies)
        ]

    @cached_property
    def _neighbours(self) -> list[int]:
        """The examples' surroundings. Filters don't change them, so they don't change a photo's score."""
        return sorted(self._candidates.nearest(SHORTLIST))

    @cached_property
    def _likeness(self) -> Likeness:
        """Meanings join in once the examples and all their neighbours have one."""
        likeness, example_meanings = self._plan.likeness, self._plan.example_meanings
        assert likeness
        if not example_meanings or not self._vectors.meanings(self._neighbours).any(axis=1).all():
            return likeness
        meanings = example_meanings()
        return likeness.with_meanings(meanings) if meanings.any(axis=1).all() else likeness

    def _compared(self, ids: list[int]) -> Array:
        signatures = self._vectors.signatures(ids)
        return (
            Likeness.joined(signatures, self._vectors.meanings(ids))
            if self._likeness.has_meanings
            else signatures
        )

    @cached_property
    def _copies(self) -> dict[int, float]:
        example, likeness = self._plan.original, self._plan.likeness
        if not example or not likeness:
            return {}
        signatures = self._vectors.signatures(self._neighbours)
        return find_copies(self._session, example, likeness, self._neighbours, signatures, self._query.copies)
