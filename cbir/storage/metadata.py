"""Photos' metadata, to rows."""

from collections.abc import Mapping

import msgspec

from ..metadata.fulltext import document, filter_key
from ..metadata.record import Metadata
from .session import Session

MOST_PATHS = 50  # Of one photo, whose names are searched.


def store_metadata(session: Session, found: Mapping[int, tuple[Metadata, list[str]]]) -> None:
    """By each photo's id, its record and the names of its files."""
    records = []
    for photo, (said, paths) in found.items():
        parts = [said.keywords + said.people, [said.title or ""], [said.caption or ""], paths[:MOST_PATHS]]
        keys = [filter_key("keyword", one) for one in said.keywords]
        keys += [filter_key("person", one) for one in said.people]
        records.append(
            msgspec.structs.asdict(said)
            | dict(zip(("taken", "taken_from"), said.date, strict=True))
            | dict(zip(("latitude", "longitude"), said.place or (), strict=False))
            | {"photo_id": photo, "keys": keys, "words": list(map(document, parts))}
        )
    session.run("store_metadata", records=msgspec.json.encode(records).decode())
