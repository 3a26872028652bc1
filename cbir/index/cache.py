"""What one process holds of the index. The database has the rows, so the cache needs no repair or backup."""

import threading
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from ..analysis.recipe import Recipe
from ..arrays import Array
from ..storage.session import Session
from ..storage.vectors import Kind
from ..threads import side_by_side
from . import BLOCK
from .codes import PhotoCodes
from .postings import LabelPostings, UnlabelledPostings


class Blocks[Block]:
    """The blocks of one kind. Each is read when first needed, and again when its stamp changes."""

    def __init__(self, kind: str, read: Callable[[Session, Recipe, int], Block]) -> None:
        self._kind, self._read, self._lock = kind, read, threading.Lock()
        self._held: dict[int, tuple[int, Block]] = {}

    def get(self, session: Session, recipe: Recipe) -> dict[int, Block]:
        """By first id, as the session's snapshot has them."""
        stamps = {block * BLOCK: stamp for block, stamp in session.rows("stamps", kind=self._kind)}
        with self._lock:
            for first in self._held.keys() - stamps.keys():
                del self._held[first]
            for first, stamp in stamps.items():
                if first not in self._held or self._held[first][0] != stamp:
                    self._held[first] = stamp, self._read(session, recipe, first)
            return {first: self._held[first][1] for first in stamps}


class Index:
    def __init__(self) -> None:
        self.labelled = Blocks("object", LabelPostings)
        self.unlabelled = Blocks("object", UnlabelledPostings)
        kinds: list[Kind] = ["descriptor", "image_embedding"]
        self.codes = {kind: Blocks(kind, partial(PhotoCodes, kind)) for kind in kinds}


class Snapshot:
    """The index as one transaction sees it. An array over all photos has a place for each id, and is `size` long."""

    def __init__(self, index: Index, session: Session, recipe: Recipe, as_of: int | None = None) -> None:
        self._index, self.session, self.recipe = index, session, recipe
        ((last, self._orphaned),) = session.rows("id_space")
        self.size, self.as_of = (last // BLOCK + 1) * BLOCK, last if as_of is None else as_of

    @cached_property
    def labelled(self) -> dict[int, LabelPostings]:
        return self._index.labelled.get(self.session, self.recipe)

    @cached_property
    def unlabelled(self) -> dict[int, UnlabelledPostings]:
        return self._index.unlabelled.get(self.session, self.recipe)

    def products(self, kind: Kind, vector: Array, missing: float) -> Array:
        """Every photo's inner product with a vector, roughly, or `missing` where it has none."""
        products = np.full(self.size, missing, np.float32)
        blocks = self._index.codes[kind].get(self.session, self.recipe)
        side_by_side(lambda first: blocks[first].estimate(vector, products[first:]), list(blocks))
        return products

    def bearing(self, key: int) -> Array:
        """Which photos bear a label."""
        bears = np.zeros(self.size, bool)
        for first, block in self.labelled.items():
            bears[first:][block.bearers(key)] = True
        return bears

    def hide(self, costs: Array) -> Array:
        """Rule out, in place, the photos that came after `as_of`, and those that have no file."""
        costs[self.as_of + 1 :] = costs[self._orphaned] = np.inf
        return costs
