"""One record of metadata, and how those from several places are merged."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import msgspec

from ..photo import DATE_SOURCES, DateSource
from ..recognition.names import folded

LONGEST_TEXT, LONGEST_NAME, MOST_NAMES = 2000, 200, 200


class Metadata(msgspec.Struct, frozen=True):
    dates: dict[DateSource, datetime] = {}
    title: str | None = None
    caption: str | None = None
    keywords: list[str] = []
    people: list[str] = []
    rating: int | None = None  # Stars, or −1 for a rejected photo.
    camera: str | None = None
    place: tuple[float, float] | None = None  # Latitude and longitude.

    @property
    def date(self) -> tuple[datetime, DateSource] | tuple[None, None]:
        """The most trusted."""
        return next(((self.dates[one], one) for one in DATE_SOURCES if one in self.dates), (None, None))


def overlaid(records: Sequence[Metadata]) -> Metadata:
    """Each field from the first record that has it. So a sidecar can take a keyword away."""
    fields: dict[str, Any] = {
        field: next((value for one in records if (value := getattr(one, field)) not in (None, [])), empty)
        for field, empty in msgspec.structs.asdict(Metadata()).items()
    }
    fields["dates"] = {source: date for one in records[::-1] for source, date in one.dates.items()}
    return Metadata(**fields)


def joined(records: Sequence[Metadata]) -> Metadata:
    """For the identical files of one photo. It has the keywords and people of all."""
    keywords, people = (
        names(name for one in records for name in getattr(one, field)) for field in ("keywords", "people")
    )
    return msgspec.structs.replace(overlaid(records), keywords=keywords, people=people)


def text(written: Iterable[str]) -> str | None:
    """The first that isn't blank."""
    return next(filter(None, (_clean(one[:LONGEST_TEXT]) for one in written)), None)


def names(written: Iterable[str]) -> list[str]:
    """Each once, in its first spelling."""
    found: dict[str, str] = {}
    for name in filter(None, (_clean(one[:LONGEST_NAME]) for one in written)):
        found.setdefault(folded(name), name)
    return list(found.values())[:MOST_NAMES]


def _clean(written: str) -> str:
    """Without control characters, or spare spaces."""
    return " ".join(re.sub(r"[\0-\x1f\x7f-\x9f\ud800-\udfff\ufeff]", " ", written).split())


def place(latitude: float, longitude: float) -> tuple[float, float] | None:
    """Devices with no fix write zeros."""
    is_real = abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude)
    return (round(latitude, 7), round(longitude, 7)) if is_real else None
