"""Check the set-up and the collection's consistency, and mend what can be mended."""

import shutil
from collections.abc import Iterator

import msgspec
import numpy as np

from .analysis.encoder import encode
from .collection import Collection
from .errors import CbirError

LEAST_FREE = 2**28  # Bytes. Below this, Postgres may soon have no room for its log.


class Finding(msgspec.Struct, frozen=True):
    check: str
    ok: bool
    detail: str


def examine(photos: Collection) -> Iterator[Finding]:
    with photos.database.transaction(snapshot=True) as session:
        postgres, pgvector = session.rows("versions")[0]
        broken, lost, invalid = (
            session.value(n) for n in ("count_broken_photos", "count_lost_files", "count_bad_indexes")
        )
    yield Finding("database", True, f"Postgres {postgres}, pgvector {pgvector}")
    if photos.state.recipe.encoder != "none":
        try:
            encode(np.zeros((28, 28, 3), np.uint8))
            yield Finding("model", True, "runs")
        except CbirError as error:
            yield Finding("model", False, str(error))
    free = shutil.disk_usage(photos.home).free
    yield Finding("disk", free >= LEAST_FREE, f"{free / 1e9:.1f} GB free for {photos.home}")
    for source in photos.sources.states():
        yield Finding("source", True, f"{source.path}: {source.photos:,} photos, {source.offline:,} offline")
    for check, count, what in [
        ("photos", broken, "photos are stored in part"),
        ("files", lost, "files lack their analysis"),
        ("indexes", invalid, "indexes are invalid"),
    ]:
        yield Finding(
            check, not count, f"{count:,} {what}. Run `cbir doctor --repair`." if count else "consistent"
        )


def repair(photos: Collection) -> None:
    """Rebuild every index from its rows, and queue what is stored in part to be analysed again."""
    with photos.database.own_session() as session:
        session.run("rebuild_indexes")
    with photos.database.transaction() as session:
        session.run("lock_photos")
        for step in "drop_broken_analyses", "queue_unanalysed", "purge_orphaned_photos":
            session.run(step)
