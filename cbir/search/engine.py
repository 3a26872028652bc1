"""From a query to hits: Postgres picks a shortlist, and NumPy ranks it."""

from collections.abc import Callable

import msgspec
import numpy as np
from pgvector import HalfVector

from ..analysis.signature import COLOUR, CONTENT, SIZE
from ..arrays import Array
from ..storage.photos import Photo, load_analysis, load_photos, unpack_labels, unpack_regions
from ..storage.session import Session
from ..storage.state import State
from .layout import sketch_layout
from .matching import Wanted, sketch_scores
from .objects import Scene
from .query import Query

SHORTLIST = 320
SERVED = 4  # A shortlist's best quarter is served before the next, four times as long, is drawn.
COLOUR_SHARE = 1 / 6

Ranker = Callable[[int], tuple[list[int], Array]]


class Hit(Photo, frozen=True):
    score: float


def search(session: Session, state: State, query: Query) -> list[Hit]:
    rank = _by_sketch(session, state, query) if query.sketch else _by_example(session, state, query)
    served: dict[int, float] = {}
    count, floor = SHORTLIST, 1.0
    while len(served) < query.top:
        ids, scores = rank(count)
        for row in np.argsort(-scores, kind="stable"):
            if len(ids) == count and len(served) >= count // SERVED:
                break
            if ids[row] not in served:
                served[ids[row]] = floor = min(floor, float(scores[row]))
        if len(ids) < count:
            break
        count *= SERVED
    photos = load_photos(session, list(served))[: query.top]
    return [Hit(**msgspec.structs.asdict(photo), score=round(served[photo.id], 4)) for photo in photos]


def _by_example(session: Session, state: State, query: Query) -> Ranker:
    if query.image is not None:
        from ..analysis.analyse import analyse

        example = analyse(query.image, state.recipe)
    else:
        example, _ = load_analysis(session, state, query.photo or 0)
    weights = np.zeros(SIZE, np.float32)
    weights[CONTENT], weights[COLOUR] = 1 - COLOUR_SHARE, COLOUR_SHARE
    vector = example.signature * weights

    def rank(count: int) -> tuple[list[int], Array]:
        ids = session.column("shortlist_by_signature", vector=HalfVector(vector), count=count)
        rows = session.rows("signatures", ids=ids)
        signatures = np.frombuffer(b"".join(row[1][4:] for row in rows), ">f2").reshape(-1, SIZE)
        return [row[0] for row in rows], (signatures.astype(np.float32) @ vector).clip(0, 1)

    return rank


def _by_sketch(session: Session, state: State, query: Query) -> Ranker:
    sketch = [Wanted(state.library.family(drawn.label), np.array(drawn.box)) for drawn in query.sketch]
    layout = sketch_layout([wanted.family for wanted in sketch], np.stack([wanted.box for wanted in sketch]))

    def rank(count: int) -> tuple[list[int], Array]:
        rows = session.rows("scenes", ids=session.column("shortlist_by_layout", layout=layout, count=count))
        if not rows:
            return [], np.zeros(0)
        ids, geometries, labels = zip(*rows, strict=True)
        return list(ids), sketch_scores(
            Scene(unpack_regions(state, geometries), unpack_labels(state, labels)), sketch
        )

    return rank
