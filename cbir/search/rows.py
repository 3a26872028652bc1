"""What ranking reads of a shortlist. Rows come in order of id."""

from collections.abc import Sequence

import numpy as np

from ..analysis.signature import SIZE
from ..arrays import Array
from ..storage.photos import unpack_labels, unpack_regions
from ..storage.session import Session
from ..storage.state import State
from .objects import Scene


def load_signatures(session: Session, ids: Sequence[int]) -> tuple[list[int], Array]:
    rows = session.rows("signatures", ids=list(ids))
    halves = np.frombuffer(b"".join(row[1] for row in rows), ">u2").reshape(-1, 2 + SIZE)[
        :, 2:
    ]  # After the header.
    return [row[0] for row in rows], halves.astype(np.uint16).view(np.float16).astype(np.float32)


def load_scene(session: Session, state: State, ids: Sequence[int], with_appearance: bool) -> Scene:
    rows = session.rows("scenes", ids=list(ids), with_appearance=with_appearance)
    geometries, labels, appearances = zip(*rows, strict=True)
    return Scene(
        unpack_regions(state, geometries, appearances if with_appearance else ()),
        unpack_labels(state, labels),
    )
