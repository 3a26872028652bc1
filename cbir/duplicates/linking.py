"""Join photos that look alike into copies and similar shots, with a few comparisons of pixels for each photo."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache

import numpy as np
from PIL import Image
from scipy.cluster.hierarchy import DisjointSet

from ..arrays import Array
from ..storage.session import Session
from .copies import WHOLE_NEAR, coarse_descriptors
from .detail import grey, is_copy, is_graphic, is_similar_shot

TRIES = 3  # Failed comparisons after which a photo is left alone. Its likeliest partners are tried first.
AT_ONCE = 512  # Thumbnails that are held in memory: 55 MB.


class Linker:
    """Sets of photo ids, which grow as pairs are tried. `pairs` is (pairs, 2) of ids."""

    def __init__(self, session: Session, pairs: Array) -> None:
        self._session, self._pairs = session, pairs
        self._thumbnail = lru_cache(AT_ONCE)(self._read)
        self.sets = DisjointSet(np.unique(pairs).tolist())

    def join_copies(self) -> None:
        ids, rows = np.unique(self._pairs, return_inverse=True)
        descriptors = np.array([coarse_descriptors([self._thumbnail(photo)])[0] for photo in ids.tolist()])
        correlations = np.array([descriptors[a] @ descriptors[b] for a, b in rows.reshape(-1, 2)])
        order = np.argsort(-correlations, kind="stable")
        self._pairs = self._pairs[order]
        self._join(self._pairs[correlations[order] >= WHOLE_NEAR].tolist(), is_copy)

    def regroup(self, sets: Iterable[list[int]]) -> None:
        """Start again from these sets."""
        self.sets = DisjointSet(self.sets)
        for first, *others in sets:
            for other in others:
                self.sets.merge(first, other)

    def join_similar_shots(self) -> None:
        self._join(self._pairs.tolist(), is_similar_shot)

    def join_bursts(self, pairs: Array) -> None:
        """Frames that the camera's clock ties together need share no detail: the subject may fill them."""
        for photo in np.unique(pairs).tolist():
            self.sets.add(photo)
        self._join(pairs.tolist(), lambda one, other: not (is_graphic(one) or is_graphic(other)))

    def _join(self, pairs: Iterable[list[int]], belong: Callable[[Image.Image, Image.Image], bool]) -> None:
        """Each success joins two sets and each failure uses up a try, so comparisons grow only as the photos do."""
        failures: Counter[int] = Counter()
        for one, other in pairs:
            if max(failures[one], failures[other]) < TRIES and not self.sets.connected(one, other):
                if belong(self._thumbnail(one), self._thumbnail(other)):
                    self.sets.merge(one, other)
                else:
                    failures.update((one, other))

    def _read(self, photo: int) -> Image.Image:
        """A photo that was removed meanwhile is blank, and so matches nothing."""
        rows = self._session.rows("thumbnails", ids=[photo])
        return grey(rows[0][1]) if rows else Image.new("L", (1, 1))
