"""The daemon's work on words. It runs behind everything else, and its troubles never stop ingestion."""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from cbir.collection import Collection
from cbir.errors import CbirError, DatabaseAway
from cbir.executors.workers import Executor
from cbir.models import siglip
from cbir.storage.session import Session

RETRY_SECONDS = 600


class WordReader:
    def __init__(self, photos: Collection, executor: Executor) -> None:
        self._photos, self._executor = photos, executor
        self._fetching: threading.Thread | None = None
        self._failed = -float("inf")

    def work(self, has_news: Callable[[], bool]) -> None:
        """Give waiting photos their image embeddings, until the watcher `has_news` or the library changes."""
        with self._photos.database.transaction() as session:
            rows, version = session.rows("words"), session.value("collection_version")
        if not rows or (self._fetching and self._fetching.is_alive()):
            return
        ((ready, problem),) = rows
        if problem and time.monotonic() - self._failed < RETRY_SECONDS:  # Turning words on again clears it.
            return
        if problem or not ready or not siglip.is_prepared():
            self._fetching = threading.Thread(target=self._fetch, daemon=True)
            self._fetching.start()
            return

        def gives_way(session: Session) -> bool:
            return has_news() or bool(session.value("must_leave_words", version=version))

        try:
            self._photos.words.refit_kept()
            self._photos.words.backlog.cover(self._executor, gives_way)
        except DatabaseAway:
            raise
        except CbirError as error:
            self._report(str(error))

    def _fetch(self) -> None:
        try:
            siglip.prepare()
        except (CbirError, OSError) as error:
            self._report(str(error))
        else:
            self._report(None)

    def _report(self, problem: str | None) -> None:
        if problem:
            self._failed = time.monotonic()
            print(problem, file=sys.stderr)
        with suppress(DatabaseAway), self._photos.database.transaction() as session:
            session.run("report_words", problem=problem)
