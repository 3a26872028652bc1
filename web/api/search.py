"""Searching, and looking at photos."""

import csv
import io
from contextlib import suppress
from typing import Any

from flask import Response, request
from msgspec import Struct
from msgspec.structs import asdict

from cbir.description import Description, Object, Region
from cbir.errors import NotFound
from cbir.files import naming
from cbir.photo import Photo
from cbir.query.answer import Hit, Page
from cbir.query.parsing import parse_query
from cbir.query.request import Query
from cbir.recognition.listing import Outline
from cbir.recognition.parts import map_checksum

from .. import uploads
from ..context import PHOTO, collection
from .routing import parsed, route

MOST_STACKED = 500


class Results(Page, frozen=True, kw_only=True):
    stacks: list[list[int]]


class Seen(Struct):
    width: int
    height: int
    objects: list[Object]
    outlines: list[Outline]  # Of every detection, by its number.
    regions: list[Region]
    region_map: list[list[int]]
    analysis: int  # Send it with any of these regions that you teach by.
    photo: Photo | None = None


class Upload(Struct):
    image: str


class Traced(Struct):
    sketch: list[dict[str, Any]]


@route("POST", "/search", "format", "stacks", body=Query, answer=Results)
def search() -> Results | Response:
    """Find photos. An image is base64, or the name of an upload. The request may also be a form, with the file in
    `image` and the rest, as JSON, in `query`. `format=csv` answers in CSV, and `stacks=1` lists bursts and copies.
    """
    if request.mimetype == "multipart/form-data":
        fields = parsed(request.form.get("query", "{}")) | {
            k: v for k, v in request.form.items() if k != "query"
        }
        fields |= {name: file.read() for name, file in request.files.items()}
    else:
        fields = parsed(request.get_data())
    with naming(None):
        page = collection().run(parse_query(fields, uploads.image_bytes))
    if request.args.get("format") == "csv":
        return _as_csv(page.results)
    stacks = collection().stacks(page.results[:MOST_STACKED]) if request.args.get("stacks") else []
    return Results(**asdict(page), stacks=stacks)


@route("GET", PHOTO)
def photo(photo_id: int) -> Seen:
    """A photo, with its objects and regions, and their candidates."""
    seen = collection().describe(photo_id)
    with suppress(NotFound):  # The deleted example of a saved search has regions, and no file.
        return _seen(seen, collection().photo(photo_id))
    return _seen(seen)


@route("GET", f"{PHOTO}/sketch")
def photo_sketch(photo_id: int) -> Traced:
    """A photo as a sketch."""
    return Traced(collection().sketch_of(photo_id))


@route("POST", "/uploads", "name")
def upload(body: bytes) -> Upload:
    """Keep a small copy of an image for a while, and name it for use in queries. It doesn't join the collection."""
    return Upload(uploads.PREFIX + uploads.keep_example(body, request.args.get("name", "")))


@route("POST", "/describe")
def describe(body: bytes) -> Seen:
    """Any image's objects and regions, and their candidates."""
    return _seen(collection().describe(body))


@route("POST", "/sketch")
def image_sketch(body: bytes) -> Traced:
    """Any image as a sketch."""
    return Traced(collection().sketch_of(body))


def _seen(seen: Description, photo: Photo | None = None) -> Seen:
    regions = seen.regions, seen.region_map.tolist(), map_checksum(seen.region_map)
    return Seen(seen.width, seen.height, seen.objects, seen.outlines, *regions, photo)


def _as_csv(hits: list[Hit]) -> Response:
    # No cell can pass for a formula: a path starts with a slash, and a URL with http.
    writer = csv.writer(text := io.StringIO())
    writer.writerow(["score", "id", "path", "width", "height", "taken", "url", "size", "copy", "offline"])
    writer.writerows(
        [
            h.score,
            h.id,
            h.path,
            h.width,
            h.height,
            h.taken,
            next(iter(h.urls), ""),
            h.size,
            h.why.copy,
            h.offline,
        ]
        for h in hits
    )
    return Response(text.getvalue().encode("utf-8-sig", "backslashreplace"), mimetype="text/csv")
