"""Posting lists are most of the index, and a query reads few of them. So they wait in a file."""

import os
import tempfile
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path


class Spool:
    """An open file, which may be deleted meanwhile. The system keeps the parts that are read in memory."""

    def __init__(self, path: Path, descriptor: int) -> None:
        self._path, self._descriptor = path, descriptor
        weakref.finalize(
            self, os.close, self._descriptor
        ).atexit = False  # Other threads may use it to the end.

    @classmethod
    def write(cls, path: Path, parts: Iterable[bytes]) -> Spool:
        """The parts, end to end. The file appears whole or not at all."""
        with tempfile.NamedTemporaryFile(dir=path.parent, prefix=path.name, delete_on_close=False) as draft:
            draft.writelines(parts)
            draft.flush()
            os.fsync(draft.fileno())
            spool = cls(path, os.dup(draft.fileno()))
            with suppress(FileNotFoundError):  # Another process has a later version, and has cleared up.
                Path(draft.name).replace(path)
        return spool

    def read(self, start: int, stop: int) -> bytes:
        return os.pread(self._descriptor, stop - start, start)

    def __reduce__(self) -> tuple[Callable[[Path, int], Spool], tuple[Path, int]]:
        return _reopened, (self._path, os.fstat(self._descriptor).st_size)


def _reopened(path: Path, size: int) -> Spool:
    if path.stat().st_size != size:
        raise EOFError(f"{path} is cut off")
    return Spool(path, os.open(path, os.O_RDONLY))
