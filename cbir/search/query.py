"""The one query type of Python, the command line and the JSON API."""

from typing import Annotated, Any

import msgspec

from ..errors import BadInput
from ..parts import Box, check_box

MOST_OBJECTS = 12
MOST_RESULTS = 10_000


class SketchObject(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    label: str
    box: Box

    def __post_init__(self) -> None:
        check_box(self.box)


class Query(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    image: bytes | None = None
    photo: int | None = None
    sketch: Annotated[list[SketchObject], msgspec.Meta(max_length=MOST_OBJECTS)] = []
    top: Annotated[int, msgspec.Meta(ge=1, le=MOST_RESULTS)] = 20

    def __post_init__(self) -> None:
        if (self.image is not None) + (self.photo is not None) + bool(self.sketch) != 1:
            raise ValueError("give one of an image, a photo and a sketch")


def parse_query(fields: Any) -> Query:
    """From Python values or parsed JSON, where an image is base64."""
    try:
        return msgspec.convert(fields, Query)
    except msgspec.ValidationError as error:
        raise BadInput(f"Can't use this query: {error}.") from error
