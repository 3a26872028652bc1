"""What ranking reads of a shortlist."""

from collections.abc import Callable, Sequence

from ..arrays import Array
from ..storage.session import Session
from ..storage.vectors import load_meanings, load_signatures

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
