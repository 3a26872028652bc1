"""Work through the queue of pending files, newest first. Other processes may too, and each file goes to one."""

import os
import secrets
import time
from collections.abc import Sequence
from contextlib import closing
from typing import IO

from cbir import archives
from cbir.analysis.formats import HEAD, image_format
from cbir.collection import Collection
from cbir.executors.workers import Executor
from cbir.storage.originals import open_regular
from cbir.storage.session import Session
from cbir.storage.sources import Source

from .batch import Batcher
from .excludes import Excludes
from .reading import Outcome, failed, read_image

CLAIMED = 8  # Files at a time, for each worker. A new file, or a pause, waits for no more than these.
IDLE_SECONDS = 0.2
RECOUNT_SECONDS = 2


class Pipeline:
    def __init__(
        self, photos: Collection, keeper: Session, executor: Executor, sources: Sequence[Source]
    ) -> None:
        """`keeper` is a connection of this pipeline's own. Its claims last as long as that does."""
        self._photos, self._keeper, self._sources = photos, keeper, [source.id for source in sources]
        self._excludes = {source.id: Excludes(source.excludes) for source in sources}
        self._worker, self._at_once = secrets.randbits(62), CLAIMED * executor.size
        keeper.run("hold_claims", worker=self._worker)
        self._batcher = Batcher(photos, keeper, executor, self._worker, self._report)
        self._done, self._total, self._counted = 0, 0, -float("inf")

    def run(self) -> None:
        """Returns when the sources have no file pending."""
        with closing(self._batcher):
            self._empty_queue()
        if self._done < self._total:
            self._photos.progress("Ingesting", self._done, self._done)

    def _empty_queue(self) -> None:
        while True:
            claimed = self._keeper.rows(
                "claim_files", worker=self._worker, sources=self._sources, count=self._at_once
            )
            for _, location, path, source in sorted(claimed, reverse=True):
                self._take(location, path, self._excludes[source])
            if claimed or self._batcher.is_busy():
                continue
            if not self._keeper.value("has_pending_files", sources=self._sources):
                break
            time.sleep(IDLE_SECONDS)  # Ingestion is paused, or another process has the rest in hand.

    def _take(self, location: int, path: bytes, excludes: Excludes) -> None:
        try:
            with open_regular(path) as file:
                if archives.is_archive(path) and not image_format(os.pread(file.fileno(), HEAD, 0)):
                    found: bytes | Outcome = self._unpack(location, path, file, excludes)
                else:
                    found = read_image(location, path, os.fstat(file.fileno()).st_size, lambda: file)
        except OSError as error:
            members = self._keeper.column("claim_waiting_members", archive=location, worker=self._worker)
            for unread in [*members, location]:
                self._do_without(unread, path, error)
        else:
            self._batcher.add(location, found)

    def _do_without(self, location: int, path: bytes, error: OSError) -> None:
        """A photo whose file can't be read just now stays. If it needs analysing again, its thumbnail serves."""
        if known := self._keeper.rows("last_known_photo", id=location):
            digest, size, thumbnail = known[0]
            self._batcher.add_photo(Outcome(location, "photo", digest, unread=True), size, thumbnail)
        elif isinstance(error, FileNotFoundError):
            self._batcher.add(location, Outcome(location, "other", unread=True))
        elif archives.is_archive(path):
            self._batcher.add(
                location,
                Outcome(location, "skipped", reason=f"it can't be read: {error.strerror}", unread=True),
            )
        else:
            self._batcher.add(
                location, failed(location, path, f"it can't be read: {error.strerror}", unread=True)
            )

    def _unpack(self, archive: int, path: bytes, file: IO[bytes], excludes: Excludes) -> Outcome:
        """The archive stays pending until all its members are stored, so a crash only means reading it again."""
        claim, outcome = {"archive": archive, "worker": self._worker}, Outcome(archive, "archive")
        try:
            for member in archives.members(file):
                if excludes.match_below(path, member.name):
                    continue
                while self._keeper.value("is_paused"):
                    if not self._batcher.is_busy():
                        time.sleep(IDLE_SECONDS)
                location = self._keeper.value("claim_member", name=member.name, size=member.size, **claim)
                if location is None:
                    break
                try:
                    found = read_image(location, member.name, member.size, member.open)
                except archives.DAMAGE as error:
                    found = failed(location, member.name, f"it can't be read from its archive ({error})")
                self._batcher.add(location, found)
        except archives.DAMAGE as error:
            outcome = Outcome(
                archive, "skipped", reason=f"the archive is damaged or cut off ({str(error).splitlines()[0]})"
            )
        while self._batcher.is_busy():
            pass
        self._keeper.run("drop_old_members", **claim)
        return outcome

    def _report(self, settled: int) -> None:
        self._done += settled
        if self._done >= self._total or time.monotonic() - self._counted > RECOUNT_SECONDS:
            self._total = self._done + self._keeper.value("pending_files", sources=self._sources)
            self._counted = time.monotonic()
        self._photos.progress("Ingesting", self._done, self._total)
