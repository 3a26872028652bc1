"""Keep the queue up to date: from the file system's events, and by scanning for mounts that send none."""

import logging
import os
import threading
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress

import watchfiles

from cbir.collection import Collection
from cbir.errors import DatabaseAway
from cbir.storage.sources import Source

from .scan import scan

TICK_SECONDS = 1.0
RESCAN_SECONDS = 60
RESCAN_SHARE = 0.02  # Of the time, at most, so that a large, slow mount is scanned less often.
MOST_PATHS = 2000  # With more changes than this at once, a whole scan is quicker.

logging.getLogger("watchfiles").setLevel(logging.ERROR)


class Watcher(threading.Thread):
    def __init__(self, photos: Collection, sources: Callable[[], list[Source]]) -> None:
        super().__init__(daemon=True)
        self._photos, self._sources = photos, sources
        self.stopping = threading.Event()
        self.scanned = threading.Event()  # Set after each scan, for whoever works through the queue.

    def run(self) -> None:
        while not self.stopping.is_set():
            try:
                self._follow(self._sources())
            except DatabaseAway:
                self.stopping.wait(TICK_SECONDS)

    def _follow(self, sources: Sequence[Source]) -> None:
        """Until the sources change, or one's disk comes or goes."""
        identities, due = _identities(sources), 0.0
        with closing(self._changes(sources)) as batches:
            for changed in batches:
                if _identities(self._sources()) != identities:
                    return
                start, is_whole = time.monotonic(), time.monotonic() >= due or len(changed) > MOST_PATHS
                if is_whole or changed:
                    bring_up_to_date(self._photos, sources, set() if is_whole else changed)
                    self.scanned.set()
                if is_whole:
                    due = time.monotonic() + max(RESCAN_SECONDS, (time.monotonic() - start) / RESCAN_SHARE)

    def _changes(self, sources: Sequence[Source]) -> Generator[set[bytes], None, None]:
        """The paths that changed, at least once a tick. The first batch comes once watching has begun."""
        paths = [source.path for source in sources if os.path.exists(source.path)]
        begun = False
        # The watcher fails on a name that isn't UTF-8, and when the system has no more watches to give.
        with suppress(OSError, RuntimeError, UnicodeError):
            for events in watchfiles.watch(
                *paths,
                watch_filter=None,
                debounce=400,
                step=80,
                stop_event=self.stopping,
                rust_timeout=500,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            ):
                begun = True
                yield {os.fsencode(path) for _, path in events}
        while not self.stopping.wait(TICK_SECONDS) and not begun:
            yield set()


def bring_up_to_date(photos: Collection, sources: Sequence[Source], changed: set[bytes]) -> None:
    """Scan all sources before dropping any photo, since a file may have moved from one to another."""
    if any([scan(photos, source, changed) for source in sources]):  # noqa: C419
        drop_homeless(photos)


def drop_homeless(photos: Collection) -> None:
    with photos.database.transaction() as session:
        session.run("lock_photos")
        session.run("drop_homeless_photos")


def _identities(sources: Sequence[Source]) -> dict[Source, tuple[int, int] | None]:
    identities: dict[Source, tuple[int, int] | None] = dict.fromkeys(sources)
    for source in sources:
        with suppress(OSError):
            found = os.stat(source.path)
            identities[source] = found.st_dev, found.st_ino
    return identities
