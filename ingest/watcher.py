"""Keep the queue up to date: from the file system's events, and by scanning for mounts that send none."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress

import watchfiles

from cbir.collection import Collection
from cbir.errors import DatabaseAway
from cbir.places import cache_folder
from cbir.storage.sources import Source

from .excludes import Excludes
from .scan import scan

TICK_SECONDS = 1.0
RESCAN_SECONDS = 60
RESCAN_SHARE = 0.02  # Of the time, at most, so that a large, slow mount is scanned less often.
MOST_PATHS = 2000  # With more changes than this at once, a whole scan is quicker.
# macOS reports on a whole tree at once. Linux's inotify needs a watch on each folder, and watchfiles' own search
# for them follows links, enters excluded folders and gives up at the first unreadable one. So we list them.
WATCHES_TREES = sys.platform == "darwin"

Events = set[tuple[watchfiles.Change, str]]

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

    def _changes(self, sources: Sequence[Source]) -> Generator[set[bytes]]:
        """The paths that changed, at least once a tick. The first batch comes once watching has begun."""
        begun = False
        # The watcher fails on a name that isn't UTF-8, and when the system has no more watches to give.
        with suppress(OSError, RuntimeError, UnicodeError):
            for events in self._events(sources):
                begun = True
                yield {os.fsencode(path) for _, path in events}
        while not self.stopping.wait(TICK_SECONDS) and not begun:
            yield set()

    def _events(self, sources: Sequence[Source]) -> Iterator[Events]:
        roots = {source.path for source in sources if os.path.exists(source.path)}
        if WATCHES_TREES:
            yield from self._watch(roots)
            return
        barred = {str(self._photos.home), str(cache_folder())}
        files = set(filter(os.path.isfile, roots))
        watched = files | _folders(sources, roots, barred)
        watch = self._watch(watched)
        recheck = roots  # Folders may have been made between listing these and watching them.
        while (events := next(watch, None)) is not None:
            # A folder that is deleted and made again, or made readable, needs a new watch under its old path.
            tops = {
                path for change, path in events if change == watchfiles.Change.added or path not in watched
            }
            new = _folders(sources, tops, barred) | (_folders(sources, recheck, barred) - watched)
            if new:
                # A watch can't be added to. The old one is read to its end after the new has begun, so no
                # event falls between them.
                watched = files | new | set(filter(_is_readable_folder, watched))
                old, watch = watch, self._watch(watched)
                events |= next(watch, set()) | next(old, set())
                old.close()
                events |= {(watchfiles.Change.added, path) for path in new}
            recheck = {path for _, path in events} if new else set()
            yield events

    def _watch(self, paths: set[str]) -> Generator[Events]:
        return watchfiles.watch(
            *paths,
            watch_filter=None,
            debounce=400,
            step=80,
            stop_event=self.stopping,
            rust_timeout=500,
            yield_on_timeout=True,
            recursive=WATCHES_TREES,
            ignore_permission_denied=True,
        )


def _folders(sources: Sequence[Source], tops: Iterable[str], barred: set[str]) -> set[str]:
    """The folders at and below `tops` that a scan enters and that can be watched."""
    found: set[str] = set()
    tops = list(filter(_is_readable_folder, tops))
    for source in sources if tops else ():
        excludes, prefix = Excludes(source.excludes), source.path.rstrip("/") + "/"
        waiting, seen = [top for top in tops if f"{top}/".startswith(prefix)], set()
        while waiting:
            folder = waiting.pop()
            path = os.fsencode(folder)
            is_left_out = folder in barred or excludes.match(path, os.path.basename(path), True)
            if folder in seen or (is_left_out and folder != source.path):
                continue
            with suppress(OSError, UnicodeError), os.scandir(folder) as entries:
                below = [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]
                waiting += below
                seen.add(folder)
                # watchfiles fails on a name that isn't UTF-8, even when a scan only opens a folder of that name.
                # Such a folder and its parent are left to the scans.
                "".join([folder, *below]).encode()
                found.add(folder)
    return found


def _is_readable_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path) and os.access(path, os.R_OK)


def bring_up_to_date(photos: Collection, sources: Sequence[Source], changed: set[bytes]) -> None:
    """Scan all sources before dropping any photo, since a file may have moved from one to another."""
    if any([scan(photos, source, changed) for source in sources]):  # noqa: C419
        purge_orphans(photos)


def purge_orphans(photos: Collection) -> None:
    with photos.database.transaction() as session:
        session.run("lock_photos")
        session.run("purge_orphaned_photos")


def _identities(sources: Sequence[Source]) -> dict[Source, tuple[int, int] | None]:
    identities: dict[Source, tuple[int, int] | None] = dict.fromkeys(sources)
    for source in sources:
        with suppress(OSError):
            found = os.stat(source.path)
            identities[source] = found.st_dev, found.st_ino
    return identities
