"""Bring labels up to date with the library, from stored features alone."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_limits

from ..analysis.workers import cores
from ..recognition.labelling import label
from .database import Database
from .photos import store_labels, unpack_regions
from .state import StateCache

REGIONS_AT_ONCE = 2560  # Enough to hide NumPy's overhead, and few enough to stay in the processor's cache.
MOST_THREADS = 4


def relabel(
    database: Database, states: StateCache, progress: Callable[[int, int], None] | None = None
) -> int:
    """Relabel the stale photos, a batch to a transaction, so that search goes on. Returns how many."""
    with database.transaction() as session:
        state = states.get(session)
        stale = sorted(session.column("stale_photos", version=state.version))
    if not stale:
        return 0
    size, done = REGIONS_AT_ONCE // state.recipe.capacity, 0
    batches = [stale[start : start + size] for start in range(0, len(stale), size)]
    with threadpool_limits(1), ThreadPoolExecutor(min(cores(), MOST_THREADS)) as threads:
        for count in threads.map(lambda ids: relabel_photos(database, states, ids), batches):
            done += count
            if progress:
                progress(done, len(stale))
    return done


def relabel_photos(database: Database, states: StateCache, ids: Sequence[int]) -> int:
    with database.transaction() as session:
        state = states.get(session, hold=True)
        rows = session.rows("regions", ids=session.column("drop_labellings", ids=list(ids)))
        if rows:
            found, geometries, appearances = zip(*rows, strict=True)
            regions = unpack_regions(state, geometries, appearances)
            store_labels(session, state, found, regions, label(regions, state.library))
    return len(ids)
