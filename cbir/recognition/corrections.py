"""What a user said of a part of a photo overrules what the patterns say."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..analysis.boxes import nested
from ..arrays import Array, overlaps, resize_map
from .library import Library
from .naming import Names

Kind = Literal["example", "correction", "counter"]  # A counter-example says only what the part is not.

MOSTLY = 0.5
SAME_OUTLINE = 0.4  # The overlap from which a mark is of a detection.


@dataclass(frozen=True)
class Mark:
    kind: Kind
    name: str  # Empty for "none of the patterns".
    mask: Array  # Boolean, over the upright photo.
    is_thing: bool = False  # It was made on a detection, and not on regions.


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


def outline_overlaps(outlines: Array, mask: Array) -> Array:
    """For each of a photo's detections, the intersection over union of its outline and a mask."""
    mask = resize_map(mask, outlines.shape[1:]) > 0
    return np.asarray((outlines & mask).sum(axis=(1, 2)) / np.maximum((outlines | mask).sum(axis=(1, 2)), 1))


def correct_names(
    names: Names, photo: int, boxes: Array, outlines: Array, marks: Iterable[Mark], library: Library
) -> None:
    """Apply marks, oldest first, to the detection of one photo that each fits best, and to its repeats."""
    for mark in marks:
        pattern, fit = library.current(mark.name), outline_overlaps(outlines, mark.mask)
        fit[0] *= mark.is_thing  # Regions that fill the photo say nothing of the place or the occasion.
        if (mark.name and not pattern) or fit.max() < SAME_OUTLINE:
            continue
        best, rows = int(fit.argmax()), names.rows[photo]
        is_of_family = np.isin(rows, library.rows(mark.name))
        is_wrong = is_of_family if mark.kind == "counter" else ~is_of_family & np.isin(rows, rows[best])
        is_same = nested(boxes)[best] & (names.is_repeat[photo] | (fit >= SAME_OUTLINE))
        dropped = is_wrong & is_same[:, None] & (rows >= 0)
        names.corrected[photo, best] |= dropped[best].any()
        rows[dropped], names.is_label[photo][dropped] = -1, False
        for degrees in names.possibility, names.necessity, names.consistency:
            degrees[photo][dropped] = 0
        if pattern and mark.is_thing and mark.kind != "counter":
            _put_first(names, (photo, best), int(library.row_of_id[pattern.id]))


def _put_first(names: Names, at: tuple[int, int], row: int) -> None:
    """As a certain label. The candidates that are its kinds stay behind it."""
    order = np.argsort(np.isin(names.rows[at], (-1, row)), kind="stable")[:-1]
    is_kept = names.rows[at][order] != row
    fields = names.rows, names.possibility, names.necessity, names.consistency, names.is_label
    for field, first, empty in zip(fields, (row, 1, 1, 0, True), (-1, 0, 0, 0, False), strict=True):
        field[at] = np.append(first, np.where(is_kept, field[at][order], empty))
    names.corrected[at] = True


def correct(
    labels: Array, region_map: Array, marks: Iterable[Mark], library: Library, has_detections: bool = False
) -> None:
    """Apply marks, oldest first, to the labels of a batch of one photo."""
    record = labels[0]
    for mark in marks:
        pattern = library.current(mark.name)
        if (mark.name and not pattern) or (mark.is_thing and has_detections):
            continue
        share = marked_share(region_map, mark.mask, len(record["label"]))
        chosen = share >= MOSTLY if mark.is_thing else mostly(share)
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
