"""Photos that wait for a model to read their thumbnails. That needs no file, and gives way to all other work."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .analysis.detections import Detections
from .cataloguing import relabel_photos
from .executors.tasks import Detect, LookAgain, Task
from .executors.workers import Executor, in_order
from .progress import Progress
from .storage.annotations import marks_of_photos
from .storage.database import Database
from .storage.photos import load_detections
from .storage.session import Session
from .storage.state import StateCache

BATCH = 64
FLUSH_SECONDS = 2.0  # The most work that a crash can cost.
IDLE_SECONDS = 0.3


@dataclass(frozen=True)
class Backlog[Result]:
    database: Database
    states: StateCache
    progress: Progress
    name: str  # In the names of its queries.
    title: str
    task: Task[Result]
    store: Callable[
        [Session, dict[int, Result | None]], None
    ]  # By id, with None for a photo that has no thumbnail.

    def finish(self, executor: Executor) -> None:
        """Work through it, or wait for the process that is doing so."""
        while not self.cover(executor, lambda session: bool(session.value("is_paused"))):
            time.sleep(IDLE_SECONDS)

    def cover(self, executor: Executor, gives_way: Callable[[Session], bool]) -> bool:
        """Work through it, newest first, until it `gives_way`. Returns whether it is empty."""
        with self.database.transaction() as session:
            if not session.value(f"has_{self.name}_backlog"):
                return True
            if gives_way(session):
                return False
        with self.database.own_session() as keeper:
            if not keeper.value(f"hold_{self.name}_backlog"):
                return False
            found: dict[int, Result | None] = {}
            total, flushed = keeper.value(f"count_{self.name}_backlog"), time.monotonic()
            # Few are in flight, so that a new file finds the workers nearly idle.
            futures = in_order(executor, self._thumbnails(keeper), self.task, ahead=executor.size)
            for done, ((photo, has_thumbnail), future) in enumerate(futures, 1):
                found[photo] = future.result() if has_thumbnail else None
                self.progress(self.title, done, max(done, total))
                if gives_way(keeper):
                    break
                if len(found) >= BATCH or time.monotonic() - flushed > FLUSH_SECONDS:
                    self._flush(found)
                    found, flushed = {}, time.monotonic()
            self._flush(found)
            return not keeper.value(f"has_{self.name}_backlog")

    def _flush(self, found: dict[int, Result | None]) -> None:
        with self.database.transaction() as session:
            self.states.get(session, hold=True)  # Before the photos, as ingests take the two.
            session.run("lock_photos")
            self.store(session, found)
            relabel_photos(session, self.states, list(found))

    def _thumbnails(self, session: Session) -> Iterator[tuple[tuple[int, bool], bytes]]:
        before = 2**63 - 1
        while rows := session.rows(f"next_of_{self.name}_backlog", before=before, count=BATCH):
            yield from (((photo, bool(jpeg)), jpeg or b"") for photo, jpeg in rows)
            before = rows[-1][0]


def detection_backlog(database: Database, states: StateCache, progress: Progress) -> Backlog[bytes]:
    """The photos of an upgraded collection."""

    def store(session: Session, found: dict[int, bytes | None]) -> None:
        session.run("store_detections", ids=list(found), records=[one or b"" for one in found.values()])

    return Backlog(database, states, progress, "detection", "Finding things", Detect(), store)


def second_look_backlog(database: Database, states: StateCache, progress: Progress) -> Backlog[Detections]:
    """The photos that OWL-ViT has yet to see, while words are on."""

    def store(session: Session, found: dict[int, Detections | None]) -> None:
        from .analysis.second_look import fused

        stored = load_detections(session, list(found))
        # A mark follows the outline that fits it best, so new outlines could move it to another thing.
        marked = {
            photo
            for photo, _, marks in marks_of_photos(session, list(found))
            if any(mark.is_thing for mark in marks)
        }
        records = []
        for row, (photo, second) in enumerate(found.items()):
            own = stored[row : row + 1]
            records += (
                fused(own, second) if second and own.used.any() and photo not in marked else own
            ).pack()
        session.run("store_fused_detections", ids=list(found), records=records)

    return Backlog(database, states, progress, "second_look", "Looking closer", LookAgain(), store)
