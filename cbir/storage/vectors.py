"""The whole photos' vectors, from rows to arrays: in the order asked for, with zeros for a photo that has none."""

from collections.abc import Sequence

import numpy as np

from ..analysis.signature import SIZE
from ..arrays import Array
from ..words.model import WIDTH
from .session import Session

HALVES = np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32)  # Quicker than converting.


def load_signatures(session: Session, ids: Sequence[int]) -> Array:
    return _loaded(session, "signatures", ids, SIZE)


def load_meanings(session: Session, ids: Sequence[int]) -> Array:
    return _loaded(session, "meanings", ids, WIDTH)


def _loaded(session: Session, query: str, ids: Sequence[int], size: int) -> Array:
    found: dict[int, bytes] = dict(session.rows(query, ids=np.array(ids, int)))
    missing = bytes(4 + 2 * size)
    halves = np.frombuffer(b"".join(found.get(photo, missing) for photo in ids), ">u2").reshape(-1, 2 + size)
    return HALVES.take(halves[:, 2:])  # After the header.
