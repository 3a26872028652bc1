"""A photo of the collection, as users see it."""

from datetime import datetime
from typing import Literal

import msgspec


class Photo(msgspec.Struct, frozen=True):
    id: int
    path: str  # The first of `paths`.
    paths: list[str]  # Every file with this content.
    width: int
    height: int
    taken: datetime | None
    size: int  # Of the file, in bytes.
    offline: bool  # No file of it can be reached just now.
    urls: list[str]  # That it was downloaded from.


class File(msgspec.Struct, frozen=True):
    path: str
    kind: Literal["file", "in archive", "hard link", "symbolic link", "offline"]


class Duplicate(Photo, frozen=True):
    """A photo in a group of near-duplicates. Its files are identical, byte for byte."""

    # "best" is the best copy of the group's first picture, and "similar" that of another shot.
    relation: Literal["best", "copy", "similar"]
    copy_of: int | None  # For a copy, the id of its picture's best copy.
    files: list[File]  # In the order of `paths`.
    keep: str | None  # The path to keep of this picture. None for a copy, and where no file can be offered.
