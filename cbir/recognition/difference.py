"""Which photos a change to the library bears on. The others keep their labels and objects as they are."""

from dataclasses import dataclass

import numpy as np

from ..analysis.detections import Detections
from ..analysis.regions import Regions
from ..arrays import Array
from .labelling import candidates
from .library import Library
from .naming import detection_candidates
from .pattern import Pattern

UNNOTICED = 1 / 510  # A change in a degree of half a step of those that objects store.


@dataclass(frozen=True)
class Difference:
    after: Library
    changed: list[Pattern]  # As they were, and as they are.

    @classmethod
    def between(cls, before: Library, after: Library) -> Difference:
        """For libraries of one encoder and method."""
        old, new = _roles(before), _roles(after)
        ids = {number for number in old.keys() | new.keys() if old.get(number) != new.get(number)}
        kept = np.array(sorted((old.keys() & new.keys()) - ids), int)
        old_rules, new_rules = (
            one.evaluation[:, one.row_of_id[kept]][..., one.row_of_id[kept]] for one in (before, after)
        )
        ids.update(kept[(old_rules != new_rules).any(axis=(0, 2))].tolist())
        return cls(
            after, [one.by_id[number] for one in (before, after) for number in ids if number in one.by_id]
        )

    @property
    def is_of_regions(self) -> bool:
        return any(pattern.is_regional for pattern in self.changed)

    @property
    def is_of_detections(self) -> bool:
        return any(pattern.detector for pattern in self.changed)

    def bears_on_regions(self, regions: Regions, labels: Array) -> Array:
        """For each photo: whether a changed pattern is among its stored candidates, or those would now be others."""
        differs = np.isin(labels["pattern"], [pattern.id for pattern in self.changed])
        if len(self.after.regional):
            rows, possibility, necessity = candidates(regions, self.after)
            differs |= labels["pattern"] != self.after.ids[rows] * (possibility > 0)
            for name, degrees in ("possibility", possibility), ("necessity", necessity):
                differs |= np.abs(labels[name] - degrees) > UNNOTICED
        return np.asarray(differs.any(axis=(1, 2)))

    def bears_on_detections(self, detections: Detections, image_embeddings: Array) -> Array:
        """For each photo: whether a changed pattern was, or is, near enough to be a candidate."""
        changed = Library(self.after.encoder, tuple(self.changed))
        return np.asarray(detection_candidates(detections, image_embeddings, changed)[1].any(axis=(1, 2)))


def _roles(library: Library) -> dict[int, tuple[object, ...]]:
    """By id, all that a pattern's labels and objects follow from, but for the rules. Its name is no part of that."""
    keys = np.append(library.label_keys, 0)[library.ancestry].tolist()
    return {
        one.id: (
            (one.features, one.appearance, one.scale, one.detector),
            [key for key in keys[row] if key],
            library.is_scenery[row],
            library.skyline_groups[row],
        )
        for row, one in enumerate(library.patterns)
    }
