"""Bring labels up to date with the library, from stored features alone."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_limits

from ..analysis.workers import cores
from ..progress import Progress
from .database import Database
from .photos import label_photos, unpack_regions
from .session import Session
from .state import StateCache

REGIONS_AT_ONCE = 2560  # Enough to hide NumPy's overhead, and few enough to stay in the processor's cache.
MOST_THREADS = 4


def relabel(database: Database, states: StateCache, progress: Progress) -> int:
    """Relabel the stale photos, a batch to a transaction, so that search goes on. Returns how many."""
    with database.transaction() as session:
        state = states.get(session)
        stale = sorted(session.column("stale_photos", version=state.version))
    if not stale:
        return 0
    size, done = REGIONS_AT_ONCE // state.recipe.capacity, 0
    batches = [stale[start : start + size] for start in range(0, len(stale), size)]

    def one_batch(ids: list[int]) -> int:
        with database.transaction() as session:
            relabel_photos(session, states, ids)
        return len(ids)

    with threadpool_limits(1), ThreadPoolExecutor(min(cores(), MOST_THREADS)) as threads:
        for count in threads.map(one_batch, batches):
            done += count
            progress("Relabelling", done, len(stale))
    return done


def relabel_photos(session: Session, states: StateCache, ids: Sequence[int]) -> None:
    state = states.get(session, hold=True)
    rows = session.rows("regions", ids=session.column("drop_labellings", ids=list(ids)))
    if rows:
        found, geometries, appearances = zip(*rows, strict=True)
        label_photos(session, state, found, unpack_regions(state, geometries, appearances))
