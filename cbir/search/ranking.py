"""Score a shortlist: by the sketch, the examples and the text, each from 0 to 1, and together."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from ..arrays import Array
from ..duplicates.originals import find_copies, with_copies
from ..index.mirror import Index
from ..index.shortlist import FURTHER, passing
from ..storage.photos import load_labelled
from ..storage.session import Session
from ..storage.state import State
from ..threads import side_by_side
from .filters import filter_values
from .hits import Why
from .matching import Matching
from .objects import Scene
from .plan import Plan
from .query import Filters, Query
from .rows import Vectors
from .shortlist import Candidates
from .similarity import Likeness

SHORTLIST = 360
# By what it is drawn from: the steps by which the first shortlist starts longer, and how many times the square root
# of all photos it may grow to. Things foretell less well than vectors, and parts less well still, above all a place.
BY_VECTORS, BY_THINGS, BY_PARTS, BY_PLACED_PARTS = (0, 0.7), (0, 4.0), (1, 8.0), (3, 20.0)
# With no encoder, labels are less sure, and many parts are nearly alike, which signs tell apart worst.
BY_HISTOGRAM_THINGS, BY_HISTOGRAM_PARTS = (3, 12.0), (6, 50.0)
AT_ONCE = 1440  # Photos that are scored together, which bounds memory.
MATCHED_AT_ONCE = 360  # So that some are matched while the next are read.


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
        self._candidates = Candidates(session, state, index, plan, as_of, self._filters)
        self._vectors = Vectors(session)
        self._reading = threading.Lock()
        steps, self.reach = BY_THINGS if plan.sketches else BY_VECTORS
        if by_parts := [one for sketch in plan.sketches for one in sketch.objects if one.needs_appearance]:
            steps, self.reach = BY_PARTS if all(one.box is None for one in by_parts) else BY_PLACED_PARTS
        if plan.sketches and state.recipe.encoder == "none":
            steps, self.reach = BY_HISTOGRAM_PARTS if by_parts else BY_HISTOGRAM_THINGS
        self.first = round(SHORTLIST * FURTHER**steps)

    def shortlist(self, count: int) -> tuple[list[int], bool]:
        """Photos worth scoring, the likeliest first, and whether they are all that pass the filters."""
        ids, copies = self._candidates.whole.best(count), list(self._copies)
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
        if self._plan.likeness and self._plan.has_examples:
            cosines = self._plan.likeness.parts(self._vectors.signatures(ids))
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
        matched: Sequence[tuple[Matching | None, int]] = [(None, 0)] * len(ids)
        if plan.sketches:
            batches = np.array_split(ids, -(-len(ids) // MATCHED_AT_ONCE))
            matched = found = [one for batch in side_by_side(self._matched, batches) for one in batch]
            parts.append(np.array([matching.scores[row] for matching, row in found]))
        if plan.likeness and plan.has_examples:
            near = self._compared(plan.likeness, self._neighbours)
            photos = near if ids == self._neighbours else self._compared(plan.likeness, ids)
            parts.append(plan.likeness.scores(photos, near))
        elif plan.likeness:
            allowed *= plan.likeness.allowed(self._vectors.signatures(ids))
        if plan.text:
            fits = plan.text.scores(self._vectors.meanings(ids))
            if plan.text.wanted is None:
                allowed *= fits
            else:
                parts.append(fits)
        for word in self._candidates.by_words:
            parts[0] = parts[0] * np.exp(-word.exact(np.array(ids)))
        scores = np.prod(parts, axis=0) ** (1 / len(parts)) * allowed
        wrong, copies = set(self._query.wrong), self._copies
        return [
            Scored(photo, with_copies(photo, score, copies), *matched[row])
            for row, (photo, score) in enumerate(zip(ids, scores.tolist(), strict=True))
            if photo not in wrong and (photo in copies or not self._query.copies)
        ]

    def _matched(self, ids: Array) -> list[tuple[Matching, int]]:
        """For each photo, the matching of the sketch that fits it best, and its row there."""
        sketch = self._plan.sketches[0]
        with self._reading:
            _, regions, labels = load_labelled(
                self._session, self._state, ids.tolist(), sketch.needs_appearance, sketch.needs_labels
            )
        scene = Scene(regions, labels)
        tried = [Matching(scene, sketch) for sketch in self._plan.sketches]
        return [
            (tried[best], row) for row, best in enumerate(np.argmax([one.scores for one in tried], axis=0))
        ]

    @cached_property
    def _neighbours(self) -> list[int]:
        """The examples' surroundings. Filters don't change them, so they don't change a photo's score."""
        return sorted(self._candidates.nearest.best(SHORTLIST))

    def _compared(self, likeness: Likeness, ids: list[int]) -> Array:
        signatures = self._vectors.signatures(ids)
        return (
            Likeness.joined(signatures, self._vectors.meanings(ids)) if likeness.has_meanings else signatures
        )

    @cached_property
    def _copies(self) -> dict[int, float]:
        example, likeness = self._plan.original, self._plan.plain
        if not example or not likeness:
            return {}
        signatures = self._vectors.signatures(self._neighbours)
        return find_copies(
            self._session, example, likeness.direction, self._neighbours, signatures, self._query.copies
        )
