"""Compare a source with what the database knows of it, and queue what is new or changed."""

import os
from collections.abc import Container, Iterator
from contextlib import suppress

from cbir.storage.database import Database
from cbir.storage.sources import Source, load_sources


def scan(database: Database, source: Source) -> None:
    with database.transaction() as session:
        known = {
            path: (size, modified) for path, size, modified in session.rows("source_files", source=source.id)
        }
        others = {os.fsencode(other.path) for other in load_sources(session) if other != source}
    changed = [
        (path, found.st_size, found.st_mtime_ns)
        for path, found in _walk(os.fsencode(source.path), others)
        if known.pop(path, None) != (found.st_size, found.st_mtime_ns)
    ]
    with database.transaction() as session:
        if changed:
            paths, sizes, modified = map(list, zip(*changed, strict=True))
            session.run("queue_files", source=source.id, paths=paths, sizes=sizes, modified=modified)
        if known:
            session.run("drop_files", paths=list(known))


def _walk(root: bytes, others: Container[bytes]) -> Iterator[tuple[bytes, os.stat_result]]:
    if os.path.isfile(root):  # noqa: PTH113
        yield root, os.stat(root)  # noqa: PTH116
    folders = [root]
    while folders:
        with suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                if entry.path in others:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                elif entry.is_file() and entry.name.lower().endswith((b".jpg", b".jpeg")):
                    yield entry.path, entry.stat()
