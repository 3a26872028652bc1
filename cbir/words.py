"""Turn words on and off, and give each photo its image embedding. That reads thumbnails, never the files."""

import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass

from pgvector import HalfVector

from .arrays import Array
from .executors.workers import Executor, Workers, in_order
from .models import siglip
from .progress import Progress
from .storage.database import Database
from .storage.session import Session

BATCH = 64
FLUSH_SECONDS = 2.0  # The most work that a crash can cost.
IDLE_SECONDS = 0.3


@dataclass(frozen=True)
class EmbedImage:
    """The task of computing a thumbnail's image embedding."""

    def prepare(self, quantised: bool = True) -> None:
        siglip.model_file(siglip.PICTURE, quantised)
        siglip.model_file(siglip.POOL)

    def __call__(self, data: bytes) -> Array:
        from .analysis.embeddings import image_embedding

        return image_embedding(data)


class Words:
    """`Collection.words`."""

    def __init__(self, database: Database, progress: Progress) -> None:
        self._database, self._progress = database, progress

    def enable(self, wait: bool = True, executor: Executor | None = None) -> None:
        """Get the model, and return when every photo has an image embedding. Without `wait`, the daemon does both."""
        if wait:
            siglip.prepare()
        with self._database.transaction() as session:
            session.run("lock_photos")
            session.run("turn_words_on", ready=wait)
        if wait:
            with nullcontext(executor) if executor else Workers() as workers:
                self.finish(workers)

    def disable(self) -> None:
        with self._database.transaction() as session:
            session.run("lock_photos")
            session.run("turn_words_off")

    def finish(self, executor: Executor) -> None:
        """Embed the waiting photos, or wait for the process that is doing so."""
        while not self.cover(executor, lambda session: bool(session.value("is_paused"))):
            time.sleep(IDLE_SECONDS)
        if siglip.is_prepared():
            with self._database.transaction() as session:
                session.run("report_words", problem=None)

    def cover(self, executor: Executor, gives_way: Callable[[Session], bool]) -> bool:
        """Work through the queue, newest first, until it `gives_way`. Returns whether it is empty."""
        with self._database.transaction() as session:
            if not session.value("has_waiting_embeddings"):
                return True
            if gives_way(session):
                return False
        with self._database.own_session() as keeper:
            if not keeper.value("hold_embedding_queue"):
                return False
            found: dict[int, HalfVector | None] = {}
            total, flushed = keeper.value("waiting_embeddings"), time.monotonic()
            # Few are in flight, so that a new file finds the workers nearly idle.
            futures = in_order(executor, _thumbnails(keeper), EmbedImage(), ahead=executor.size)
            for done, ((photo, has_thumbnail), future) in enumerate(futures, 1):
                found[photo] = HalfVector(future.result()) if has_thumbnail else None
                self._progress("Reading for words", done, max(done, total))
                if gives_way(keeper):
                    break
                if len(found) >= BATCH or time.monotonic() - flushed > FLUSH_SECONDS:
                    self._store(found)
                    found, flushed = {}, time.monotonic()
            self._store(found)
            return not keeper.value("has_waiting_embeddings")

    def _store(self, found: dict[int, HalfVector | None]) -> None:
        with self._database.transaction() as session:
            session.run("lock_photos")
            vectors = [vector and vector.to_text() for vector in found.values()]
            session.run("store_embeddings", ids=list(found), vectors=vectors)
            session.run("restamp", kinds=["image_embedding"], ids=list(found))


def _thumbnails(session: Session) -> Iterator[tuple[tuple[int, bool], bytes]]:
    before = 2**63 - 1
    while rows := session.rows("next_embeddings", before=before, count=BATCH):
        yield from (((photo, bool(jpeg)), jpeg or b"") for photo, jpeg in rows)
        before = rows[-1][0]
