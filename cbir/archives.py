"""Read zip and tar archives as streams. Nothing is unpacked to disk."""

import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO, cast

# By name, since documents and programs are zip files too, and their pictures are nobody's photos.
_ARCHIVE_NAME = re.compile(rb"\.(zip|cbz|tar|tgz|tbz2?|txz|tar\.(gz|bz2|xz))\Z", re.IGNORECASE)
# A locked zip member is a RuntimeError, and so is an unknown compression.
DAMAGE = (
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
)


@dataclass(frozen=True)
class Member:
    name: bytes  # A relative path that stays below the archive's.
    size: int
    open: Callable[[], IO[bytes]]  # Only until the next member is asked for.


def is_archive(path: bytes) -> bool:
    return bool(_ARCHIVE_NAME.search(path))


def members(file: IO[bytes]) -> Iterator[Member]:
    """The regular files of an archive, in its own order. A damaged one raises one of DAMAGE."""
    is_zip = file.read(2) == b"PK"
    file.seek(0)
    if is_zip:
        with zipfile.ZipFile(file) as zipped:
            for entry in zipped.infolist():
                if not entry.is_dir():
                    yield Member(_tamed(entry.filename), entry.file_size, partial(zipped.open, entry))
        return
    with tarfile.open(fileobj=file) as tar:
        while header := tar.next():
            tar.members.clear()  # type: ignore[attr-defined]  # It would keep every header.
            if header.isfile():
                yield Member(
                    _tamed(header.name),
                    header.size,
                    cast(Callable[[], IO[bytes]], partial(tar.extractfile, header)),
                )


def _tamed(name: str) -> bytes:
    parts = (part for part in os.fsencode(name).split(b"/") if part not in (b"", b"."))
    return b"/".join(b"__" if part == b".." else part for part in parts)
