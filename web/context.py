"""What routes need of the running application."""

import json
from typing import Any

import msgspec
from flask import Response, current_app

from cbir.collection import Collection


def collection() -> Collection:
    photos: Collection = current_app.extensions["photos"]
    return photos


def answer(value: Any) -> Response:
    """JSON. The standard encoder, unlike msgspec's, can write file names that aren't UTF-8."""
    return Response(
        json.dumps(msgspec.to_builtins(value), separators=(",", ":")), mimetype="application/json"
    )
