"""What a user said of a part of a photo overrules what the patterns say."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Array, overlaps, resize_map
from .library import Library

Kind = Literal["example", "correction", "counter"]  # A counter-example says only what the part is not.

MOSTLY = 0.5


@dataclass(frozen=True)
class Mark:
    kind: Kind
    name: str  # Empty for "none of the patterns".
    mask: Array  # Boolean, over the upright photo.


def marked_share(region_map: Array, mask: Array, capacity: int) -> Array:
    """(capacity,) in [0, 1]: the share of each region that a mask covers."""
    table = overlaps(region_map, resize_map(mask, region_map.shape), (capacity, 2))
    share: Array = table[:, 1] / np.maximum(table.sum(axis=1), 1)
    return share


def mostly(share: Array) -> Array:
    """The regions that are mostly covered. If none is, as after a change of segmenter, the best fit has to do."""
    chosen: Array = (share > 0) & (share >= min(MOSTLY, share.max()))
    return chosen


def marked_regions(region_map: Array, mask: Array, capacity: int) -> Array:
    return mostly(marked_share(region_map, mask, capacity))


def correct(labels: Array, region_map: Array, marks: Iterable[Mark], library: Library) -> None:
    """Apply marks, oldest first, to the labels of a batch of one photo."""
    record = labels[0]
    for mark in marks:
        pattern = library.current(mark.name)
        if mark.name and not pattern:
            continue
        chosen = marked_regions(region_map, mark.mask, len(record["label"]))
        if mark.kind == "counter":
            family = library.members(mark.name)
            dropped = chosen[:, None] & np.isin(record["pattern"], family)
            chosen &= np.isin(record["label"], family)
            pattern = None
        else:
            dropped = chosen
        for field in "pattern", "possibility", "necessity", "consistency":
            record[field][dropped] = 0
            if pattern:
                record[field][chosen, 0] = pattern.id if field == "pattern" else 1
        record["label"][chosen] = pattern.id if pattern else 0
        record["corrected"][chosen] = True
