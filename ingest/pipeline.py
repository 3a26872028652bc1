"""Work through the queue of pending files: read, analyse in parallel, and store in batches."""

import hashlib
import os
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass

from cbir.analysis.result import Analysis
from cbir.analysis.workers import Executor
from cbir.collection import Collection
from cbir.errors import BadInput, Unreadable
from cbir.files import read_image
from cbir.storage.photos import NewPhoto, store_photos
from cbir.storage.session import Session

BATCH = 32
FLUSH_SECONDS = 0.7  # The longest that a finished photo waits for its batch.
AHEAD = 4  # Files in hand for each worker, so that none idles while a batch is stored.


class RecipeChanged(Exception):
    """The analyses in hand are of a kind that the collection no longer holds."""


@dataclass(frozen=True)
class Outcome:
    location: int
    state: str
    hash: bytes | None = None
    reason: str | None = None


class Pipeline:
    """One pass over the queue. Other processes may be making theirs, and each file goes to one of them."""

    def __init__(
        self, photos: Collection, keeper: Session, executor: Executor, sources: Sequence[int]
    ) -> None:
        self._photos, self._keeper, self._executor, self._sources = photos, keeper, executor, list(sources)
        self._worker = secrets.randbits(62)
        keeper.run("hold_claims", worker=self._worker)
        self._recipe = photos.state.recipe
        self._running: dict[Future[Analysis], tuple[bytes, int]] = {}
        self._waiting: dict[bytes, list[int]] = {}  # The locations of each content that is not yet stored.
        self._analysed: list[NewPhoto] = []
        self._outcomes: list[Outcome] = []
        self._flushed = time.monotonic()
        self.done = 0

    def run(self, progress: Callable[[int, int], None]) -> None:
        for location, path in self._claimed():
            self._begin(location, path)
            while len(self._running) >= AHEAD * self._executor.size:
                self._collect(progress)
            self._flush_if_due(progress)
        while self._running:
            self._collect(progress)
        self._flush(progress)

    def _claimed(self) -> Iterator[tuple[int, bytes]]:
        while rows := self._keeper.rows(
            "claim_files", worker=self._worker, sources=self._sources, count=BATCH
        ):
            yield from ((location, path) for location, path, _, _ in sorted(rows, key=lambda row: -row[3]))

    def _begin(self, location: int, path: bytes) -> None:
        try:
            data = read_image(os.fsdecode(path))
        except BadInput as error:
            self._outcomes.append(Outcome(location, "skipped", reason=str(error)))
            return
        digest = hashlib.sha256(data).digest()
        if digest in self._waiting:
            self._waiting[digest].append(location)
        elif self._keeper.value("is_analysed", hash=digest):
            self._outcomes.append(Outcome(location, "photo", digest))
        else:
            self._waiting[digest] = [location]
            self._running[self._executor.submit(data, self._recipe)] = digest, len(data)

    def _collect(self, progress: Callable[[int, int], None]) -> None:
        for future in wait(self._running, FLUSH_SECONDS, FIRST_COMPLETED).done:
            digest, size = self._running.pop(future)
            try:
                self._analysed.append(NewPhoto(digest, size, future.result()))
            except Unreadable as error:
                self._outcomes += [
                    Outcome(i, "skipped", reason=str(error)) for i in self._waiting.pop(digest)
                ]
        self._flush_if_due(progress)

    def _flush_if_due(self, progress: Callable[[int, int], None]) -> None:
        if len(self._analysed) >= BATCH or time.monotonic() - self._flushed > FLUSH_SECONDS:
            self._flush(progress)

    def _flush(self, progress: Callable[[int, int], None]) -> None:
        """Photos and their locations go in together or not at all."""
        analysed, outcomes = self._analysed, self._outcomes
        self._analysed, self._outcomes, self._flushed = [], [], time.monotonic()
        outcomes += [
            Outcome(i, "photo", photo.hash) for photo in analysed for i in self._waiting.pop(photo.hash)
        ]
        if not outcomes:
            return
        with self._photos.database.transaction() as session:
            state = self._photos.states.get(session, hold=True)
            session.run("lock_photos")
            if state.recipe != self._recipe:
                raise RecipeChanged
            store_photos(session, state, analysed)
            self.done += session.run(
                "settle_files",
                worker=self._worker,
                ids=[outcome.location for outcome in outcomes],
                states=[outcome.state for outcome in outcomes],
                hashes=[outcome.hash for outcome in outcomes],
                reasons=[outcome.reason for outcome in outcomes],
            )
            left = session.value("pending_files", sources=self._sources)
        progress(self.done, self.done + left)
