"""What each part of a query asks of the index. Costs are negative logarithms of scores, so the parts add up."""

from functools import cached_property
from typing import Any

import numpy as np

from ..analysis.signature import SIZE
from ..arrays import Array
from ..index.forecast import Forecast
from ..index.meanings import DOUBT, by_meaning
from ..index.mirror import Index
from ..index.shortlist import Along, Shortlists
from ..index.signs import Probe
from ..storage.session import Session
from ..storage.state import State
from .plan import Plan
from .similarity import BLOCKS, UNRELATED

# Histograms have no negative numbers, so signs say nothing of them.
EXAMPLE_DOUBT = {"dinov2": 0.001, "none": 1.0}


class Candidates:
    def __init__(self, session: Session, state: State, index: Index, plan: Plan, as_of: int) -> None:
        self._session, self._state, self._index, self._plan = session, state, index, plan
        self._shortlists = Shortlists(session, as_of)

    def nearest(self, count: int) -> list[int]:
        """To the examples, whatever else the query says."""
        return self._shortlists.best(self._by_examples[1], [self._by_examples], count, None)

    def best(self, count: int, filters: dict[str, Any] | None) -> list[int]:
        return self._shortlists.best(*self._whole, count, filters)

    @cached_property
    def _whole(self) -> tuple[Array, list[tuple[Along, Array]]]:
        parts = [self._by_sketch()] if self._plan.sketches else []
        terms = [self._by_examples] if self._plan.has_examples else []
        parts += [costs for _, costs in terms]
        size = min(map(len, parts), default=0)
        meant = [
            by_meaning(self._index, word.meaning, word.cost, False, DOUBT / 8) for word in self._plan.words
        ]
        if text := self._plan.text:
            meant.append(by_meaning(self._index, text.direction, text.cost, not parts, DOUBT))
        for term in meant:
            terms.append((term, self._shortlists.along(term, size)))
            parts.append(terms[-1][1])
        return sum((part[: size or None] for part in parts[1:]), parts[0][: size or None]), terms

    @cached_property
    def _by_examples(self) -> tuple[Along, Array]:
        assert self._plan.likeness
        direction, spread = self._plan.likeness.direction, np.zeros(SIZE)
        for block in BLOCKS.values():
            spread[block] = (block.stop - block.start) ** -0.5

        def cost(likeness: Array) -> Array:
            costs: Array = -np.log(np.logaddexp(0, 20 * (likeness + UNRELATED / 2)) / 20)
            return costs

        term = Along(
            self._index.signatures,
            direction,
            Probe(direction * spread, 1),
            0,
            cost,
            EXAMPLE_DOUBT[self._state.recipe.encoder],
            True,
        )
        return term, self._shortlists.along(term)

    def _by_sketch(self) -> Array:
        forecasts = [Forecast(sketch, self._state.library) for sketch in self._plan.sketches]
        needs_parts = any(one.needs_parts for one in self._plan.sketches[0].objects)
        parts = self._index.parts.get(self._session, self._state.recipe.width) if needs_parts else {}
        return self._shortlists.costs(
            {
                first: np.min([forecast.costs(things, parts.get(first)) for forecast in forecasts], axis=0)
                for first, things in self._index.things.get(self._session).items()
            }
        )
