"""The table of objects, to rows and back. One row holds all of a photo's, so that ranking reads one page for it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import DTypeLike

from ..analysis.recipe import Recipe
from ..arrays import Array
from ..recognition.facts import Objects, facts_type
from .session import Session

HEADER = np.dtype(
    [("id", ">i8"), ("salience", ">i2"), ("labelled", ">i4"), ("unlabelled", ">i4"), ("codes", ">i4")]
)


@dataclass(frozen=True)
class ObjectTable:
    """The objects of some photos."""

    ids: Array
    salience: Array  # For each photo, the code of the salience of all that is in it.
    labelled: Objects
    keys: Array  # Of each labelled object's label; see `Library.key`.
    unlabelled: Objects
    is_main: Array  # Which of those are main objects. They come first in each photo...
    codes: Array  # ...and have the binary codes of their embeddings, (main objects, words) of uint64.
    listed: Objects | None = None  # Rows of LISTING, for exports and SQL. Ranking doesn't read them.


def store_objects(session: Session, table: ObjectTable) -> None:
    def split(values: Array, photo: Array) -> Iterator[bytes]:
        starts = np.searchsorted(photo, np.arange(len(table.ids) + 1)).tolist()
        return (values[start:stop].tobytes() for start, stop in pairwise(starts))

    assert table.listed
    columns = (
        split(table.keys.astype("<i4"), table.labelled.photo),
        split(table.labelled.facts, table.labelled.photo),
        split(table.unlabelled.facts, table.unlabelled.photo),
        split(table.codes, table.unlabelled.photo[table.is_main]),
        split(table.listed.facts, table.listed.photo),
    )
    rows = zip(table.ids.tolist(), table.salience.tolist(), *columns, strict=True)
    session.run("drop_objects", ids=table.ids)
    session.copy("copy_objects", ["int8", "int2", *["bytea"] * 5], rows)
    session.run("restamp", kinds=["object"], ids=table.ids)


def load_objects(
    session: Session, recipe: Recipe, ids: Sequence[int] | Array, labelled: bool, unlabelled: bool
) -> ObjectTable:
    """Those of the photos that have objects, in the order of their ids. A kind that isn't asked for has no rows."""
    (columns,) = session.rows("objects", ids=np.asarray(ids, int), labelled=labelled, unlabelled=unlabelled)
    kinds: list[DTypeLike] = [HEADER, "<i4", *[facts_type(recipe.capacity)] * 2, "<u8"]
    header, keys, named, unnamed, codes = (
        np.frombuffer(data or b"", kind) for data, kind in zip(columns, kinds, strict=True)
    )
    places, counts = np.arange(len(header)), unlabelled * header["unlabelled"] // unnamed.itemsize
    photo = places.repeat(counts)
    rank = np.arange(len(photo)) - (counts.cumsum() - counts).repeat(counts)
    return ObjectTable(
        header["id"].astype(int),
        header["salience"].astype(np.uint8),
        Objects(places.repeat(labelled * header["labelled"] // named.itemsize), named),
        keys,
        Objects(photo, unnamed),
        rank < (header["codes"] // (recipe.width // 8)).repeat(counts),
        codes.reshape(-1, recipe.width // 64),
    )
