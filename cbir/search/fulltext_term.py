"""The term of words that are sought in photos' names, keywords and captions."""

from typing import Any

import numpy as np

from ..arrays import Array
from ..index.cache import Snapshot
from ..metadata.fulltext import tsquery


class FulltextTerm:
    """Most photos say nothing of themselves. So having a word earns a credit, and lacking it costs nothing."""

    is_bound, even = True, 0.0

    def __init__(self, index: Snapshot, words: list[str], credit: float, is_alone: bool) -> None:
        """`credit` is for having them all. Rarer words earn more of it, by their inverse document frequency."""
        self._holders, size = {}, index.size
        for word in words:
            data = index.session.value("photos_with_word", word=tsquery(word))
            ids = np.frombuffer(data or b"", ">i8").astype(np.intp)
            self._holders[word] = ids[ids < size]
        wanted = [word for word in words if not word.startswith("-")]
        rarities = [np.log1p(size / max(len(self._holders[word]), 1)) for word in wanted]
        self._costs = np.zeros(size, np.float32)
        for word, rarity in zip(wanted, rarities, strict=True):
            self._costs[self._holders[word]] -= credit * rarity / sum(rarities)
        if is_alone and wanted:
            self._costs = np.where(self._costs < 0, self._costs + np.float32(credit), np.float32(np.inf))
        for word in self._holders.keys() - wanted:
            self._costs[self._holders.pop(word)] = np.inf

    def estimates(self) -> Array:
        return self._costs.copy()

    def costs(self, ids: Array) -> Array:
        return np.asarray(self._costs[ids])

    def explain(self, ids: Array) -> list[dict[str, Any]]:
        held = {word: np.isin(ids, holders) for word, holders in self._holders.items()}
        return [{"fulltext": [word for word, has in held.items() if has[row]]} for row in range(len(ids))]
