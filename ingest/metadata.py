"""Read the metadata of the photos in its queue. That opens their files, but decodes no picture."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from itertools import groupby
from typing import IO, NamedTuple

from cbir import archives
from cbir.analysis.formats import HEAD, image_format
from cbir.collection import Collection
from cbir.files import MOST_IMAGE_BYTES
from cbir.metadata import sidecars
from cbir.metadata.dates import date_in_name
from cbir.metadata.record import Metadata, joined, overlaid
from cbir.metadata.tags import read_tags
from cbir.storage.metadata import store_metadata
from cbir.storage.originals import open_regular
from cbir.storage.session import Session

BATCH = 500
JPEG_HEAD = 2**17  # Bytes that hold the tags of most JPEGs.
ARCHIVES = 16  # Whose records are remembered. One can only be read from its start.


class File(NamedTuple):
    photo: int
    location: int
    path: bytes
    source: bytes
    archive: bytes | None
    archive_stamp: int | None
    offline: bool
    caption: str | None  # From a list of URLs.


class MetadataReader:
    def __init__(self, photos: Collection) -> None:
        self._photos, self._archive = photos, lru_cache(ARCHIVES)(_read_archive)

    def finish(self, gives_way: Callable[[Session], bool] = lambda _: False) -> None:
        with self._photos.database.transaction() as session:
            total, done = session.value("count_metadata_queue"), 0
        while total and (count := self.read_batch(gives_way)):
            done += count
            self._photos.progress("Reading metadata", done, max(done, total))

    def read_batch(self, gives_way: Callable[[Session], bool] = lambda _: False) -> int:
        """The latest in the queue. Returns how many that were."""
        with self._photos.database.transaction() as session:
            if gives_way(session):
                return 0
            session.run("lock_metadata")
            queued: dict[int, int] = dict(session.rows("next_of_metadata_queue", count=BATCH))
            if not queued:
                return 0
            files = [File(*row) for row in session.rows("files_for_metadata", ids=list(queued.values()))]
            records = {file: self._read(file) for file in files if not file.offline}
            found = {}
            for photo, group in groupby(files, lambda file: file.photo):
                own = list(group)
                # With none of its files at hand, a photo keeps what was read before.
                if read := list(filter(None, map(records.get, own))):
                    found[photo] = joined(read), list(map(_searchable_name, own))
            session.run("lock_photos")
            store_metadata(session, found)
            unread = [file.location for file, record in records.items() if not record]
            session.run("finish_metadata", ids=list(queued), unread=unread)
        return len(queued)

    def _read(self, file: File) -> Metadata | None:
        """None if the file can't be read just now."""
        folder, _, name = os.fsdecode(file.path).rpartition("/")
        try:
            if file.archive:
                beside: Callable[[str], Metadata | None] = self._archive(file.archive, file.archive_stamp).get
                inside = beside(f"{folder}/{name}")
            else:
                with open_regular(file.path) as stream:
                    beside, inside = _read_sidecar, _read_image(stream)
        except OSError:
            return None
        xmp, *others = (
            next(filter(None, (beside(f"{folder}/{one}") for one in kind)), None)
            for kind in sidecars.sidecar_names(name)
        )
        date = date_in_name(name)
        last = Metadata({"file name": date} if date else {})
        return overlaid(list(filter(None, [xmp, *others, Metadata(caption=file.caption), inside, last])))


def _read_image(stream: IO[bytes]) -> Metadata | None:
    head = stream.read(JPEG_HEAD)
    if not (kind := image_format(head[:HEAD])):
        return None
    return (read_tags(head) if kind == "jpeg" else None) or read_tags(head + stream.read(MOST_IMAGE_BYTES))


def _read_sidecar(path: str) -> Metadata | None:
    if os.path.exists(path):
        with suppress(OSError), open_regular(os.fsencode(path)) as stream:
            return sidecars.read_sidecar(path, stream.read(sidecars.MOST_BYTES))
    return None


def _read_archive(path: bytes, stamp: int | None) -> dict[str, Metadata | None]:
    """The records of its images and sidecars, by path. `stamp` tells versions of the archive apart."""
    found = {}
    with open_regular(path) as file, suppress(*archives.DAMAGE):
        for member in archives.members(file):
            name = os.fsdecode(path + b"/" + member.name)
            with suppress(*archives.DAMAGE), member.open() as stream:
                if name.lower().endswith(sidecars.SUFFIXES):
                    found[name] = sidecars.read_sidecar(name, stream.read(sidecars.MOST_BYTES))
                else:
                    found[name] = _read_image(stream)
    return found


def _searchable_name(file: File) -> str:
    """From the source's own name on. The folders above it would match every photo."""
    return os.fsdecode(file.path[file.source.rfind(b"/") + 1 :])
