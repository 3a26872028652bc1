"""A photo of the collection, as users see it."""

from datetime import datetime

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
