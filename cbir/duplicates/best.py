"""Put the copies of one picture in order, the best first."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cmp_to_key
from pathlib import Path

import numpy as np
from PIL import Image

from ..analysis.decode import decode, shrunk
from ..errors import NotFound, Unreadable
from ..photo import Photo
from ..storage.originals import load_original
from ..storage.session import Session
from .detail import is_copy
from .files import files_of, holds_data
from .quality import Quality, compare, measure

CHECKED_SIDE = 1024  # At this size, a digit in a laptop's screenshot is a few pixels wide.
COLOUR_CELLS = 16  # To a side: coarse enough that JPEG's colour noise averages out.
MOST_COLOUR_CHANGE = 16  # Of 255, in any cell. JPEG at quality 40 rounds a flat colour by up to 3.


@dataclass(frozen=True)
class Candidate:
    """A photo, with what its file shows. The last three are None if the file can't be read."""

    photo: Photo
    quality: Quality | None = None
    grey: Image.Image | None = None
    colours: Image.Image | None = None


def read_candidate(session: Session, photo: Photo) -> Candidate:
    if photo.offline:
        return Candidate(photo)
    try:
        pixels = decode(load_original(session, photo.id), max(photo.width, photo.height)).pixels
    except NotFound, Unreadable:
        return Candidate(photo)
    quality, grey = measure(pixels), shrunk(pixels.convert("L"), CHECKED_SIDE)
    return Candidate(
        photo, quality, grey, pixels.resize((COLOUR_CELLS,) * 2, Image.Resampling.BOX).convert("YCbCr")
    )


def best_first(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Photos that are offline, or only linked to, come last: nothing may be deleted in their favour."""
    ordered = sorted(candidates, key=lambda one: _prior(one.photo))
    ordered.sort(key=cmp_to_key(lambda a, b: compare(b.quality, a.quality) if a.quality and b.quality else 0))
    return sorted(ordered, key=lambda one: (not holds_data(files_of(one.photo)), one.quality is None))


def agree(one: Candidate, other: Candidate) -> bool:
    """Whether the files bear out what their thumbnails said: that these are copies."""
    if not (one.grey and other.grey and one.colours and other.colours):
        return True
    change = np.abs(np.asarray(one.colours, int) - np.asarray(other.colours, int))[..., 1:].max()
    return bool(change <= MOST_COLOUR_CHANGE) and is_copy(one.grey, other.grey)


def _prior(photo: Photo) -> tuple[int, bool, float, int]:
    """Where the pixels don't tell: the largest, then one that has kept its date, then the oldest file."""
    is_stripped = photo.taken_from in (None, "file name")
    return -photo.width * photo.height, is_stripped, min(map(_modified, photo.paths)), photo.id


def _modified(path: str) -> float:
    try:
        return Path(path).stat().st_mtime
    except OSError:
        return math.inf
