"""What the gallery needs beside its photos: their months, their keywords, and the tree of their folders."""

import os
from typing import Any

from msgspec import Struct

from cbir.files import whole_path
from cbir.query.filters import INDEXED, filter_values
from cbir.query.parsing import parse_query

from ..context import collection
from .routing import route

MOST_FOLDERS = MOST_NAMES = 1000


class Filtered(Struct):
    filters: dict[str, Any] = {}


class Month(Struct):
    month: str | None  # Such as "2019-06", or None for the photos that have no date.
    photos: int


class Timeline(Struct):
    months: list[Month]


class Said(Struct):
    keyword: list[str] = []
    person: list[str] = []
    camera: list[str] = []


class Parent(Struct):
    path: str


class Folder(Parent):
    files: int


class Folders(Struct):
    folders: list[Folder]


@route("POST", "/timeline")
def timeline(body: Filtered) -> Timeline:
    """How many of the photos that pass some filters were taken in each month, the newest first."""
    filters = parse_query({"filters": body.filters}).filters
    with collection().database.transaction(snapshot=True) as session:
        values = filter_values(filters, collection().states.get(session).library)
        return Timeline([Month(*row) for row in session.rows("months", **values)])


@route("GET", "/metadata")
def metadata() -> Said:
    """The commonest keywords, people and cameras, to offer in filters."""
    with collection().database.transaction() as session:
        return Said(**dict(session.rows("metadata_names", count=MOST_NAMES)))


@route("POST", "/folders")
def folders(body: Parent) -> Folders:
    """The first thousand folders and archives directly in a folder that hold photos."""
    prefix = os.fsencode(whole_path(body.path)).rstrip(b"/") + b"/"
    bounds = {"first": prefix[:INDEXED], "last": (prefix[:-1] + b"0")[:INDEXED]}
    with collection().database.transaction() as session:
        rows = session.rows("subfolders", prefix=prefix, count=MOST_FOLDERS, **bounds)
    return Folders([Folder(os.fsdecode(prefix + name), files) for name, files in rows])
