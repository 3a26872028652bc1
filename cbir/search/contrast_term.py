"""The term of wrong marks and negative examples, where no example is positive. The query's best hits stand in."""

from typing import Any

import numpy as np

from ..analysis.descriptor import SIZE
from ..arrays import Array
from ..index.cache import Snapshot
from ..query.request import Balance
from ..scoring.examples import balanced, contrast
from .example_term import load_joined


class ContrastTerm:
    is_bound, even = True, 0.0

    def __init__(self, index: Snapshot, negatives: Array, best: Array) -> None:
        """`negatives` are rows of descriptors or of `joined` vectors, and `best` the ids of the best hits."""
        self._index, self._scale = index, balanced(Balance(), negatives.shape[1] - SIZE)
        self._negatives, self._positives = negatives * self._scale, self._vectors(best)

    def estimates(self) -> Array:
        return np.zeros(self._index.size, np.float32)

    def costs(self, ids: Array) -> Array:
        return contrast(self._vectors(ids), self._positives, self._negatives)

    def explain(self, ids: Array) -> list[dict[str, Any]]:
        return [{} for _ in ids]

    def _vectors(self, ids: Array) -> Array:
        return np.asarray(load_joined(self._index.session, ids, len(self._scale)) * self._scale)
