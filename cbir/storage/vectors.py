"""Vectors from rows to arrays: in the order asked for, with zeros for a photo that has none."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pgvector import HalfVector

from ..analysis import descriptor
from ..analysis.recipe import Recipe
from ..arrays import Array
from ..models import siglip
from .session import Session

Kind = Literal["descriptor", "image_embedding"]  # The tables that hold one `halfvec` for each photo.
SIZES: dict[Kind, int] = {"descriptor": descriptor.SIZE, "image_embedding": siglip.WIDTH}
HALVES = np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32)  # Quicker than converting.

Ids = Sequence[int] | Array


def load_vectors(session: Session, kind: Kind, ids: Ids) -> Array:
    halves = _in_order(session, f"{kind}s", ids, np.dtype((">u2", 2 + SIZES[kind])))
    return HALVES.take(halves[:, 2:])  # After the header.


def load_region_embeddings(session: Session, recipe: Recipe, ids: Ids) -> Array:
    """(photos, regions, width) of int8. Only their directions count."""
    return _in_order(session, "region_embeddings", ids, np.dtype(("i1", (recipe.capacity, recipe.width))))


def load_products(session: Session, kind: Kind, ids: Ids, vector: Array) -> Array:
    """Inner products with a vector. pgvector works them out, so that the photos' vectors needn't travel."""
    return _in_order(session, f"{kind}_products", ids, np.dtype(">f8"), vector=HalfVector(vector)).astype(
        np.float32
    )


def load_binary_codes(
    session: Session, kind: Kind, first: int, last: int, centre: Array
) -> tuple[Array, Array]:
    """Ids in a range, and for each the signs of its vector's offsets from `centre`, as packed bits."""
    data = session.value(f"{kind}_codes", first=first, last=last, centre=HalfVector(centre)) or b""
    rows = np.frombuffer(data, [("id", ">i8"), ("length", ">u4"), ("bits", "u1", (SIZES[kind] // 8,))])
    return rows["id"].astype(int), rows["bits"]


def _in_order(session: Session, query: str, ids: Ids, kind: np.dtype[np.generic], **values: object) -> Array:
    wanted = np.asarray(ids, int)
    found: dict[int, bytes] = dict(session.rows(query, ids=wanted, **values)) if len(wanted) else {}
    missing = bytes(kind.itemsize)
    return np.frombuffer(b"".join([found.get(photo, missing) for photo in wanted.tolist()]), kind)
