"""A query's filters, as values for the `passes` condition in sql/queries/search.sql."""

import math
import os
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from ..errors import BadInput
from ..files import whole_path
from ..metadata.fulltext import filter_key, tsquery
from ..recognition.library import Library
from ..recognition.names import tidy
from .request import Filters

SIZES = {"small": "..1", "medium": "1..8", "large": "8.."}  # In megapixels.
UNDATED = ("none", "undated", "unknown")
NEAR_KM, DEGREE_KM = 1.0, 111.195  # How far "near" reaches by default; and a degree of a great circle.
INDEXED = 1000  # Bytes of each path.
ORIENTATIONS = {"landscape": 1, "square": 0, "portrait": -1}  # The sign of width − height.


def filter_values(filters: Filters, library: Library) -> dict[str, Any]:
    """A filter's values are alternatives, but labels, keywords and people must all hold. None is no filter."""
    families = ["{" + ",".join(map(str, library.family(name))) + "}" for name in filters.present]
    folders = [os.fsencode(whole_path(folder)).rstrip(b"/") + b"/" for folder in filters.folder]
    dated = [text for text in filters.taken if tidy(text).casefold() not in UNDATED]
    periods = _ranges(dated, _period, "a date taken", "none, 2019, 2019-06, 2019-06-30 or 2019..2021")
    keys = [filter_key(kind, name) for kind in ("keyword", "person") for name in getattr(filters, kind)]
    words = [
        _words(texts, weight) for texts, weight in ((filters.title, "B"), (filters.caption, "C")) if texts
    ]
    places = list(map(_place, filters.near))
    return {
        "folders": [re.sub(rb"[\\%_]", rb"\\\g<0>", folder) + b"%" for folder in folders] or None,
        "first_path": min(folders, default=b"")[:INDEXED],
        # In bytes, "0" follows "/".
        "last_path": max((folder[:-1] + b"0" for folder in folders), default=b"")[:INDEXED],
        "taken": periods if len(dated) == len(filters.taken) else None,
        "undated_or": None if len(dated) == len(filters.taken) else periods or "{}",
        "pixels": _ranges(filters.size, _pixels, "a size", "small, medium, large, or megapixels as 2..12"),
        "shapes": [float(ORIENTATIONS[name]) for name in filters.orientation] or None,
        "also_present": families[1:] or None,
        "first_present": families[0] if families else None,
        "absent": [pattern for name in filters.absent for pattern in library.family(name)] or None,
        "keys": keys or None,
        "words": " & ".join(words) or None,
        "ratings": _ranges(
            filters.rating, _stars, "a rating", "0 to 5 stars, such as 5 or 3.., or -1 for rejected"
        ),
        "cameras": [".*".join(map(re.escape, tidy(name).split())) for name in filters.camera] or None,
        "latitudes": [place[0] for place in places] or None,
        "south": min((north - reach for north, _, reach in places), default=0),
        "north": max((north + reach for north, _, reach in places), default=0),
        "longitudes": [place[1] for place in places],
        "reaches": [place[2] for place in places],
    }


def _words(texts: list[str], weight: str) -> str:
    """A tsquery for any of the texts."""
    if bare := [text for text in texts if not tsquery(text)]:
        raise BadInput(f"{bare[0]!r} has no letter or digit to look for.")
    return "(" + " | ".join(tsquery(text, weight) for text in texts) + ")"


def _place(text: str) -> tuple[float, float, float]:
    """A latitude, a longitude, and the distance from there in degrees."""
    with suppress(ValueError):
        latitude, longitude, *reach = map(float, text.lower().removesuffix("km").replace(",", " ").split())
        (kilometres,) = reach or [NEAR_KM]
        if abs(latitude) <= 90 and abs(longitude) <= 180 and 0 < kilometres < math.inf:
            return latitude, longitude, kilometres / DEGREE_KM
    raise BadInput(
        f"{text!r} is not a place. Write a latitude, a longitude and perhaps kilometres: 48.86,2.29,5."
    )


def _stars(first: str, last: str) -> str:
    low, high = int(first or -1), int(last or 5)
    if not -1 <= low <= high <= 5:
        raise ValueError
    return f"[{low},{high}]"


def _ranges(texts: list[str], span: Callable[[str, str], str], what: str, advice: str) -> str | None:
    """A Postgres multirange."""
    spans = []
    for text in texts:
        plain = tidy(text).casefold()
        first, dots, last = SIZES.get(plain, plain).partition("..")
        try:
            if not first + last:
                raise ValueError
            spans.append(span(first.strip(), (last if dots else first).strip()))
        except ValueError, OverflowError:
            raise BadInput(
                f"{text!r} is not {what}. Write {advice}; either end of a range may be left open."
            ) from None
    return "{" + ",".join(spans) + "}" if spans else None


def _period(first: str, last: str) -> str:
    start, end = _days(first)[0] if first else None, _days(last)[1] if last else None
    if start and end and start >= end:
        raise ValueError
    return f"[{start.isoformat() if start else ''},{end.isoformat() if end else ''})"


def _days(text: str) -> tuple[datetime, datetime]:
    """When a year, month or day starts, and when the next does."""
    if not re.fullmatch(r"\d{4}([-/.:]\d\d?){0,2}", text):
        raise ValueError
    year, month, day = [*map(int, re.findall(r"\d+", text)), None, None][:3]
    assert year is not None
    start = datetime(year, 1 if month is None else month, 1 if day is None else day)
    if day:
        return start, start + timedelta(1)
    return start, (start + timedelta(31 if month else 366)).replace(day=1)


def _pixels(first: str, last: str) -> str:
    low, high = float(first or 0), float(last or 1e6)
    if first == last:  # A camera's "12 megapixels" is a round figure.
        low, high = low - 0.5, high + 0.5
    if not -1 < low < high <= 1e6:
        raise ValueError
    return f"[{round(low * 1e6)},{round(high * 1e6)})"
