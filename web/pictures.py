"""The pictures on the pages. A photo is asked for by id, never by path."""

import io
import re
from contextlib import suppress

from flask import Blueprint, Response, abort, request, send_file

from cbir.analysis.decode import decode, to_jpeg
from cbir.errors import BadInput

from . import uploads
from .archive import file_name, zipped
from .context import PHOTO, collection

pictures = Blueprint("pictures", __name__)

PREVIEW_SIDE, SAMPLE_SIDE = 2048, 96
BACKDROP = 0.5  # Of the photo.
SAMPLE_SECONDS = 600
MOST_ZIPPED = 2000


@pictures.get(f"{PHOTO}/thumbnail")
def thumbnail(photo_id: int) -> Response:
    return _jpeg(collection().thumbnail(photo_id))


@pictures.get(f"{PHOTO}/preview")
def preview(photo_id: int) -> Response:
    """A JPEG, whatever the file is. With the file away, the thumbnail has to do."""
    with suppress(BadInput):
        return _jpeg(
            to_jpeg(decode(collection().original(photo_id), PREVIEW_SIDE).pixels, PREVIEW_SIDE, quality=88)
        )
    return thumbnail(photo_id)


@pictures.get(f"{PHOTO}/original")
def original(photo_id: int) -> Response:
    data, name = collection().original(photo_id), file_name(collection().photo(photo_id))
    return send_file(io.BytesIO(data), "application/octet-stream", as_attachment=True, download_name=name)


@pictures.get("/photos.zip")
def archive() -> Response:
    """The files of the photos in `ids`, which commas separate."""
    ids = request.args.get("ids", "")
    if not re.fullmatch(rf"\d{{1,18}}(,\d{{1,18}}){{0,{MOST_ZIPPED - 1}}}", ids, re.ASCII):
        raise BadInput(f"A zip takes the ids of 1 to {MOST_ZIPPED:,} photos, with commas between them.")
    photos = [collection().photo(number) for number in dict.fromkeys(map(int, ids.split(",")))]
    headers = {"Content-Disposition": "attachment; filename=photos.zip"}
    return Response(zipped(collection(), photos), mimetype="application/zip", headers=headers)


@pictures.get("/uploads/<name>")
def upload(name: str) -> Response:
    return _jpeg(uploads.example(name))


@pictures.get("/patterns/sample")
def sample() -> Response:
    """The middle of the collection's best example of a label."""
    hits = collection().search(sketch=[{"label": request.args.get("name", "")}], top=1)
    if not hits or not (numbers := hits[0].why.matches[0].regions):
        abort(404, "No photo has this label.")
    box = hits[0].why.matches[0].box or []
    if hits[0].why.matches[0].detection is None:
        regions = [region for region in collection().describe(hits[0].id).regions if region.number in numbers]
        if sum(region.area for region in regions) > BACKDROP:  # The middle of a lake may well be a boat.
            box = max(regions, key=lambda region: region.area * region.features["solidity"] ** 4).box
    pixels = decode(collection().thumbnail(hits[0].id), 384).pixels
    x0, y0, x1, y1 = (edge * side for edge, side in zip(box, pixels.size * 2, strict=True))
    x, y, reach = (x0 + x1) / 2, (y0 + y1) / 2, max(1, min(x1 - x0, y1 - y0) / 2)
    response = _jpeg(to_jpeg(pixels.crop((x - reach, y - reach, x + reach, y + reach)), SAMPLE_SIDE))
    response.headers["Cache-Control"] = f"private, max-age={SAMPLE_SECONDS}"
    return response


def _jpeg(data: bytes) -> Response:
    # A restored collection may give an id to another photo, so the browser has to ask each time.
    response = Response(data, mimetype="image/jpeg", headers={"Cache-Control": "private, no-cache"})
    response.add_etag()
    response.make_conditional(request)
    return response
