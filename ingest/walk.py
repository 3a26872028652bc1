"""List the regular files under a folder. Links to folders aren't followed, so no walk goes round in circles."""

import os
import stat
from collections.abc import Container, Iterator

from .excludes import Excludes

Stamp = tuple[int, int, int]  # A file's size, and its mtime and ctime in nanoseconds.
LATEST = 2**63 - 1


class Walk:
    def __init__(self, excludes: Excludes, barred: Container[bytes]) -> None:
        self._excludes, self._barred = excludes, barred
        self.unreadable: set[bytes] = set()  # What is under these is unknown, not gone.
        self.passed_over: dict[bytes, str] = {}  # What may hold photos and was not looked into, and why.

    def files(self, top: bytes) -> Iterator[tuple[bytes, Stamp]]:
        try:
            found = os.stat(top)
        except OSError as error:
            self._failed(top, error)
            return
        if stat.S_ISREG(found.st_mode):
            yield top, _stamp(found)
        folders = [top] if stat.S_ISDIR(found.st_mode) else []
        while folders:
            folder = folders.pop()
            try:
                with os.scandir(folder) as entries:
                    for entry in entries:
                        path, is_folder = entry.path, entry.is_dir(follow_symlinks=False)
                        if path in self._barred or self._excludes.match(path, entry.name, is_folder):
                            continue
                        try:
                            found = entry.stat()
                        except OSError as error:
                            self._failed(path, error)
                            continue
                        if is_folder:
                            folders.append(path)
                        elif stat.S_ISDIR(found.st_mode):
                            self.passed_over[path] = "it is a link to a folder. Add that folder as a source"
                        elif stat.S_ISREG(found.st_mode):
                            yield path, _stamp(found)
            except OSError as error:
                self._failed(folder, error)

    def _failed(self, path: bytes, error: OSError) -> None:
        # A link whose file is missing may point at a disk that is unplugged.
        is_link = os.path.islink(path)
        if is_link or not isinstance(error, FileNotFoundError | NotADirectoryError):
            self.unreadable.add(path)
            cause = "it is a link that leads nowhere" if is_link else "it can't be read"
            self.passed_over[path] = f"{cause}: {error.strerror}"


def _stamp(found: os.stat_result) -> Stamp:
    return found.st_size, min(found.st_mtime_ns, LATEST), found.st_ctime_ns
