"""Sources, skipped files, near-duplicates and saved searches."""

import json
import os
from typing import Annotated, Any, Literal

from flask import request
from msgspec import Meta, Struct

from cbir.collection import Skipped, Status
from cbir.errors import BadInput
from cbir.files import whole_path
from cbir.photo import Duplicate
from cbir.query.filters import filter_values
from cbir.query.parsing import parse_query
from cbir.recognition.names import tidy
from cbir.storage.sources import SourceState
from cbir.validation import checked

from .. import uploads
from ..context import collection
from .routing import Done, route

MOST_SKIPPED = 1000


class Sources(Struct):
    sources: list[SourceState]


class Place(Struct):
    path: str
    excludes: list[str] | None = None


class Added(Done, kw_only=True):
    was_covered: bool  # It was a source already, or inside one.
    is_empty: bool


class Pause(Struct):
    paused: bool


class WordsSwitch(Struct):
    on: bool


class SkippedFiles(Struct):
    skipped: list[Skipped]


class Groups(Struct):
    groups: list[list[Duplicate]]


class SearchName(Struct):
    name: Annotated[str, Meta(max_length=200)]


class SavedSearch(SearchName):
    query: dict[str, Any]
    page: Literal["/", "/words", "/example", "/sketch"] = "/"  # All of these open the one search page.


class SavedSearches(Struct):
    searches: list[SavedSearch]


@route("GET", "/status")
def status() -> Status:
    """How many photos there are, and how many files wait or were skipped."""
    return collection().status()


@route("GET", "/sources")
def sources() -> Sources:
    """The sources and their state."""
    return Sources(collection().sources.states())


@route("POST", "/sources")
def add_source(body: Place) -> Added:
    """Add a folder or an archive on the server's disk, or change what one leaves out."""
    root, sources = whole_path(body.path), collection().sources
    was_covered = any(root.is_relative_to(source.path) for source in sources.all())
    sources.add([root], body.excludes)
    return Added(
        was_covered=was_covered, is_empty=root.is_dir() and not any(files for _, _, files in os.walk(root))
    )


@route("POST", "/sources/remove")
def remove_source(body: Place) -> Done:
    """Take a source's photos out of the collection. The files stay."""
    collection().sources.remove(body.path)
    return Done()


@route("POST", "/photos", "name")
def add_photo(body: bytes) -> Place:
    """Save an image in the collection's folder, for the daemon to ingest."""
    return Place(str(uploads.add_photo(body, request.args.get("name", ""))))


@route("POST", "/pause")
def pause(body: Pause) -> Done:
    """Pause or resume ingestion."""
    collection().sources.pause(body.paused)
    return Done()


@route("POST", "/words")
def switch_words(body: WordsSwitch) -> Done:
    """Turn words on or off. The daemon gets the models (2.1 GB) and reads the photos, and the status follows it."""
    if body.on:
        collection().words.enable(wait=False)
    else:
        collection().words.disable()
    return Done()


@route("GET", "/skipped")
def skipped() -> SkippedFiles:
    """The first thousand files that could not be read, and why."""
    return SkippedFiles(collection().skipped()[:MOST_SKIPPED])


@route("POST", "/skipped/retry")
def retry() -> Done:
    """Queue the skipped files again."""
    collection().sources.retry_skipped()
    return Done()


@route("GET", "/duplicates", "threshold")
def duplicates() -> Groups:
    """Groups of near-duplicates, the largest first."""
    threshold = request.args.get("threshold")
    return Groups(
        collection().duplicates(
            None if threshold is None else checked(threshold, float, "the threshold", strict=False)
        )
    )


@route("GET", "/searches")
def saved_searches() -> SavedSearches:
    """The saved searches."""
    with collection().database.transaction() as session:
        return SavedSearches(
            [SavedSearch(n, json.loads(query), page) for n, page, query in session.rows("saved_searches")]
        )


@route("POST", "/searches")
def save_search(body: SavedSearch) -> Done:
    """Save a search under a new name."""
    filter_values(parse_query(body.query, uploads.image_bytes).filters, collection().state.library)
    if not (name := tidy(body.name)):
        raise BadInput("Give the search a name.")
    with collection().database.transaction() as session:
        if not session.run("save_search", name=name, page=body.page, query=json.dumps(body.query)):
            raise BadInput(f"There is a saved search called {name!r} already. Choose another name.")
    return Done()


@route("POST", "/searches/delete")
def delete_search(body: SearchName) -> Done:
    """Forget a saved search."""
    with collection().database.transaction() as session:
        session.run("lock_photos")
        session.run("drop_saved_search", name=tidy(body.name))
        session.run("purge_orphaned_photos")  # It may have kept a deleted example.
    return Done()
