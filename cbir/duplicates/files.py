"""What each path of a photo is on disk just now, and which of them is safe to keep."""

import os
import stat
from collections import Counter
from pathlib import Path

from ..photo import File, Photo

PREFERENCE = ["file", "in archive", "hard link", "symbolic link", "offline"]


def files_of(photo: Photo) -> list[File]:
    """The safest to keep first. A file that a link points at goes before its twins, so the link stays whole."""
    if photo.offline:
        return [File(path, "offline") for path in photo.paths]
    inodes = {path: _inode(path) for path in photo.paths}
    names = Counter(inodes.values())
    files = [_file(path, inode, names[inode]) for path, inode in inodes.items()]
    targets = {os.path.realpath(file.path) for file in files if file.kind == "symbolic link"}
    return sorted(files, key=lambda file: (PREFERENCE.index(file.kind), file.path not in targets))


def to_keep(files: list[File]) -> str | None:
    return next((file.path for file in files if file.kind in ("file", "in archive")), None)


def holds_data(files: list[File]) -> bool:
    """Whether the photo's bytes are at one of these paths, and not only pointed at or remembered."""
    return any(file.kind not in ("symbolic link", "offline") for file in files)


def _file(path: str, inode: tuple[int, int] | None, names: int) -> File:
    if inode:  # Two names for one inode also arise from a bind mount, where deleting one deletes both.
        return File(path, "hard link" if names > 1 else "file")
    try:
        Path(path).stat()
    except NotADirectoryError:  # A member's path goes on from its archive's.
        return File(path, "symbolic link" if _is_through_link(path) else "in archive")
    except OSError:
        return File(path, "offline")
    return File(path, "symbolic link")


def _inode(path: str) -> tuple[int, int] | None:
    """Of a regular file that is reached through no link."""
    try:
        status = os.lstat(path)
    except OSError:
        return None
    is_own = stat.S_ISREG(status.st_mode) and not _is_through_link(path)
    return (status.st_dev, status.st_ino) if is_own else None


def _is_through_link(path: str) -> bool:
    return os.path.realpath(path) != path
