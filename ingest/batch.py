"""Analyse images in parallel, and store the results in batches, each in one transaction."""

import hashlib
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial

from cbir.analysis.faults import Fault
from cbir.analysis.result import Analysis
from cbir.cataloguing import Prepared, add_photos, prepare_photos
from cbir.collection import Collection
from cbir.errors import Unreadable
from cbir.executors.tasks import Analyse
from cbir.executors.workers import Executor
from cbir.storage.photos import NewPhoto, store_next_analyses
from cbir.storage.session import Session
from cbir.storage.state import State
from cbir.threads import threads

from .identity import follow_edits
from .metadata import MetadataReader
from .reading import Outcome

BATCH = 128
MOST_OUTCOMES = 500  # Each claim steps over the files that are claimed and not yet settled.
FLUSH_SECONDS = 1.5  # The longest that a finished photo waits for its batch, while others are being analysed.
AHEAD = 8  # Files in hand for each worker, so that none idles while more are claimed and read...
MOST_IN_HAND = 2**28  # ...unless they hold this many bytes.
LOW = 2  # Files submitted for each worker, at which more follow.


class RecipeChanged(Exception):
    """The analyses in hand are of a kind that the collection no longer holds."""


class Batcher:
    """Results are keyed by content hash throughout, so none can land on another photo."""

    def __init__(
        self,
        photos: Collection,
        keeper: Session,
        executor: Executor,
        worker: int,
        settled: Callable[[int], None],
    ) -> None:
        self._photos, self._keeper, self._executor = photos, keeper, executor
        self._worker, self._settled = worker, settled
        state = photos.state
        self._recipe, self._next_recipe = state.recipe, state.next_recipe
        self._held: dict[bytes, tuple[int, bytes]] = {}  # Sizes and contents, not yet submitted.
        self._running: dict[Future[Analysis], tuple[bytes, int, bool]] = {}  # Hash, size, and is it stored.
        self._waiting: dict[bytes, list[Outcome]] = {}  # For each content that is not yet stored.
        self._analysed: list[NewPhoto] = []
        self._renewed: list[NewPhoto] = []  # Stored photos, analysed by the next recipe.
        self._outcomes: dict[int, Outcome] = {}
        self._flushed = time.monotonic()
        # Several batches are labelled at once, and they are stored one by one, in order.
        self._labellers, self._storer = ThreadPoolExecutor(threads()), ThreadPoolExecutor(1)
        self._storing: deque[Future[int]] = deque()
        self._stored: deque[set[bytes]] = deque(maxlen=threads() + 1)  # The hashes of the last batches.
        self._metadata = MetadataReader(photos)

    def close(self) -> None:
        self._storer.shutdown(cancel_futures=True)
        self._labellers.shutdown(cancel_futures=True)

    def add(self, location: int, found: bytes | Outcome) -> None:
        if isinstance(found, Outcome):
            self._record([found])
            self._collect(0)
        else:
            self.add_photo(Outcome(location, "photo", hashlib.sha256(found).digest()), len(found), found)

    def add_photo(self, outcome: Outcome, size: int, data: bytes) -> None:
        digest = outcome.hash or b""
        if digest in self._waiting:
            self._waiting[digest].append(outcome)
        elif any(digest in hashes for hashes in self._stored):
            self._record([outcome])
        else:
            self._waiting[digest], self._held[digest] = [outcome], (size, data)
        # New files gather until there is one for each worker, so that one query asks of them all.
        if self._waiting.get(digest) != [outcome] or len(self._held) >= self._executor.size:
            self._collect(0)
        while self._is_full():
            self._collect()

    def is_busy(self) -> bool:
        """Wait a moment for what is in hand, and say whether more is."""
        self._collect()
        if not self._running:
            self._flush()
            self._finish_storing(0)
        return bool(self._running)

    def _record(self, outcomes: list[Outcome]) -> None:
        self._outcomes |= {outcome.location: outcome for outcome in outcomes}

    def _is_full(self) -> bool:
        sizes = [size for size, _ in self._held.values()] + [size for _, size, _ in self._running.values()]
        return len(sizes) >= AHEAD * self._executor.size or sum(sizes) > MOST_IN_HAND

    def _submit(self) -> None:
        """Before the workers run short, give them the held files whose content is new. One query asks of all."""
        if not self._held or len(self._running) > LOW * self._executor.size:
            return
        stored = {row[1]: row[2] for row in self._keeper.rows("analysed_photos", hashes=list(self._held))}
        for digest, (size, data) in self._held.items():
            is_stored, is_renewed = digest in stored, stored.get(digest)
            if recipe := None if is_renewed else self._next_recipe if is_stored else self._recipe:
                self._running[self._executor.submit(Analyse(recipe), data)] = digest, size, is_stored
            else:
                self._record(self._waiting.pop(digest))
        self._held = {}

    def _collect(self, patience: float = 0.3) -> None:
        self._submit()
        for future in wait(self._running, patience, FIRST_COMPLETED).done:
            digest, size, is_stored = self._running.pop(future)
            try:
                (self._renewed if is_stored else self._analysed).append(
                    NewPhoto(digest, size, future.result())
                )
            except Unreadable as error:
                skipped = partial(
                    Outcome, state="skipped", reason=str(error), unread=isinstance(error, Fault)
                )
                self._record([skipped(outcome.location) for outcome in self._waiting.pop(digest)])
        self._submit()
        self._finish_storing(len(self._storing))
        done = self._analysed + self._renewed
        outcomes = len(self._outcomes) + sum(len(self._waiting[photo.hash]) for photo in done)
        is_full = len(done) >= BATCH or outcomes >= MOST_OUTCOMES
        if is_full or time.monotonic() - self._flushed > FLUSH_SECONDS:
            self._flush()

    def _flush(self) -> None:
        """Hand a batch on, once there is room."""
        self._finish_storing(threads())
        done = self._analysed + self._renewed
        self._record([outcome for photo in done for outcome in self._waiting.pop(photo.hash)])
        if self._outcomes:
            self._stored.append({photo.hash for photo in done})
            new = self._labellers.submit(self._prepare, self._analysed)
            self._storing.append(
                self._storer.submit(self._store, new, self._renewed, list(self._outcomes.values()))
            )
        self._analysed, self._renewed, self._outcomes, self._flushed = [], [], {}, time.monotonic()

    def _finish_storing(self, left: int) -> None:
        """Wait until no more than so many batches are on their way."""
        while self._storing and (len(self._storing) > left or self._storing[0].done()):
            self._settled(self._storing.popleft().result())

    def _checked(self, state: State) -> State:
        if (state.recipe, state.next_recipe) != (self._recipe, self._next_recipe):
            raise RecipeChanged
        return state

    def _prepare(self, analysed: list[NewPhoto]) -> Prepared | None:
        return prepare_photos(self._checked(self._photos.state), analysed) if analysed else None

    def _store(
        self, labelling: Future[Prepared | None], renewed: list[NewPhoto], outcomes: list[Outcome]
    ) -> int:
        new = labelling.result()
        with self._photos.database.transaction() as session:
            self._checked(self._photos.states.get(session, hold=True))
            session.run("lock_photos")
            if new:
                follow_edits(session, new.photos, {one.location: one.hash for one in outcomes if one.hash})
                add_photos(session, self._photos.states, new)
            store_next_analyses(session, renewed)
            count: int = session.value(
                "settle_files",
                worker=self._worker,
                ids=[outcome.location for outcome in outcomes],
                states=[outcome.state for outcome in outcomes],
                hashes=[outcome.hash for outcome in outcomes],
                reasons=[
                    outcome.reason and outcome.reason.encode(errors="replace").decode().replace("\0", "")
                    for outcome in outcomes
                ],
                unread=[outcome.unread for outcome in outcomes],
            )
        self._metadata.read_batch()  # While the files are still in the system's cache.
        return count
