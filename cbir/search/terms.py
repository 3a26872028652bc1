"""A query is a list of terms. Each gives a photo a cost, and a photo's score is exp(−the weighted sum of those)."""

from typing import Any, Protocol

from ..arrays import Array


class Term(Protocol):
    @property
    def is_bound(self) -> bool:
        """Whether its estimates never exceed its costs."""

    def estimates(self) -> Array:
        """From the index: a float32 cost for every id. It is infinite for one that can't be a hit."""

    def costs(self, ids: Array) -> Array:
        """From the database: the full costs of some photos, whose ids are in order."""

    def explain(self, ids: Array) -> list[dict[str, Any]]:
        """For each of those, this term's fields of `Why`."""


Terms = list[tuple[float, Term]]  # Each with its weight.
