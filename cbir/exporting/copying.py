"""Copy photos' files into a folder."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from ..errors import BadInput, NotFound
from ..photo import Photo


@dataclass
class Copied:
    new: int = 0
    already_there: int = 0
    missing: list[str] = field(default_factory=list)  # The paths of those whose files are away.


def copy_photos(photos: Iterable[Photo], original: Callable[[int], bytes], folder: Path) -> Copied:
    """No file is overwritten. A name that another picture has gets a number: "a.jpg", "a (2).jpg"."""
    copied, taken = Copied(), dict[str, int]()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for photo in photos:
            try:
                data, source = original(photo.id), Path(photo.path)
            except NotFound:
                copied.missing.append(photo.path)
                continue
            for number in count(taken.get(source.name, 0) + 1):
                target = folder / (f"{source.stem} ({number}){source.suffix}" if number > 1 else source.name)
                taken[source.name] = number
                if _create(target, data, source):
                    copied.new += 1
                    break
                if target.is_file() and target.stat().st_size == len(data) and target.read_bytes() == data:
                    copied.already_there += 1
                    break
    except OSError as error:
        raise BadInput(f"Can't copy to {error.filename or folder}: {error.strerror}.") from error
    return copied


def _create(target: Path, data: bytes, source: Path) -> bool:
    """Unless the name is taken. The copy keeps the file's time, and no part of one is left behind."""
    try:
        file = target.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(data)
    except BaseException:
        target.unlink()
        raise
    with suppress(OSError):  # A member of an archive has no time of its own here.
        os.utime(target, (source.stat().st_mtime,) * 2)
    return True
