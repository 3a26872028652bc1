"""Check the paths that a user names, and read the files."""

import errno
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import BadInput, Unreadable

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from PIL import Image

MOST_IMAGE_BYTES = 2**29  # 512 MiB

type ImageFile = str | os.PathLike[str] | bytes | Image.Image | ArrayLike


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
    """A path's or a file's bytes, or a PIL image or an array of pixels as a file."""
    if isinstance(image, str | os.PathLike):
        return read_file(image, MOST_IMAGE_BYTES)
    return bytes(image) if isinstance(image, bytes | bytearray | memoryview) else _as_file(image)


def _as_file(image: Image.Image | ArrayLike) -> bytes:
    """TIFF holds every mode, with its orientation and colour profile, and takes no time to compress."""
    import numpy as np
    from PIL import Image, ImageOps

    try:
        if not isinstance(image, Image.Image):
            pixels = np.asarray(image)
            pixels = pixels[..., 0] if pixels.shape[2:] == (1,) else pixels
            if pixels.ndim not in (2, 3) or pixels.shape[2:] not in ((), (3,), (4,)):
                raise ValueError(f"its shape is {pixels.shape}")
            is_fractions = pixels.dtype.kind in "fb" and pixels.max() <= 1
            top = 1 if is_fractions else 2**16 - 1 if pixels.dtype == np.uint16 else 255
            image = Image.fromarray((pixels * np.float32(255 / top)).round().clip(0, 255).astype(np.uint8))
        ImageOps.exif_transpose(image).save(file := io.BytesIO(), "TIFF", compression=None)
    except (TypeError, ValueError, OSError) as error:
        raise BadInput(
            f"Can't use this image: {error}. Give a path, bytes, a PIL image, or an array of rows, columns and RGB."
        ) from error
    return file.getvalue()


@contextmanager
def naming(image: object) -> Iterator[None]:
    """Say which image an error inside is about."""
    try:
        yield
    except Unreadable as error:
        name = image if isinstance(image, str | os.PathLike) else "the image"
        raise Unreadable(f"Can't use {name}: {error}.") from error
