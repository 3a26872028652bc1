"""The files behind the photos. They are only ever read."""

import hashlib
import os
import stat
from contextlib import suppress
from typing import IO

from ..archives import DAMAGE, members
from ..errors import NotFound
from ..files import MOST_IMAGE_BYTES
from .session import Session


def open_regular(path: bytes) -> IO[bytes]:
    """Open a file without ever waiting on a pipe or a device that has taken its place."""
    file = open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK))  # noqa: SIM115
    if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
        file.close()
        raise OSError(0, "it is not a regular file")
    return file


def load_original(session: Session, photo_id: int) -> bytes:
    """What lies at a photo's path is checked against its hash, so that nothing else is ever handed out."""
    for path, archive, digest, size in session.rows("photo_files", id=photo_id):
        with suppress(*DAMAGE), open_regular(archive or path) as file:
            opened = (
                (m.open() for m in members(file) if archive + b"/" + m.name == path) if archive else [file]
            )
            for stream in opened:
                if hashlib.sha256(data := stream.read(min(size, MOST_IMAGE_BYTES))).digest() == digest:
                    return data
    raise NotFound(f"The file of photo {photo_id} is not where it was. Is its disk plugged in?")
