"""A query from Python values or parsed JSON, as people type them."""

import os
from collections.abc import Callable, Mapping
from typing import Any

import msgspec
from msgspec.structs import replace

from ..errors import not_text
from ..files import whole_path
from ..recognition.names import folded
from ..validation import checked
from .request import MOST_POINTS, Query

SPELLINGS = {"color": "colour"}
KEYWORDS = {"need", "where", "sort", "orientation", "relation"}
# In these and in filters, one value may stand for a list.
LISTS = {"relations", "avoid", "fulltext", "right", "wrong", "regions"}
DEEPEST = 6


def parse_query(fields: Mapping[str, Any], read: Callable[[Any], bytes] | None = None) -> Query:
    """An image is bytes or base64. Only a caller that passes `read` lets it be a path."""
    try:
        return checked(_tidied("", fields, read, DEEPEST), Query, "this query", strict=False)
    except UnicodeEncodeError as error:
        raise not_text(error) from error


def with_whole_paths(query: Query) -> Query:
    """For a process with another working folder."""
    folders = [str(whole_path(folder)) for folder in query.filters.folder]
    return replace(query, filters=replace(query.filters, folder=folders))


def _tidied(key: str, value: Any, read: Callable[[Any], bytes] | None, depth: int) -> Any:
    """The value with plain types, and its keys and keywords in one spelling."""
    if key == "image" and read and _can_be_read(value):
        return read(value)
    if depth < 0:
        return value
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    elif hasattr(value, "tolist"):  # NumPy's arrays and numbers.
        value = value.tolist()
    elif isinstance(value, os.PathLike):
        value = os.fspath(value)

    if isinstance(value, Mapping):
        named = (
            (folded(str(name)).replace(" ", "_"), item) for name, item in value.items() if item is not None
        )
        fields = {SPELLINGS.get(name, name): _tidied(name, item, read, depth - 1) for name, item in named}
        return {
            name: [item] if (name in LISTS or key == "filters") and not isinstance(item, list) else item
            for name, item in fields.items()
        }
    if key == "near" and isinstance(value, list | tuple) and all(isinstance(n, int | float) for n in value):
        return ",".join(map(str, value)) or []
    if isinstance(value, list | tuple):
        # A list past every limit is refused for its length, so the rest of it isn't looked at.
        return [_tidied(key, item, read, depth - 1) for item in value[: MOST_POINTS + 1]]
    if key in ("taken", "size", "rating"):
        return str(value).strip().lower()
    return folded(value) if key in KEYWORDS and isinstance(value, str) else value


def _can_be_read(image: object) -> bool:
    """Whether it is a path, a PIL image or an array."""
    return isinstance(image, str | os.PathLike) or hasattr(image, "getbands") or hasattr(image, "__array__")
