"""The folders, files and archives that a collection draws on."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from ..errors import BadInput, NotFound
from ..files import whole_path
from .database import Database
from .session import Session

AnyPath = str | os.PathLike[str]


class Source(msgspec.Struct, frozen=True):
    id: int
    path: str
    excludes: tuple[str, ...]


class SourceState(Source, frozen=True):
    photos: int
    pending: int
    skipped: int
    offline: int  # Photos whose disk is away.


def load_sources(session: Session) -> list[Source]:
    return [
        Source(i, os.fsdecode(path), tuple(map(os.fsdecode, excludes)))
        for i, path, excludes in session.rows("sources")
    ]


class Sources:
    """`Collection.sources`. Adding one only records it; the daemon or `cbir ingest` takes in its photos."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Source]:
        with self._database.transaction() as session:
            return load_sources(session)

    def states(self) -> list[SourceState]:
        with self._database.transaction(snapshot=True) as session:
            counts = {row[0]: row[1:] for row in session.rows("source_counts")}
            return [
                SourceState(s.id, s.path, s.excludes, *counts.get(s.id, (0, 0, 0, 0)))
                for s in load_sources(session)
            ]

    def add(self, paths: Iterable[AnyPath], excludes: Sequence[str] | None = None) -> list[Source]:
        """Returns these sources, and those inside them. Without `excludes`, a known source keeps its own."""
        roots = [whole_path(path) for path in paths]
        patterns = None if excludes is None else [os.fsencode(pattern) for pattern in excludes if pattern]
        with self._database.transaction() as session:
            session.run("lock_photos")
            known = {source.path for source in load_sources(session)}
            for root in roots:
                if not os.path.exists(root) and str(root) not in known:  # noqa: PTH110  A known one may be unplugged.
                    raise BadInput(f"There is no folder or file {root}.")
                source = session.value("add_source", path=os.fsencode(root), excludes=patterns)
                if str(root) not in known:
                    session.run("adopt_files", source=source, path=os.fsencode(root))
            return [s for s in load_sources(session) if any(map(Path(s.path).is_relative_to, roots))]

    def remove(self, path: AnyPath) -> Source | None:
        """Take a source's photos out of the collection. The files, and what you taught from them, stay.

        If it lies inside another source, that takes over its photos, and is returned.
        """
        root = whole_path(path)
        with self._database.transaction() as session:
            session.run("lock_photos")
            around = [source for source in load_sources(session) if root.is_relative_to(source.path)]
            if not around or around[-1].path != str(root):
                raise NotFound(
                    f"{path} is not a source.",
                    "`cbir sources list` shows them; --exclude leaves out a part of one.",
                )
            source = around.pop()
            if around:
                session.run("hand_files_over", source=source.id, heir=around[-1].id)
            session.run("drop_source", path=os.fsencode(root))
            session.run("purge_orphaned_photos")
        return around[-1] if around else None

    def follow_home(self, downloads: Path) -> None:
        """Find the downloaded and dropped photos in `downloads`, after the collection's folder has moved."""
        if not downloads.is_dir():
            return
        new = os.fsencode(downloads)
        with self._database.transaction() as session:
            for source in load_sources(session):
                old = os.fsencode(source.path)
                if old == new or Path(source.path).name != downloads.name:
                    continue
                # Their names hold a hash, so no other folder's files are found here.
                some = (new + path[len(old) :] for path in session.column("some_files", source=source.id))
                if any(map(os.path.exists, some)):
                    session.run("lock_photos")
                    heir = session.value("add_source", path=new, excludes=None)
                    session.run("move_files", source=source.id, heir=heir, old=old, new=new)
                    session.run("drop_source", path=old)

    def pause(self, paused: bool = True) -> None:
        with self._database.transaction() as session:
            session.run("pause", paused=paused)

    def retry_skipped(self) -> int:
        """Queue the skipped files again, and return how many."""
        with self._database.transaction() as session:
            return session.run("retry_skipped")
