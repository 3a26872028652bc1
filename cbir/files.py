"""Check the paths that a user names, and read the files."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import BadInput, Unreadable

MOST_IMAGE_BYTES = 2**29  # 512 MiB

ImageFile = str | os.PathLike[str] | bytes


def whole_path(path: str | os.PathLike[str]) -> Path:
    """A user's path, absolute and with `~` and links resolved. Nothing need exist there yet."""
    return expanded_path(path).resolve()


def expanded_path(path: str | os.PathLike[str]) -> Path:
    """As `whole_path`, but with links left alone: a pipe such as /dev/stdin opens only by that name."""
    if not (text := os.fspath(path)):
        raise BadInput("The path is empty. Name a folder or a file.")
    if "\0" in text:
        raise BadInput(f"{text!r} is not a path: it holds a NUL character.")
    try:
        os.fsencode(text)
        expanded = Path(os.path.expanduser(text))  # noqa: PTH111  As a shell, it leaves an unknown ~name alone.
        first = text.partition("/")[0]
        if str(expanded).startswith("~") and first.startswith("~") and not os.path.lexists(first):
            raise BadInput(f"Can't find {text}: there is no user {first[1:]!r}, and no file {first} here.")
        (expanded := expanded.absolute()).stat()
    except UnicodeError as error:
        raise BadInput(f"{text!r} is not a path: it holds a character that no file name can.") from error
    except OSError as error:
        if error.errno in (errno.ENAMETOOLONG, errno.ELOOP):
            raise BadInput(f"Can't use {text}: {error.strerror}.") from error
        if not expanded.is_absolute():
            raise BadInput(f"Can't find {text}: the working folder is gone. Give a whole path.") from error
    return expanded


def read_file(path: str | os.PathLike[str], most: int) -> bytes:
    try:
        with expanded_path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size  # 0 for a pipe.
            if size > most or len(data := file.read(size or most + 1)) > most:
                raise BadInput(f"{path} is larger than the limit of {most / 2**20:g} MiB.")
            return data
    except OSError as error:
        raise BadInput(f"Can't read {path}: {error.strerror}.") from error


def read_image(image: ImageFile) -> bytes:
    return image if isinstance(image, bytes) else read_file(image, MOST_IMAGE_BYTES)


@contextmanager
def naming(image: object) -> Iterator[None]:
    """Say which image an error inside is about."""
    try:
        yield
    except Unreadable as error:
        name = image if isinstance(image, str | os.PathLike) else "the image"
        raise Unreadable(f"Can't use {name}: {error}.") from error
