"""A photo's tints: the few best readings of each colour of a palette, with what the matcher would charge."""

import os
import tempfile
import weakref
from collections.abc import Iterator, Sequence

import numpy as np

from ..arrays import Array
from ..errors import CbirError
from ..places import cache_folder
from ..search.colours import WORDS, colour_distance, parse_colour
from ..search.objects import Scene
from ..search.wanted import Wanted, find_objects
from .records import TINT, by_photo
from .things import best_readings, salience_steps

# The colour words, and grey, pale blue and sand, which are common and far from those. Stored keys are its rows.
PALETTE = np.array([parse_colour(name) for name in (*WORDS, "#808080", "#9cc0e4", "#c4aa82")])
READINGS, DEARER = 6, 2.0  # More than of a pattern, since two colours often contend for the same regions.
COLUMNS = [name for name in TINT.names or () if name != "key"]
STAND_INS = 3  # For a colour that the palette lacks.


def photo_tints(scene: Scene, ids: Sequence[int]) -> Iterator[bytes]:
    numbers, tables, photos = np.array(ids), [], []
    for key, colour in enumerate(PALETTE):
        objects, degrees = find_objects(scene, Wanted("", colour=colour))
        kept, records = best_readings(TINT, scene, numbers, objects.photo, objects, degrees, READINGS, DEARER)
        records["key"], records["regions"] = key, objects.bits[kept]
        tables.append(records)
        photos.append(objects.photo[kept])
    return by_photo(np.concatenate(tables), np.concatenate(photos), len(ids))


def renewed_tints(scene: Scene, stored: Sequence[bytes]) -> Iterator[bytes]:
    """Under new labels, on which only their salience depends."""
    records = np.frombuffer(bytearray().join(stored), TINT)
    photo = np.repeat(np.arange(len(stored)), [len(one) // TINT.itemsize for one in stored])
    records["salience"] = salience_steps(scene, photo, scene.members(records["regions"].copy()))
    return by_photo(records, photo, len(stored))


def nearest_keys(colour: Array) -> list[int]:
    distances = colour_distance(PALETTE, colour)
    keys: list[int] = np.argsort(distances)[: STAND_INS if distances.min() else 1].tolist()
    return keys


class Tints:
    """A block's tints. They would double the index, and a query needs few, so they wait in a nameless file."""

    def __init__(self, records: Array) -> None:
        order = np.argsort(records["key"], kind="stable")
        self._starts = np.searchsorted(records["key"][order], np.arange(len(PALETTE) + 1)).tolist()
        try:
            self._file = tempfile.TemporaryFile(dir=cache_folder())  # noqa: SIM115
            weakref.finalize(self, self._file.close)
            self._file.writelines(records[name][order].data for name in COLUMNS)
            self._file.flush()
        except OSError as error:
            raise CbirError(
                f"Can't keep the index of colours in the cache folder: {error.strerror}."
            ) from error

    def of(self, key: int) -> dict[str, Array]:
        (start, stop), columns, offset = self._starts[key : key + 2], {}, 0
        for name in COLUMNS:
            size = TINT[name].itemsize
            data = os.pread(self._file.fileno(), (stop - start) * size, offset + start * size)
            columns[name], offset = np.frombuffer(data, TINT[name]), offset + self._starts[-1] * size
        return columns
