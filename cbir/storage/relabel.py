"""Bring labels up to date with the library, from stored features alone."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from threadpoolctl import threadpool_limits

from ..analysis.regions import Regions
from ..progress import Progress
from ..threads import threads
from .database import Database
from .photos import label_photos, load_columns, store_parts, unpack_regions
from .session import Session
from .state import StateCache

REGIONS_AT_ONCE = 2560  # Enough to hide NumPy's overhead, and few enough to stay in the processor's cache.


def relabel(database: Database, states: StateCache, progress: Progress) -> None:
    """Relabel the stale photos, a batch to a transaction, so that search goes on."""
    _in_batches(database, states, "stale_photos", relabel_photos, partial(progress, "Relabelling"))


def fill_index(database: Database, states: StateCache, progress: Progress) -> None:
    """Make the index's rows for photos that lack them, as after a migration."""
    _in_batches(database, states, "unindexed_photos", _index_photos, partial(progress, "Indexing"))


def _in_batches(
    database: Database,
    states: StateCache,
    query: str,
    work: Callable[[Session, StateCache, Sequence[int]], object],
    progress: Callable[[int, int], None],
) -> None:
    with database.transaction() as session:
        state = states.get(session)
        ids = sorted(session.column(query, version=state.version))
    if not ids:
        return
    size, done = REGIONS_AT_ONCE // state.recipe.capacity, 0

    def one_batch(start: int) -> int:
        with database.transaction() as session:
            work(session, states, batch := ids[start : start + size])
        return len(batch)

    with threadpool_limits(1), ThreadPoolExecutor(threads()) as pool:
        for count in pool.map(one_batch, range(0, len(ids), size)):
            done += count
            progress(done, len(ids))


def _index_photos(session: Session, states: StateCache, ids: Sequence[int]) -> None:
    if found := relabel_photos(session, states, ids):
        session.run("drop_parts", ids=found[0])
        store_parts(session, *found)


def relabel_photos(
    session: Session, states: StateCache, ids: Sequence[int]
) -> tuple[list[int], Regions] | None:
    """Returns the ids and regions of those that are still there."""
    state = states.get(session, hold=True)
    dropped = session.column("drop_labellings", ids=list(ids))
    found, columns = load_columns(session, dropped, "geometries", "appearances")
    if not found:
        return None
    regions = unpack_regions(state.recipe, *columns)
    label_photos(session, state, found, regions)
    return found, regions
