"""The daemon's work on words. It runs behind everything else, and its troubles never stop ingestion."""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from cbir.collection import Collection
from cbir.errors import CbirError, DatabaseAway
from cbir.executors.workers import Executor
from cbir.models import owl, siglip
from cbir.storage.session import Session

RETRY_SECONDS = 600


class WordReader:
    def __init__(self, photos: Collection, executor: Executor) -> None:
        self._photos, self._executor = photos, executor
        self._fetching = threading.Thread()
        self._fetch_after = self._read_after = 0.0

    def work(self, has_news: Callable[[], bool]) -> None:
        """Have the models read the waiting photos, until the watcher `has_news` or the library changes."""
        words = self._photos.words
        with self._photos.database.transaction() as session:
            rows, version = session.rows("words"), session.value("collection_version")
        if not rows:
            return
        ((ready, problem),) = rows
        if not problem:  # Turning words on again clears it.
            self._fetch_after = self._read_after = 0
        can_read = ready and siglip.is_prepared()
        is_due = (
            time.monotonic() >= max(self._fetch_after, self._read_after) and not self._fetching.is_alive()
        )
        if is_due and (problem or not can_read or not owl.is_prepared()):
            self._fetching = threading.Thread(target=self._fetch, daemon=True)
            self._fetching.start()

        def gives_way(session: Session) -> bool:
            return has_news() or bool(session.value("must_leave_words", version=version))

        if can_read and time.monotonic() >= self._read_after:
            try:
                words.refit_kept()
                if words.backlog.cover(self._executor, gives_way) and owl.is_prepared():
                    words.second_looks.cover(self._executor, gives_way)
            except DatabaseAway:
                raise
            except CbirError as error:
                self._read_after = time.monotonic() + RETRY_SECONDS
                self._report(str(error))

    def _fetch(self) -> None:
        try:
            siglip.prepare()
            self._report(None)
            owl.graph_file()
        except (CbirError, OSError) as error:
            self._report(str(error))
            self._fetch_after = time.monotonic() + RETRY_SECONDS

    def _report(self, problem: str | None) -> None:
        if problem:
            print(problem, file=sys.stderr)
        with suppress(DatabaseAway), self._photos.database.transaction() as session:
            session.run("report_words", problem=problem)
