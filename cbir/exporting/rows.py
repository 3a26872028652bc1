"""The photos that an export holds, a batch at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..analysis.detections import Detections
from ..photo import Photo
from ..progress import Progress
from ..query.filters import filter_values
from ..query.paths import as_found_in
from ..query.request import Filters
from ..recognition.listing import LISTING, Listed
from ..storage.photos import load_detections, load_photos
from ..storage.session import Session
from ..storage.state import State

BATCH = 1024


@dataclass(frozen=True)
class Batch:
    photos: list[Photo]
    objects: list[list[Listed]]
    detections: Detections

    @property
    def ids(self) -> list[int]:
        return [photo.id for photo in self.photos]


def batches(session: Session, state: State, filters: Filters, progress: Progress) -> Iterator[Batch]:
    passing = session.value("passing", ids=None, **filter_values(filters, state.library))
    every = np.sort(np.frombuffer(passing or b"", ">i8"))
    for start in range(0, len(every), BATCH):
        photos = as_found_in(load_photos(session, every[start : start + BATCH].tolist()), filters.folder)
        ids = [photo.id for photo in photos]
        packed: dict[int, bytes | None] = dict(session.rows("listed_objects", ids=np.array(ids, int)))
        rows = (np.frombuffer(packed.get(photo) or b"", LISTING) for photo in ids)
        objects = [[one for one in Listed.all_of(some, state.library) if one.label] for some in rows]
        yield Batch(photos, objects, load_detections(session, ids))
        progress("Exporting", min(start + BATCH, len(every)), len(every))


def as_text(path: str) -> str:
    """Neither format can hold a path that isn't UTF-8. Its other bytes are written as \\xe9."""
    return path.encode(errors="surrogateescape").decode(errors="backslashreplace")
