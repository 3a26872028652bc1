"""Compare a source with what the database knows of it: queue what is new or changed, and drop what is deleted.

A file that is missing is only deleted if the place where it was is plainly still there.
"""

import os
from collections.abc import Collection as Some
from collections.abc import Iterator, Sequence

import psutil

from cbir.collection import Collection
from cbir.places import cache_folder
from cbir.storage.sources import Source, load_sources

from .excludes import Excludes
from .walk import Stamp, Walk

QUEUED_AT_ONCE = 2000  # A large first scan hands its files over as it goes.
NO_STAMP = (-1, -1, -1)


def scan(photos: Collection, source: Source, changed: Some[bytes] = ()) -> bool:
    """Scan the whole source, or only these paths in it. Returns whether any file was found missing."""
    root, excludes = os.fsencode(source.path), Excludes(source.excludes)
    with photos.database.transaction() as session:
        barred = {os.fsencode(other.path) for other in load_sources(session) if other.id != source.id}
        barred |= {os.fsencode(photos.home), os.fsencode(cache_folder())}
        barred = {path for path in barred if path.startswith(root.rstrip(b"/") + b"/")}
        tops = list(_outermost(root, changed, barred, excludes)) if changed else [root]
        rows = (
            session.rows("files_under", source=source.id, tops=tops)
            if changed
            else session.rows("source_files", source=source.id)
        )
        mounts = set(session.value("source_mounts", source=source.id) or ()) | _mounts(root)
    known = {row[0]: row[1:4] for row in rows}
    offline, count = {row[0] for row in rows if row[4]}, len(rows)
    del rows

    walk, queue, is_large = Walk(excludes, barred), [], False
    for top in tops:
        for path, stamp in walk.files(top):
            if known.pop(path, None) != stamp:
                queue.append((path, stamp))
                if len(queue) >= QUEUED_AT_ONCE:
                    _queue(photos, source, queue)
                    queue, is_large = [], True
    _queue(photos, source, queue)
    if is_large:
        with photos.database.transaction() as session:
            session.run("analyse_files")

    # A link that once led to a photo is offline. Others have no stamp, and stay listed while the walk meets them.
    passed = {path: why for path, why in walk.passed_over.items() if known.get(path, NO_STAMP) == NO_STAMP}
    ended = [path for path, stamp in known.items() if stamp == NO_STAMP and path not in passed]
    known = {path: stamp for path, stamp in known.items() if stamp != NO_STAMP}

    mounts |= (mounted := _mounts(root))
    gone_mounts = {mount for mount in mounts - mounted if not os.path.ismount(mount)}
    seems_away = bool(known) and _seems_away(source, len(known) == count == 1)
    doubtful = walk.unreadable | gone_mounts | ({root} if seems_away else set())
    away = {path for path in known if not doubtful.isdisjoint(_upwards(path))} if doubtful else set()
    deleted = [*(known.keys() - away), *ended]
    with photos.database.transaction() as session:
        session.run("lock_photos")
        for paths, is_offline in (away - offline, True), (offline - known.keys(), False):
            if paths:
                session.run("mark_offline", paths=list(paths), offline=is_offline)
        if deleted:
            session.run("drop_files", paths=deleted)
        if passed:
            session.run(
                "record_passed_over", source=source.id, paths=list(passed), reasons=list(passed.values())
            )
        session.run(
            "record_mounts",
            vanished=seems_away and not gone_mounts and root not in walk.unreadable,
            source=source.id,
            mounts=sorted(mounts if away or changed else mounts - gone_mounts),
        )
    return bool(deleted or away - offline)


def follow_moves(photos: Collection, sources: Sequence[Source]) -> None:
    """Look whether the files that turned up in these sources are still in the others that had them."""
    with photos.database.transaction() as session:
        twins: dict[int, list[bytes]] = dict(
            session.rows("files_with_twins", sources=[s.id for s in sources])
        )
        others = [source for source in load_sources(session) if source.id in twins]
    for source in others:
        scan(photos, source, set(twins[source.id]))


def _mounts(root: bytes) -> set[bytes]:
    """The mount points in or above a folder. Only the system's table shows a bind mount."""
    places = {os.fsencode(partition.mountpoint) for partition in psutil.disk_partitions(all=True)}
    return {place for place in places if root in _upwards(place) or place in _upwards(root)}


def _queue(photos: Collection, source: Source, files: Sequence[tuple[bytes, Stamp]]) -> None:
    if not files:
        return
    sizes, modified, changed = map(list, zip(*(stamp for _, stamp in files), strict=True))
    with photos.database.transaction() as session:
        session.run("lock_photos")
        if session.value("hold_source", source=source.id):  # It may have been removed meanwhile.
            paths = [path for path, _ in files]
            session.run(
                "queue_files", source=source.id, paths=paths, sizes=sizes, modified=modified, changed=changed
            )


def _outermost(root: bytes, paths: Some[bytes], barred: set[bytes], excludes: Excludes) -> Iterator[bytes]:
    """Those of the paths that a scan of the source would reach, less those inside others."""
    for path in paths:
        above = list(_upwards(path))
        if root in above and not any(place in paths for place in above[1 : above.index(root) + 1]):
            between = above[: above.index(root)]
            is_linked = any(os.path.islink(p) and os.path.isdir(p) for p in between)
            if (
                barred.isdisjoint(between)
                and not is_linked
                and not excludes.match_below(root, path[len(root) :])
            ):
                yield path


def _upwards(path: bytes) -> Iterator[bytes]:
    """The path, and each folder above it."""
    while path:
        yield path
        path = path.rpartition(b"/")[0]
    yield b"/"


def _seems_away(source: Source, had_one_file: bool) -> bool:
    """A source that is missing or empty looks like an unplugged disk, unless its only file was just deleted."""
    try:
        with os.scandir(source.path) as entries:
            return next(entries, None) is None and not had_one_file
    except OSError:
        return True
