"""The files that lie beside a photo and speak of it: XMP, Google Takeout's JSON, and img2dataset's captions."""

import json
import re
from contextlib import suppress
from datetime import datetime

import msgspec

from .dates import plausible
from .record import Metadata, names, place, text
from .tags import read_tags

MOST_BYTES = 2**22
SUFFIXES = (".xmp", ".json", ".txt")  # The trigger in sql/migrations/0013_metadata.sql knows these too.
TAKEOUT_LONGEST = 46  # Characters before ".json".
# Takeout gives an edit no JSON of its own. It names it in the account's language.
EDITED = (
    "edited|bearbeitet|modifié|editado|modificato|bewerkt|edytowane|redigerad|redigeret|muokattu|編集済み"
)
TAKEOUT_NAME = re.compile(rf"(.*?)(?:-(?:{EDITED}))?(\(\d+\))?(\.[^.]*)?", re.DOTALL)


class Moment(msgspec.Struct):
    timestamp: int


class Position(msgspec.Struct):
    latitude: float | None = None
    longitude: float | None = None


class Person(msgspec.Struct):
    name: str = ""


class Json(msgspec.Struct, rename="camel"):
    """Takeout's `title` is only the file's name."""

    caption: str | None = None
    description: str | None = None
    photo_taken_time: Moment | None = None
    geo_data: Position | None = None
    geo_data_exif: Position | None = None
    people: list[Person] = []


def sidecar_names(name: str) -> list[list[str]]:
    """For each kind of sidecar, the names that it may have beside a photo of this name, the likeliest first."""
    stem = name.rpartition(".")[0] or name
    parts = TAKEOUT_NAME.fullmatch(name)
    assert parts
    # Takeout moves the number of "a(1).jpg" to the end, and cuts a long name short.
    readings = [(name, ""), (parts[1] + (parts[3] or ""), parts[2] or "")]
    takeout = [
        f"{(start + middle)[:TAKEOUT_LONGEST]}{number}.json"
        for start, number in readings
        for middle in (".supplemental-metadata", "")
    ]
    return [
        [f"{start}.{suffix}" for start in (name, stem) for suffix in ("xmp", "XMP")],
        list(dict.fromkeys([*takeout, f"{name}.supplemental-metadata.json", f"{name}.json", f"{stem}.json"])),
        [f"{stem}.txt"],
    ]


def read_sidecar(name: str, data: bytes) -> Metadata | None:
    """None for a file that is something else."""
    with suppress(ValueError, OverflowError, OSError, RecursionError):
        if name.lower().endswith(".xmp"):
            return read_tags(data, is_sidecar=True)
        if name.endswith(".json"):
            return _from_json(msgspec.convert(json.loads(data), Json, strict=False))
        caption = text([data.decode("utf-8-sig")])
        # YOLO's labels have this suffix too, and are all numbers.
        return Metadata(caption=caption) if re.search(r"[^\d\s.e+-]", caption or "") else None
    return None


def _from_json(said: Json) -> Metadata:
    # Takeout keeps no time zone, and this machine's is the best guess at the photographer's.
    taken = said.photo_taken_time and said.photo_taken_time.timestamp
    date = plausible(datetime.fromtimestamp(taken)) if taken else None
    places = (
        place(one.latitude or 0, one.longitude or 0) for one in (said.geo_data, said.geo_data_exif) if one
    )
    return Metadata(
        {"Takeout": date} if date else {},
        caption=text([said.caption or "", said.description or ""]),
        people=names(person.name for person in said.people),
        place=next(filter(None, places), None),
    )
