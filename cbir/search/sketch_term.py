"""The term of a sketch: its objects and relations, as drawn and perhaps mirrored."""

from functools import reduce
from typing import Any

import numpy as np

from ..arrays import Array
from ..index.bounds import is_bound, sketch_bounds
from ..index.cache import Snapshot
from ..recognition.detectors import Detectors
from ..recognition.facts import Objects
from ..scoring.matching import Hypotheses, Scorer
from ..scoring.prototypes import Atoms, detection_odds
from ..scoring.sketch import QueryObject, Sketch
from ..storage.objects import ObjectTable, load_objects
from ..storage.photos import load_detections
from ..storage.vectors import load_products, load_region_embeddings


class SketchTerm:
    def __init__(self, index: Snapshot, sketches: list[Sketch], is_shown: bool = True) -> None:
        """The sketches differ only in their places and links, and a photo takes the one that suits it best."""
        self._index, self._objects = index, sketches[0].objects
        self._scorers = list(map(Scorer, sketches))
        self.is_bound, self.even, self._is_shown = is_bound(self._scorers[0]), sketches[0].even, is_shown

    def estimates(self) -> Array:
        return reduce(np.minimum, (sketch_bounds(scorer, self._index) for scorer in self._scorers))

    def costs(self, ids: Array) -> Array:
        table, hypotheses = self._read(ids)
        costs = np.full(len(ids), np.inf, np.float32)
        each = [scorer.match(table.salience, hypotheses).costs for scorer in self._scorers]
        costs[np.searchsorted(ids, table.ids)] = np.min(each, axis=0)
        return costs

    def explain(self, ids: Array) -> list[dict[str, Any]]:
        if not self._is_shown:
            return [{} for _ in ids]
        table, hypotheses = self._read(ids)
        matchings = [scorer.match(table.salience, hypotheses) for scorer in self._scorers]
        whys = [
            scorer.explain(one.rows, hypotheses) for scorer, one in zip(self._scorers, matchings, strict=True)
        ]
        return [
            whys[best][row] for row, best in enumerate(np.argmin([one.costs for one in matchings], axis=0))
        ]

    def _read(self, ids: Array) -> tuple[ObjectTable, list[Hypotheses]]:
        session, recipe = self._index.session, self._index.recipe
        has_prototype = any(one.prototype for one in self._objects)
        is_labelled = [one.is_labelled for one in self._objects]
        table = load_objects(session, recipe, ids, any(is_labelled), has_prototype or not all(is_labelled))
        if has_prototype:
            atoms = Atoms(load_region_embeddings(session, recipe, table.ids), table.unlabelled)
        if any(one.detector for one in self._objects):
            detections = load_detections(session, table.ids)
        hypotheses: list[Hypotheses] = []
        for one in self._objects:
            objects = _hypotheses(table, one)
            odds = atoms.odds(objects, one.prototype) if one.prototype else None
            if one.detector:
                detectors, cosines = Detectors.of([one.detector]), np.zeros(len(table.ids), np.float32)
                if one.detector.text:
                    cosines = load_products(session, "image_embedding", table.ids, detectors.texts[0])
                odds = detection_odds(objects, detections, cosines, detectors)
            hypotheses.append((objects, odds))
        return table, hypotheses


def _hypotheses(table: ObjectTable, sought: QueryObject) -> Objects:
    """A label is sought among the objects that have it, a detector among detections, and all else among regions."""
    objects = table.labelled if sought.is_labelled else table.unlabelled
    is_detection = objects.facts["detection"] > 0
    if sought.any_of is not None:
        fits = np.isin(table.keys, sought.any_of) & is_detection
    elif sought.key is not None:
        fits = (table.keys == sought.key) & (is_detection | (sought.detector is None))
    else:
        fits = is_detection == (sought.detector is not None)
    return objects[np.flatnonzero(fits)]
