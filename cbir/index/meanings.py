"""How the index is asked about a text."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array
from ..storage.session import Session
from .mirror import Index
from .shortlist import Along, Shortlists
from .signs import Probe

DOUBT = 0.0125  # A text lies far from every photo, so signs say less of it than of an example.


def by_meaning(
    index: Index, direction: Array, cost: Callable[[Array], Array], is_needed: bool, doubt: float
) -> Along:
    from ..words.bridge import bridge

    probe, offset = Probe(direction * bridge().meaning_spread, 2), float(direction @ bridge().mean_meaning)
    return Along(index.meanings, direction, probe, offset, cost, doubt, is_needed)


def suiting(session: Session, index: Index, text: Array, count: int, as_of: int) -> list[int]:
    """Some of the photos that a text suits best. They need not be the very best, so few are looked at closely."""
    term, shortlists = (
        by_meaning(index, text, np.negative, True, DOUBT / 8),
        Shortlists(session, as_of),
    )
    costs = shortlists.along(term)
    return shortlists.best(costs, [(term, costs)], 8 * count, None)[:count]
