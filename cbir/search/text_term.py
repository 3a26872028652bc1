"""The term of a text, or of words to avoid."""

from typing import Any

import numpy as np

from ..arrays import Array
from ..index.cache import Snapshot
from ..scoring.text import TextCost
from ..storage.vectors import load_products


class TextTerm:
    is_bound = False

    def __init__(
        self, index: Snapshot, cost: TextCost, is_shown: bool = False, is_alone: bool = False
    ) -> None:
        """A photo that waits for its image embedding counts as unrelated, or is no hit if the term `is_alone`."""
        self._index, self._cost, self._is_shown, self._is_alone = index, cost, is_shown, is_alone

    def estimates(self) -> Array:
        missing = np.nan if self._is_alone else 0
        cosines = np.stack(
            [self._index.products("image_embedding", one, missing) for one in self._cost.directions]
        )
        return np.asarray(np.fmin(self._cost.of_cosines(cosines), np.inf))

    def costs(self, ids: Array) -> Array:
        cosines = [
            load_products(self._index.session, "image_embedding", ids, one) for one in self._cost.directions
        ]
        return self._cost.of_cosines(np.stack(cosines))

    def explain(self, ids: Array) -> list[dict[str, Any]]:
        if not self._is_shown:
            return [{} for _ in ids]
        return [{"text": round(fit, 3)} for fit in np.exp(-self.costs(ids)).tolist()]
