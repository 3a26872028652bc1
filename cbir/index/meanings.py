"""How the index is asked about a text."""

from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..storage.session import Session
from .mirror import Index
from .shortlist import Along, Shortlists
from .signs import Probe

DOUBT = 0.0125  # A text lies far from every photo, so signs say less of it than of an example.


def by_meaning(index: Index, direction: Array, middle: float, step: float, is_needed: bool) -> Along:
    """For a score that is one half at the cosine `middle`, and whose log-odds grow by one with each `step`."""
    from ..words.bridge import bridge

    def cost(cosines: Array) -> Array:
        costs: Array = np.logaddexp(0, (middle - cosines) / step)
        return costs

    probe, offset = Probe(direction * bridge().meaning_spread, 2), float(direction @ bridge().mean_meaning)
    return Along(index.meanings, direction, probe, offset, cost, DOUBT, is_needed)


def suiting(session: Session, index: Index, text: Array, count: int, as_of: int) -> list[int]:
    """Some of the photos that a text suits best. They need not be the very best, so few are looked at closely."""
    term, shortlists = (
        replace(by_meaning(index, text, 0, 1, True), doubt=DOUBT / 8),
        Shortlists(session, as_of),
    )
    costs = shortlists.along(term)
    return shortlists.best(costs, [(term, costs)], 8 * count, None)[:count]
