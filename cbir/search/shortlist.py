"""What each part of a query asks of the index. Costs are negative logarithms of scores, so the parts add up."""

from functools import cached_property
from typing import Any

import numpy as np

from ..analysis.signature import SIZE
from ..index.forecast import Forecast
from ..index.meanings import TEXT_DOUBT, WORD_DOUBT, by_meaning, like_meaning
from ..index.mirror import Index
from ..index.products import Along, Doubt, Products, Summed
from ..index.shortlist import Shortlist, id_space
from ..index.signs import Probe
from ..storage.session import Session
from ..storage.state import State
from .plan import Plan
from .similarity import BLOCKS, unlikeness_cost

# Histograms have no negative numbers, so signs say nothing of them.
EXAMPLE_DOUBT = {"dinov2": Doubt(1.5, 0.001), "none": Doubt(1, np.inf)}
# Beside a sketch or a text, the best photos may be only faintly like the example, and signs say less of those.
MIXED_DOUBT = Doubt(1, 0, 0.006)


class Candidates:
    def __init__(
        self,
        session: Session,
        state: State,
        index: Index,
        plan: Plan,
        as_of: int,
        filters: dict[str, Any] | None,
    ) -> None:
        self._session, self._state, self._index, self._plan = session, state, index, plan
        self._as_of, self._filters, self._size = as_of, filters, id_space(session)

    @cached_property
    def nearest(self) -> Shortlist:
        """To the examples, whatever else the query says."""
        return Shortlist(self._session, self._as_of, self._by_examples)

    @cached_property
    def whole(self) -> Shortlist:
        plan = self._plan
        if not (plan.sketches or plan.text or self._filters):
            return self.nearest
        products: list[Products | Summed] = [*self.by_words]
        if plan.has_examples:
            is_mixed = plan.sketches or plan.text
            products += (
                [Summed(self._by_examples, unlikeness_cost, MIXED_DOUBT)] if is_mixed else self._by_examples
            )
        if text := plan.text:
            is_alone = not (plan.sketches or plan.has_examples)
            products.append(
                self._products(by_meaning(self._index, text.direction, text.cost, is_alone, TEXT_DOUBT))
            )
        return Shortlist(self._session, self._as_of, products, self._forecasts(), self._filters)

    @cached_property
    def by_words(self) -> list[Products]:
        words = self._plan.words
        return [self._products(by_meaning(self._index, w.meaning, w.cost, False, WORD_DOUBT)) for w in words]

    @cached_property
    def _by_examples(self) -> list[Products]:
        """The signatures' and the meanings' shares of likeness, negated. Alone, that is enough to order photos."""
        assert self._plan.likeness
        (direction, meaning), spread = np.split(self._plan.likeness.direction, [SIZE]), np.zeros(SIZE)
        for block in BLOCKS.values():
            spread[block] = (block.stop - block.start) ** -0.5
        doubt = EXAMPLE_DOUBT[self._state.recipe.encoder]
        alongs = [
            Along(
                self._index.signatures, direction, Probe(direction * spread, 1), 0, np.negative, doubt, True
            )
        ]
        if len(meaning):
            alongs.append(like_meaning(self._index, meaning))
        return list(map(self._products, alongs))

    def _products(self, along: Along) -> Products:
        return Products(self._session, along, self._size)

    def _forecasts(self) -> list[Forecast]:
        sketches, state = self._plan.sketches, self._state
        if not sketches:
            return []
        held = self._index.held_for(self._session, sketches[0], state.recipe.width)
        return [Forecast(sketch, state.library, held, self._size) for sketch in sketches]
