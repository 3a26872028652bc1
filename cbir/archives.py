"""Read zip and tar archives as streams. Nothing is unpacked to disk."""

import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import IO, Self, cast

# By name, since documents and programs are zip files too, and their pictures are nobody's photos.
_ARCHIVE_NAME = re.compile(rb"\.(zip|cbz|tar|tgz|tbz2?|txz|tar\.(gz|bz2|xz))\Z", re.IGNORECASE)
_ZIP_START = re.compile(rb"PK(\x03\x04|\x05\x06|\x07\x08)")  # A tar starts with a name, which may be PK too.
_UTF8_FLAG = 1 << 11
_UNIX_SYSTEMS = (3, 19)  # Unix and macOS, as a zip entry's "version made by" numbers them.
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
    """The regular files of an archive, in its own order. A damaged one gives what it can, then raises one of DAMAGE."""
    is_zip = _ZIP_START.match(file.read(4))
    file.seek(0)
    seen = Counter[bytes]()
    for member in _zip_members(file) if is_zip else _tar_members(file):
        # An archive may hold several files of one name, and each needs a path of its own.
        name, (stem, suffix) = member.name, os.path.splitext(member.name)  # noqa: PTH122  Paths are bytes.
        while seen[name]:
            seen[member.name] += 1
            name = b"%s (%d)%s" % (stem, seen[member.name], suffix)
        seen[name] = 1
        yield replace(member, name=name)


def _zip_members(file: IO[bytes]) -> Iterator[Member]:
    with zipfile.ZipFile(file) as zipped:
        for entry in zipped.infolist():
            if not entry.is_dir():
                yield Member(_tamed(_zip_name(entry)), entry.file_size, partial(zipped.open, entry))


def _zip_name(entry: zipfile.ZipInfo) -> bytes:
    """zipfile reads every unflagged name as CP437. That is DOS's habit: Unix and macOS store the name's own bytes."""
    is_as_stored = entry.filename == entry.orig_filename  # An extra field may have given it in Unicode.
    is_raw = is_as_stored and entry.create_system in _UNIX_SYSTEMS and not entry.flag_bits & _UTF8_FLAG
    return entry.filename.encode("cp437" if is_raw else "utf-8")


def _tar_members(file: IO[bytes]) -> Iterator[Member]:
    """With `ignore_zeros`, tarfile goes on from a bad header to the next good one, but never says that it did."""
    damage, is_ended = "", False

    class Header(tarfile.TarInfo):
        @classmethod
        def fromtarfile(cls, tar: tarfile.TarFile) -> Self:
            nonlocal damage, is_ended
            try:
                header = super().fromtarfile(tar)
            except tarfile.EOFHeaderError:  # type: ignore[attr-defined]  # A block of zeros.
                is_ended = True
                raise
            except tarfile.EmptyHeaderError:  # type: ignore[attr-defined]  # The end of the file.
                raise
            except tarfile.HeaderError as error:
                damage = damage or f"the header at byte {tar.offset:,} can't be read, so files may be missing"
                # This is the only kind of error that tarfile goes on from.
                raise tarfile.InvalidHeaderError(damage) from error  # type: ignore[attr-defined]
            is_ended = False
            return header

    with tarfile.open(fileobj=file, tarinfo=Header, ignore_zeros=True) as tar:
        while header := tar.next():
            tar.members.clear()  # type: ignore[attr-defined]  # It would keep every header.
            if header.isfile():
                opener = cast(Callable[[], IO[bytes]], partial(tar.extractfile, header))
                yield Member(_tamed(os.fsencode(header.name)), header.size, opener)
    if damage or not is_ended:
        raise tarfile.ReadError(damage or "it has no end marker, so files may be missing")


def _tamed(name: bytes) -> bytes:
    parts = (part for part in name.split(b"/") if part not in (b"", b"."))
    return b"/".join(b"__" if part == b".." else part for part in parts)
