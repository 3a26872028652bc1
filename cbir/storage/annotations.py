"""What users taught, to rows and back: a content hash, a mask and a small picture."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from ..arrays import Array
from ..recognition.corrections import Kind, Mark
from ..recognition.labelled_set import Labelled, read_mask, write_mask
from .session import Session


def add_annotation(
    session: Session,
    digest: bytes,
    kind: str,
    names: Sequence[str],
    mask: Array,
    picture: bytes,
    batch: int = 0,
    is_thing: bool = False,
) -> None:
    row = {"hash": digest, "kind": kind, "batch": batch, "names": list(names), "picture": picture}
    session.run("add_annotation", mask=write_mask(mask), is_thing=is_thing, **row)


def set_annotations(session: Session, batch: int) -> Iterator[Labelled]:
    for picture, mask, names, is_instances in session.rows("set_annotations", batch=batch):
        yield Labelled("a taught picture", picture, read_mask(mask), tuple(names), is_instances)


def marks_of_photos(session: Session, ids: Sequence[int]) -> Iterator[tuple[int, Array, list[Mark]]]:
    """The id, region map and marks of each of these photos that has any."""
    rows = session.rows("marks_of_photos", ids=list(ids))
    for (photo_id, region_map), marks in groupby(rows, lambda row: row[:2]):
        yield photo_id, read_mask(region_map), [to_mark(*row[2:]) for row in marks]


def marks_of_content(session: Session, digest: bytes) -> list[Mark]:
    return [to_mark(*row) for row in session.rows("marks_of_content", hash=digest)]


def to_mark(kind: Kind, name: str, mask: bytes, is_thing: bool) -> Mark:
    return Mark(kind, name, read_mask(mask) > 0, is_thing)
