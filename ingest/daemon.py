"""Bring the collection up to date with its sources, once or for as long as it runs."""

import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from cbir.backlog import detection_backlog
from cbir.cataloguing import relabel
from cbir.collection import Collection
from cbir.errors import DatabaseAway
from cbir.executors.workers import Executor
from cbir.storage.session import Session
from cbir.storage.sources import Source
from cbir.teaching.renewal import take_over

from .batch import RecipeChanged
from .metadata import MetadataReader
from .pipeline import Pipeline
from .scan import follow_moves
from .watcher import TICK_SECONDS, Watcher, bring_up_to_date, purge_orphans
from .word_reader import WordReader

TRIES = 3  # In a row, for a single ingest whose database goes away. The daemon tries for ever.
STEADY_SECONDS = 20  # A try that lasts this long wasn't one of a row.


def update(photos: Collection, sources: Sequence[Source], executor: Executor) -> None:
    """Returns when every file of the sources is searchable, or recorded as skipped."""
    failures = 0
    while True:
        start = time.monotonic()
        try:
            bring_up_to_date(photos, sources, set())
            _work(photos, sources, executor, tidy=True)
            MetadataReader(photos).finish()
            detection_backlog(photos.database, photos.states, photos.progress).finish(executor)
            photos.words.finish(executor)
            return
        except DatabaseAway as error:
            failures = 1 if time.monotonic() - start > STEADY_SECONDS else failures + 1
            if failures >= TRIES:
                raise
            _wait_for_database(error)


def watch(photos: Collection, sources: Callable[[], list[Source]], executor: Executor) -> None:
    watcher, tidy = Watcher(photos, sources), True
    reader = WordReader(photos, executor)
    undetected = detection_backlog(photos.database, photos.states, photos.progress)

    def gives_way(session: Session) -> bool:
        return watcher.scanned.is_set() or bool(session.value("is_paused"))

    watcher.start()
    try:
        while watcher.is_alive():
            watcher.scanned.wait(TICK_SECONDS)
            watcher.scanned.clear()
            try:
                _work(photos, sources(), executor, tidy)
                tidy = False
                MetadataReader(photos).finish(gives_way)
                reader.work(watcher.scanned.is_set)
                undetected.cover(executor, gives_way)
            except DatabaseAway as error:
                _wait_for_database(error)
                tidy = True
        raise RuntimeError("the watcher failed")
    finally:
        watcher.stopping.set()
        watcher.join(TICK_SECONDS * 2)


def _work(photos: Collection, sources: Sequence[Source], executor: Executor, tidy: bool) -> None:
    """Empty the queue, and bring labels up to date. `tidy` clears up after a run that was cut short."""
    while True:
        is_renewing = photos.state.next_recipe is not None
        worked = photos.sources.all() if is_renewing else sources  # A new recipe is for every photo.
        with photos.database.transaction() as session:
            has_pending = session.value("has_pending_files", sources=[source.id for source in worked])
        if has_pending:
            with suppress(RecipeChanged), photos.database.own_session() as keeper:
                Pipeline(photos, keeper, executor, worked).run()
            tidy = True
        elif not (is_renewing and take_over(photos.database, photos.states, photos.progress)):
            break
    if tidy:
        follow_moves(photos, sources)
        purge_orphans(photos)
    relabel(photos.database, photos.states, photos.progress)


def _wait_for_database(error: DatabaseAway) -> None:
    print(f"{error} Trying again.", file=sys.stderr)
    time.sleep(TICK_SECONDS)
