"""The JSON API."""

import json
from typing import Any

from flask import Blueprint, Response, request

from cbir.errors import BadInput
from cbir.files import naming
from cbir.search.parsing import parse_query

from .context import answer, collection

api = Blueprint("api", __name__)


@api.post("/search")
def search() -> Response:
    """The body is a query. As a form, it has the file in `image` and the rest, as JSON, in `query`."""
    fields = _parsed(
        request.form.get("query", "{}")
        if request.files or request.mimetype == "multipart/form-data"
        else request.get_data()
    )
    if "image" in request.files:
        fields["image"] = request.files["image"].read()
    with naming(None):
        return answer(collection().run(parse_query(fields)))


@api.get("/status")
def status() -> Response:
    return answer(collection().status())


@api.get("/patterns")
def patterns() -> Response:
    return answer({"patterns": collection().labels()})


@api.get("/duplicates")
def duplicates() -> Response:
    return answer({"groups": collection().duplicates()})


@api.get("/photos/<int(max=9223372036854775807):photo_id>/sketch")
def photo_sketch(photo_id: int) -> Response:
    return answer({"sketch": collection().sketch_of(photo_id)})


@api.post("/sketch")
def image_sketch() -> Response:
    """The body is an image file."""
    return answer({"sketch": collection().sketch_of(request.get_data())})


@api.get("/photos/<int(max=9223372036854775807):photo_id>")
def photo(photo_id: int) -> Response:
    seen = collection().describe(photo_id)
    return answer(
        {
            "photo": collection().photo(photo_id),
            "regions": seen.regions,
            "region_map": seen.region_map.tolist(),
        }
    )


def _parsed(text: str | bytes) -> dict[str, Any]:
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"The request is not JSON: {error}.") from error
    if not isinstance(fields, dict):
        raise BadInput('The request must be a JSON object, such as {"sketch": [...]}.')
    return fields
