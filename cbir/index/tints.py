"""A photo's tints: the objects that a bare colour is matched with.

They would double the index, so they wait in a nameless file. There they are sorted into bins by rough place and
colour, and a query reads the few bins that suit it.
"""

import os
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from ..arrays import Array
from ..errors import CbirError
from ..places import cache_folder
from ..search import costs
from ..search.objects import Scene
from .bins import bins
from .records import GAP_STEP, TINT, by_photo, columns_of, steps
from .things import costed


def photo_tints(scene: Scene, ids: Sequence[int]) -> Iterator[bytes]:
    objects = scene.tinted.objects
    records = costed(TINT, scene, np.array(ids), objects.photo, objects.bits, costs.wholeness_cost(objects))
    records["mottle"], records["regions"] = steps(scene.tinted.mottle, GAP_STEP), objects.bits
    return by_photo(records, objects.photo, len(ids))


class Tints:
    """A block's tints."""

    def __init__(self, records: Array) -> None:
        numbers = bins().of(records)
        self.counts = np.bincount(numbers, minlength=bins().count)
        self._offsets = np.append(0, self.counts.cumsum()) * TINT.itemsize
        try:
            self._file = tempfile.TemporaryFile(dir=cache_folder())  # noqa: SIM115
            weakref.finalize(self, self._file.close).atexit = False  # Other threads may use it to the end.
            self._file.write(records.take(np.argsort(numbers, kind="stable")).data)
            self._file.flush()
        except OSError as error:
            raise CbirError(
                f"Can't keep the index of colours in the cache folder: {error.strerror}."
            ) from error

    def read(self, runs: Array) -> list[bytes]:
        spans = [(stop - start, start) for start, stop in self._offsets[runs].tolist() if stop > start]
        return [os.pread(self._file.fileno(), *span) for span in spans]


def tints_in(blocks: dict[int, Tints], runs: Array) -> dict[str, Array]:
    """The tints of some runs of bins, each given by its first and the one after its last. Photos are whole ids."""
    read = [block.read(runs) for block in blocks.values()]
    tints = columns_of(np.frombuffer(b"".join(chain(*read)), TINT))
    counts = [sum(map(len, pieces)) // TINT.itemsize for pieces in read]
    return tints | {"photo": np.repeat(list(blocks), counts) + tints["photo"]}
