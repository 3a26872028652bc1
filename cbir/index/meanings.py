"""How the index is asked about a text."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array
from ..storage.session import Session
from .mirror import Index
from .products import Along, Doubt, Products
from .shortlist import Shortlist, id_space
from .signs import Probe

# A text lies far from every photo, so signs say less of it than of an example.
TEXT_DOUBT, WORD_DOUBT, SLIGHT_DOUBT = Doubt(3, 0.004, 0.02), Doubt(6), Doubt(1.3)


def by_meaning(
    index: Index,
    direction: Array,
    cost: Callable[[Array], Array],
    is_needed: bool,
    doubt: Doubt,
) -> Along:
    return Along(index.meanings, direction, *_probed(direction, 2), cost, doubt, is_needed)


def like_meaning(index: Index, direction: Array) -> Along:
    """Negated products with centred unit meanings. Every meaning is taken to lie as far from the centre."""
    from ..words.bridge import bridge

    direction = direction / np.linalg.norm(bridge().meaning_spread)
    probe, offset = _probed(direction, 1)
    return Along(
        index.meanings, direction, probe, offset, lambda product: offset - product, SLIGHT_DOUBT, False
    )


def suiting(session: Session, index: Index, text: Array, count: int, as_of: int) -> list[int]:
    """Some of the photos that a text suits best. They need not be the very best, so few are looked at closely."""
    products = Products(session, by_meaning(index, text, np.negative, True, SLIGHT_DOUBT), id_space(session))
    return Shortlist(session, as_of, [products]).best(16 * count)[:count]


def _probed(direction: Array, digits: int) -> tuple[Probe, float]:
    """The probe for the meanings' signs, and the product with the centre that they are taken about."""
    from ..words.bridge import bridge

    return Probe(direction * bridge().meaning_spread, digits), float(direction @ bridge().mean_meaning)
