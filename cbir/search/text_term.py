"""The term of a text, or of words to avoid."""

from typing import Any

import numpy as np

from ..arrays import Array
from ..index.cache import Snapshot
from ..scoring.text import TextCost
from ..storage.vectors import load_products
from .terms import score


class TextTerm:
    is_bound = False

    def __init__(
        self, index: Snapshot, cost: TextCost, is_shown: bool = False, is_alone: bool = False
    ) -> None:
        """A photo that waits for its image embedding has the even cost, or is no hit if the term `is_alone`."""
        self._index, self._cost, self._is_shown = index, cost, is_shown
        self.even, self._unread = cost.even, np.inf if is_alone else cost.even

    def estimates(self) -> Array:
        cosines = [self._index.products("image_embedding", one, 0) for one in self._cost.directions]
        return self._of_cosines(np.stack(cosines))

    def costs(self, ids: Array) -> Array:
        session = self._index.session
        cosines = [load_products(session, "image_embedding", ids, one) for one in self._cost.directions]
        return self._of_cosines(np.stack(cosines))

    def explain(self, ids: Array) -> list[dict[str, Any]]:
        if not self._is_shown:
            return [{} for _ in ids]
        return [{"text": round(score(cost, self.even), 3)} for cost in self.costs(ids).tolist()]

    def _of_cosines(self, cosines: Array) -> Array:
        return np.where(cosines[0] == 0, np.float32(self._unread), self._cost.of_cosines(cosines))
