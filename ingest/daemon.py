"""Bring the collection up to date with its sources, once or for as long as it runs."""

import time
from collections.abc import Sequence
from contextlib import suppress

import watchfiles

from cbir.analysis.workers import Executor
from cbir.collection import Collection
from cbir.progress import Progress
from cbir.storage.relabel import relabel
from cbir.storage.sources import Source

from .pipeline import Pipeline, RecipeChanged
from .scan import scan


def update(photos: Collection, sources: Sequence[Source], executor: Executor, progress: Progress) -> None:
    """Returns when every file of the sources is searchable, or recorded as skipped."""
    for source in sources:
        scan(photos.database, source)
    ids = [source.id for source in sources]
    while True:
        with suppress(RecipeChanged):
            _drain(photos, ids, executor, progress)
            break
    with photos.database.transaction() as session:
        session.run("lock_photos")
        session.run("drop_homeless_photos")
    relabel(photos.database, photos.states, progress)


def _drain(photos: Collection, sources: list[int], executor: Executor, progress: Progress) -> None:
    with photos.database.own_session() as keeper:
        pipeline = Pipeline(photos, keeper, executor, sources)
        while keeper.value("pending_files", sources=sources):
            before = pipeline.done
            pipeline.run(lambda done, total: progress("Ingesting", done, total))
            if pipeline.done == before:
                time.sleep(0.2)  # Another process has the rest in hand.


def watch(photos: Collection, sources: Sequence[Source], executor: Executor, progress: Progress) -> None:
    paths = [source.path for source in sources if source.path.exists()]
    first = True
    for changes in watchfiles.watch(*paths, watch_filter=None, rust_timeout=200, yield_on_timeout=True):
        if first or changes or photos.status().pending:
            update(photos, sources, executor, progress)
        first = False
