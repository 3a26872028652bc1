"""Posting lists are most of the index, and a query reads few of them. So they wait in a nameless file."""

import os
import tempfile
import weakref
from collections.abc import Iterable

from ..arrays import Array
from ..errors import CbirError
from ..places import cache_folder


class Spool:
    """Some arrays, end to end. The system keeps the parts that are read in memory, while it has room."""

    def __init__(self, parts: Iterable[Array]) -> None:
        try:
            self._file = tempfile.TemporaryFile(dir=cache_folder())  # noqa: SIM115
            weakref.finalize(self, self._file.close).atexit = False  # Other threads may use it to the end.
            self._file.writelines(part.tobytes() for part in parts)
            self._file.flush()
        except OSError as error:
            raise CbirError(f"Can't keep the index in the cache folder: {error.strerror}.") from error

    def read(self, start: int, stop: int) -> bytes:
        return os.pread(self._file.fileno(), stop - start, start)
