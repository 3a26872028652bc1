"""What one process holds of the index. The database has the rows, so the cache needs no repair or backup."""

import pickle
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import cast

import numpy as np

from ..analysis.recipe import Recipe
from ..arrays import Array
from ..errors import CbirError
from ..storage.session import Session
from ..storage.vectors import SIZES, Kind
from ..threads import side_by_side
from . import BLOCK
from .codes import PhotoCodes
from .postings import LabelPostings, UnlabelledPostings
from .spool import Spool


class Blocks[Block]:
    """The blocks of one kind. Each is made when first needed, and again when its stamp changes.

    It is kept in a file too, under its stamp, so that the next process needn't read the database for it.
    """

    def __init__(self, stem: Path, kind: str, make: Callable[[Session, Recipe, int, Path], Block]) -> None:
        self._stem, self._kind, self._make, self._lock = stem, kind, make, threading.Lock()
        self._held: dict[int, tuple[int, Block]] = {}

    def get(self, session: Session, recipe: Recipe) -> dict[int, Block]:
        """By first id, as the session's snapshot has them."""
        stamps = {block * BLOCK: stamp for block, stamp in session.rows("stamps", kind=self._kind)}
        with self._lock:
            for first in self._held.keys() - stamps.keys():
                del self._held[first]
            for first, stamp in stamps.items():
                if first not in self._held or self._held[first][0] != stamp:
                    self._held[first] = stamp, self._load(session, recipe, first, stamp)
            return {first: self._held[first][1] for first in stamps}

    def _load(self, session: Session, recipe: Recipe, first: int, stamp: int) -> Block:
        start = f"{self._stem.name}-{first}-"
        file = self._stem.with_name(f"{start}{stamp}-{_layout()}")
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            return cast(Block, pickle.loads(file.read_bytes()))
        try:
            file.parent.mkdir(mode=0o700, exist_ok=True)
            for old in file.parent.glob(f"{start}*"):
                old.unlink(missing_ok=True)
            block = self._make(session, recipe, first, file.with_suffix(".lists"))
            Spool.write(file, [pickle.dumps(block)])
        except OSError as error:
            raise CbirError(f"Can't keep the index in {file.parent}: {error.strerror}.") from error
        return block


@cache
def _layout() -> int:
    """It changes with the code that blocks are made by."""
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


class Index:
    def __init__(self, folder: Path) -> None:
        def codes(kind: Kind) -> Blocks[PhotoCodes]:
            return Blocks(folder / kind, kind, lambda session, _, first, __: PhotoCodes(kind, session, first))

        self.labelled = Blocks(folder / "labelled", "object", LabelPostings)
        self.unlabelled = Blocks(folder / "unlabelled", "object", UnlabelledPostings)
        self.codes = {kind: codes(kind) for kind in SIZES}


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
