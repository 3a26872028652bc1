"""The stored records of a photo's objects: things by label, tints by colour, and parts by appearance."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import numpy as np

from ..analysis.features import AREA, BOX, CENTRE, COLOUR
from ..analysis.regions import Regions
from ..arrays import Array

BLOCK = 8192  # Ids. The function `restamp` in sql/migrations has this number too.
STEPS = 63  # Across a photo, for the edges of a box.
COST_STEP, SALIENCE_STEP, GAP_STEP = 1 / 24, 1 / 40, 1 / 1000

_PLACE = [
    ("photo", "<u2"),  # Its id, within the block.
    ("across", "<u2"),  # 64 × left + right, in steps.
    ("down", "<u2"),
    ("size", "u1"),  # The square root of its area, in 255ths.
    ("colour", "u1"),  # A row of COLOURS.
    ("centre", "u1"),  # A row of CENTRES.
]
THING = np.dtype(
    [
        *_PLACE,
        ("key", "<u2"),  # A pattern's id, or WHOLE.
        ("cost", "u1"),  # Of the doubt that it is this, and all of it.
        ("salience", "u1"),
        (
            "presence",
            "u1",
        ),  # In 127ths, of the pattern in the photo. 128 is added if a label there is of its family.
    ]
)
TINT = np.dtype(
    [
        *(field for field in _PLACE if field[0] != "colour"),
        ("shade", "<u2"),  # A row of SHADES.
        ("mottle", "u1"),
        ("cost", "u1"),  # Of its being in several pieces.
        ("salience", "u1"),
        ("regions", "<u8"),  # A bit for each.
    ]
)
WHOLE = 0  # One thing for each photo, with the salience of all that is in it.

SPANS = np.stack(np.divmod(np.arange(64 * 64), 64), axis=1).astype(np.float32) / STEPS
_GRIDS = {"colour": (COLOUR, (6, 6, 6)), "shade": (COLOUR, (32, 32, 32)), "centre": (CENTRE, (16, 16))}
COLOURS, SHADES, CENTRES = (
    (np.indices(levels, np.float32).reshape(len(levels), -1).T + 0.5) / levels[0]
    for _, levels in _GRIDS.values()
)
AREAS = (np.maximum(np.arange(256, dtype=np.float32), 1) / 255) ** 2


@cache
def part_type(width: int) -> np.dtype[np.void]:
    return np.dtype([*_PLACE, ("signs", "<u8", (width // 64,))])


def placed(kind: np.dtype[np.void], regions: Regions, ids: Array, photo: Array, members: Array) -> Array:
    """A record for each group of regions, with its place and colour. `photo` says whose each is."""
    records, (owner, region) = np.zeros(len(photo), kind), np.nonzero(members)
    starts, features = np.flatnonzero(np.diff(owner, prepend=-1)), regions.features[photo[owner], region]
    area, boxes = (
        np.add.reduceat(features[:, AREA], starts),
        (features[:, BOX] * STEPS).round().astype(np.uint16),
    )
    spans = np.minimum.reduceat(boxes[:, :2], starts) * 64 + np.maximum.reduceat(boxes[:, 2:], starts)
    records["photo"], records["size"] = ids[photo] % BLOCK, np.sqrt(area.clip(0, 1)) * 255 + 0.5
    records["across"], records["down"] = spans.T
    for field in _GRIDS.keys() & set(kind.names or ()):
        columns, levels = _GRIDS[field]
        means = np.add.reduceat(features[:, columns] * features[:, AREA, None], starts) / area[:, None]
        records[field] = np.ravel_multi_index(tuple((means * levels).astype(int).T), levels, "clip")
    return records


def steps(values: Array, step: float) -> Array:
    """To store in a byte."""
    counted: Array = np.minimum(values / step + 0.5, 255)
    return counted


def columns_of(records: Array) -> dict[str, Array]:
    return {name: records[name] for name in records.dtype.names or ()}


def boxes_of(rows: dict[str, Array]) -> Array:
    """(rows, 4), from the columns of their places."""
    return np.stack([SPANS[rows["across"]], SPANS[rows["down"]]], axis=2).reshape(-1, 4)


def by_photo(records: Array, rows: Array, photos: int) -> Iterator[bytes]:
    """The bytes of each photo's records. `rows` says whose each record is."""
    order = np.argsort(rows, kind="stable")
    data, starts = (
        records.take(order).tobytes(),
        np.searchsorted(rows[order], np.arange(photos + 1)) * records.itemsize,
    )
    return (data[start:stop] for start, stop in pairwise(starts.tolist()))
