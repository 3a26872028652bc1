"""What ranking reads of a shortlist."""

from collections.abc import Callable, Sequence

import numpy as np

from ..arrays import Array
from ..storage.photos import unpack_labels, unpack_regions
from ..storage.session import Session
from ..storage.state import State
from ..storage.vectors import load_meanings, load_signatures
from .objects import Scene

Loader = Callable[[Session, Sequence[int]], Array]


class Vectors:
    """Signatures and meanings in the order asked for. What was read last is kept, as several steps ask for it."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._held: dict[Loader, list[tuple[dict[int, int], Array]]] = {}

    def signatures(self, ids: Sequence[int]) -> Array:
        return self._get(load_signatures, ids)

    def meanings(self, ids: Sequence[int]) -> Array:
        return self._get(load_meanings, ids)

    def _get(self, load: Loader, ids: Sequence[int]) -> Array:
        held = self._held.setdefault(load, [])
        for rows, vectors in held:
            if rows.keys() >= set(ids):
                return vectors if list(rows) == ids else vectors[[rows[photo] for photo in ids]]
        vectors = load(self._session, ids)
        held[1:] = [({photo: row for row, photo in enumerate(ids)}, vectors)]  # The first is the neighbours.
        return vectors


def load_scene(session: Session, state: State, ids: Sequence[int], with_appearance: bool) -> Scene:
    """In order of id."""
    rows = session.rows("scenes", ids=np.array(ids, int), with_appearance=with_appearance)
    geometries, labels, appearances = zip(*rows, strict=True)
    return Scene(
        unpack_regions(state, geometries, appearances if with_appearance else ()),
        unpack_labels(state, labels),
    )
