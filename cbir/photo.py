"""A photo of the collection, as users see it."""

from datetime import datetime
from typing import Literal, get_args

import msgspec

# Where a date comes from, the most trusted first. A date in a sidecar is there because someone corrected it.
DateSource = Literal[
    "sidecar",
    "EXIF",
    "XMP",
    "IPTC",
    "EXIF, digitised",
    "Takeout",
    "GPS",
    "XMP, created",
    "EXIF, modified",
    "file name",
]
DATE_SOURCES: tuple[DateSource, ...] = get_args(DateSource)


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
    taken_from: DateSource | None
    title: str | None
    caption: str | None
    keywords: list[str]
    people: list[str]
    rating: int | None
    camera: str | None
    latitude: float | None
    longitude: float | None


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
