"""One block's posting lists: of labels, of colours and of embeddings."""

from pathlib import Path

import numpy as np

from ..analysis.recipe import Recipe
from ..arrays import Array
from ..recognition.facts import Objects
from ..storage.objects import ObjectTable, load_objects
from ..storage.session import Session
from . import BLOCK, POSTING
from .cells import cells
from .spool import Spool


class LabelPostings:
    """A list for each label."""

    def __init__(self, session: Session, recipe: Recipe, first: int, file: Path) -> None:
        table = load_objects(
            session, recipe, np.arange(first, first + BLOCK), labelled=True, unlabelled=False
        )
        self.photos, self.salience = (table.ids - first).astype(np.uint16), table.salience
        self._keys, lists = np.unique(table.keys, return_inverse=True)
        order = np.argsort(lists.astype(np.min_scalar_type(len(self._keys))), kind="stable")
        postings, lists = _postings(table, table.labelled, first).take(order), lists[order]
        self._spool, every = Spool.write(file, [postings.tobytes()]), np.arange(len(self._keys) + 1)
        self._offsets = np.searchsorted(lists, every) * POSTING.itemsize
        borne = _distinct((lists * BLOCK + postings["photo"])[table.labelled.facts["is_label"][order]])
        self._bearers, self._starts = (
            (borne % BLOCK).astype(np.uint16),
            np.searchsorted(borne // BLOCK, every),
        )

    def of(self, key: int) -> Array:
        return np.frombuffer(self._spool.read(*self._offsets[self._span(key)]), POSTING)

    def bearers(self, key: int) -> Array:
        """The photos that bear the label, and don't merely have it as a candidate."""
        return self._bearers[slice(*self._starts[self._span(key)])]

    def counts(self, keys: Array) -> Array:
        """The number of bearers of each."""
        return np.asarray(np.diff(self._starts[self._span(keys)], axis=0)[0])

    def _span(self, keys: int | Array) -> Array:
        """Where a list starts and ends, in places of lists. One that the block lacks is empty."""
        return np.array([self._keys.searchsorted(keys), self._keys.searchsorted(keys, "right")])


class UnlabelledPostings:
    """A list for each cell of colour and place, and one of the main objects with their binary codes."""

    def __init__(self, session: Session, recipe: Recipe, first: int, file: Path) -> None:
        table = load_objects(
            session, recipe, np.arange(first, first + BLOCK), labelled=False, unlabelled=True
        )
        postings = _postings(table, table.unlabelled, first)
        of_regions = postings.compress(table.unlabelled.facts["detection"] == 0)
        cell = cells().of(of_regions)
        self.counts = np.bincount(cell, minlength=len(cells().typical))
        self._offsets = np.append(0, self.counts.cumsum()) * POSTING.itemsize
        self._main, self._words = table.codes.shape
        by_cell = of_regions.take(np.argsort(cell, kind="stable"))
        self._spool = Spool.write(
            file, (part.tobytes() for part in (by_cell, table.codes.T, postings.compress(table.is_main)))
        )

    def in_cells(self, runs: Array) -> Array:
        """`runs` is (runs, 2): the first cell of each, and the one after its last."""
        parts = [
            self._spool.read(start, stop) for start, stop in self._offsets[runs].tolist() if stop > start
        ]
        return np.frombuffer(b"".join(parts), POSTING)

    def main_objects(self) -> tuple[Array, Array]:
        """Their postings, and their codes as (words, objects)."""
        start, size = self._offsets[-1], 8 * self._words * self._main
        data = self._spool.read(start, start + size + self._main * POSTING.itemsize)
        words = np.frombuffer(data, "<u8", size // 8).reshape(self._words, -1)
        return np.frombuffer(data, POSTING, offset=size), words


def _postings(table: ObjectTable, objects: Objects, first: int) -> Array:
    postings = np.empty(len(objects.facts), POSTING)
    for name in POSTING.names or ():
        postings[name] = (table.ids - first)[objects.photo] if name == "photo" else objects.facts[name]
    return postings


def _distinct(ordered: Array) -> Array:
    return np.asarray(ordered[np.diff(ordered.astype(int), prepend=-1) > 0])
