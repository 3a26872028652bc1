"""Files that are built once and kept in the user's cache. One that is missing or damaged is built again."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ..errors import CbirError
from ..places import locked, write_private


def cached_file(path: Path, build: Callable[[], bytes]) -> Path:
    try:
        if not is_intact(path):
            path.parent.mkdir(exist_ok=True)
            with locked(path.with_name("lock")):
                if not is_intact(path):
                    write_private(path, build())
                    write_private(_checksum_file(path), _checksum(path))
    except OSError as error:
        raise CbirError(f"Can't keep {path}: {error.strerror}. Put that right, and try again.") from error
    return path


def is_intact(path: Path) -> bool:
    """The files are large, so one is only read if it was written to since its checksum was last confirmed."""
    recorded = _checksum_file(path)
    if not path.exists():
        return False
    # Caches from cbir 0.4 have no checksums, and building them again could mean a long download.
    if not recorded.exists() or path.stat().st_mtime_ns < recorded.stat().st_mtime_ns:
        return True
    if _checksum(path) != recorded.read_bytes():
        return False
    with suppress(OSError):  # The cache may be read-only.
        recorded.touch()
    return True


def _checksum_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.crc32")


def _checksum(path: Path) -> bytes:
    crc = 0
    with path.open("rb") as file:
        while chunk := file.read(2**20):
            crc = zlib.crc32(chunk, crc)
    return b"%08x" % crc
