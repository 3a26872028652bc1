"""One block's posting lists: of labels, of colours and of embeddings."""

import os
import tempfile
import weakref

import numpy as np

from ..analysis.recipe import Recipe
from ..arrays import Array
from ..errors import CbirError
from ..places import cache_folder
from ..recognition.facts import Objects
from ..storage.objects import ObjectTable, load_objects
from ..storage.session import Session
from . import BLOCK, POSTING
from .cells import cells


class LabelPostings:
    """A list for each label, in memory."""

    def __init__(self, session: Session, recipe: Recipe, first: int) -> None:
        table = load_objects(
            session, recipe, np.arange(first, first + BLOCK), labelled=True, unlabelled=False
        )
        self.photos, self.salience = (table.ids - first).astype(np.uint16), table.salience
        order = np.argsort(table.keys, kind="stable")
        keys, starts = np.unique(table.keys[order], return_index=True)
        postings = _postings(table, table.labelled, first).take(order)
        self._none, lists = np.zeros(0, POSTING), np.split(postings, starts[1:])
        self._lists: dict[int, Array] = dict(zip(keys.tolist(), lists, strict=False))
        borne = zip(
            self._lists.items(), np.split(table.labelled.facts["is_label"][order], starts[1:]), strict=False
        )
        self._bearers = {key: _distinct(some["photo"][is_label]) for (key, some), is_label in borne}

    def of(self, key: int) -> Array:
        return self._lists.get(key, self._none)

    def bearers(self, key: int) -> Array:
        """The photos that bear the label, and don't merely have it as a candidate."""
        return self._bearers.get(key, self.photos[:0])


class UnlabelledPostings:
    """A list for each cell of colour and place, and one of the main objects with their binary codes.

    They are as large as all the rest of the index and are needed less often, so they wait in a nameless file.
    """

    def __init__(self, session: Session, recipe: Recipe, first: int) -> None:
        table = load_objects(
            session, recipe, np.arange(first, first + BLOCK), labelled=False, unlabelled=True
        )
        postings = _postings(table, table.unlabelled, first)
        cell = cells().of(postings)
        self.counts = np.bincount(cell, minlength=len(cells().typical))
        self._offsets = np.append(0, self.counts.cumsum()) * POSTING.itemsize
        self._main, self._words = table.codes.shape
        try:
            self._file = tempfile.TemporaryFile(dir=cache_folder())  # noqa: SIM115
            weakref.finalize(self, self._file.close).atexit = False  # Other threads may use it to the end.
            parts = (
                postings.take(np.argsort(cell, kind="stable")),
                table.codes.T,
                postings.compress(table.is_main),
            )
            self._file.writelines(part.tobytes() for part in parts)
            self._file.flush()
        except OSError as error:
            raise CbirError(f"Can't keep the index in the cache folder: {error.strerror}.") from error

    def in_cells(self, runs: Array) -> Array:
        """`runs` is (runs, 2): the first cell of each, and the one after its last."""
        spans, file = self._offsets[runs].tolist(), self._file.fileno()
        return np.frombuffer(b"".join([os.pread(file, b - a, a) for a, b in spans if b > a]), POSTING)

    def main_objects(self) -> tuple[Array, Array]:
        """Their postings, and their codes as (words, objects)."""
        size = 8 * self._words * self._main
        data = os.pread(self._file.fileno(), size + self._main * POSTING.itemsize, self._offsets[-1])
        words = np.frombuffer(data, "<u8", size // 8).reshape(self._words, -1)
        return np.frombuffer(data, POSTING, offset=size), words


def _postings(table: ObjectTable, objects: Objects, first: int) -> Array:
    postings = np.empty(len(objects.facts), POSTING)
    for name in POSTING.names or ():
        postings[name] = (table.ids - first)[objects.photo] if name == "photo" else objects.facts[name]
    return postings


def _distinct(ordered: Array) -> Array:
    return np.asarray(ordered[np.diff(ordered.astype(int), prepend=-1) > 0])
