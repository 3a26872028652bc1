"""A query is a list of terms. Each gives a photo a cost in log-odds, and costs add."""

import math
from typing import Any, Protocol

from ..arrays import Array
from ..scoring import weights


class Term(Protocol):
    @property
    def is_bound(self) -> bool:
        """Whether its estimates never exceed its costs."""

    @property
    def even(self) -> float:
        """The cost of a photo that is as likely a match as not. It is 0 for a term that only rules photos out."""

    def estimates(self) -> Array:
        """From the index: a float32 cost for every id. It is infinite for one that can't be a hit."""

    def costs(self, ids: Array) -> Array:
        """From the database: the full costs of some photos, whose ids are in order."""

    def explain(self, ids: Array) -> list[dict[str, Any]]:
        """For each of those, this term's fields of `Why`."""


Terms = list[tuple[float, Term]]  # Each with its weight.


def even_cost(terms: Terms) -> float:
    return sum(weight * term.even for weight, term in terms) or weights.EVEN_LABEL


def score(cost: float, even: float) -> float:
    """1 at no cost, and one half at the even cost, whatever the query. Beyond that, the odds fall steeply."""
    share = max(cost, 0) / even
    return round(
        1 - share / 2 if share < 1 else 1 / (1 + math.pow(share, weights.STEEPNESS * math.sqrt(even))), 6
    )
