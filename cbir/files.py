"""Read the files that a user names."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .analysis.formats import MOST_BYTES
from .errors import BadInput, Unreadable

ImageFile = str | os.PathLike[str] | bytes


def read_file(path: str | os.PathLike[str], most: int) -> bytes:
    try:
        with Path(path).expanduser().open("rb") as file:
            size = os.fstat(file.fileno()).st_size  # 0 for a pipe.
            if size > most or len(data := file.read(size or most + 1)) > most:
                raise BadInput(f"{path} is larger than the limit of {most / 2**20:g} MiB.")
            return data
    except OSError as error:
        raise BadInput(f"Can't read {path}: {error.strerror}.") from error


def read_image(image: ImageFile) -> bytes:
    return image if isinstance(image, bytes) else read_file(image, MOST_BYTES)


@contextmanager
def naming(image: object) -> Iterator[None]:
    """Say which image an error inside is about."""
    try:
        yield
    except Unreadable as error:
        name = image if isinstance(image, str | os.PathLike) else "the image"
        raise Unreadable(f"Can't use {name}: {error}.") from error
