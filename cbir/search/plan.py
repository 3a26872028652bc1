"""Resolve a query's names, pictures and words into what the rankers need."""

import dataclasses
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..analysis.result import Analysis
from ..arrays import Array, unit
from ..errors import BadInput
from ..parts import chosen_regions, in_box
from ..storage.photos import load_analysis
from ..storage.session import Session
from ..storage.state import State
from .colours import parse_colour
from .links import drawn_link
from .matching import Sketch
from .query import Example, Need, Query, SketchObject
from .rows import load_signatures
from .similarity import Likeness
from .stated import Stated, named
from .wanted import Wanted

FOCUS = 0.12  # In cosines: how sharply a box's regions count less for looking like what is outside it.


@dataclass(frozen=True)
class Plan:
    likeness: Likeness | None
    sketches: list[Sketch]  # As drawn, and perhaps mirrored.
    original: Analysis | None  # A lone example, which may be an altered copy of a photo.


class Planner:
    def __init__(self, session: Session, state: State, query: Query) -> None:
        self._session, self._state, self._query = session, state, query
        self._analyses: dict[bytes | int | None, Analysis] = {}

    def plan(self) -> Plan:
        query = self._query
        sketches = self._sketches()
        wholes = [example for example in query.all_examples if not example.is_object]
        positives, negatives = (
            [self._analysis(example).signature for example in wholes if example.negative == negative]
            + list(load_signatures(self._session, marked)[1] if marked else [])
            for negative, marked in ((False, query.right), (True, query.wrong))
        )
        if negatives and not positives and not sketches:
            raise BadInput("The query only says what is wrong. Add an example, a sketch or relations.")
        likeness = Likeness.of(positives, negatives, query.balance) if positives or negatives else None
        is_lone = len(wholes) == 1 and not wholes[0].negative and not sketches
        return Plan(likeness, sketches, self._analysis(wholes[0]) if is_lone else None)

    def _sketches(self) -> list[Sketch]:
        query = self._query
        objects = [self._drawn(one) for one in query.sketch]
        objects += [self._example_object(example) for example in query.all_examples if example.is_object]
        placed = [
            (n, one.box) for n, one in enumerate(objects) if one.box is not None and one.need != "forbidden"
        ]
        stated = Stated(objects, self._state.library)
        for relation in query.relations:
            if isinstance(relation, str):
                stated.add_text(relation)
            else:
                stated.add(relation.subject, relation.relation, relation.object)
        links = [drawn_link(*first, *second) for first, second in combinations(placed, 2)] + stated.links
        sketch = Sketch(stated.objects, links, query.exactness, query.certainty)
        if query.relations and not sketch.objects:
            raise BadInput("The relations name nothing. Write, say: sky above water, no person.")
        return [] if not sketch.objects else [sketch, sketch.mirrored()] if query.mirror else [sketch]

    def _drawn(self, drawn: SketchObject) -> Wanted:
        outline = np.array(drawn.outline) if drawn.outline else None
        box = np.array(drawn.box) if drawn.box else None
        if outline is not None:
            box = np.concatenate([outline.min(axis=0), outline.max(axis=0)])
        wanted = named(self._state.library, drawn.label, drawn.colour)
        appearance = self._borrowed(drawn.like)[0] if drawn.like else None
        return dataclasses.replace(wanted, need=drawn.need, appearance=appearance, box=box, outline=outline)

    def _example_object(self, example: Example) -> Wanted:
        appearance, box = self._borrowed(example)
        need: Need = "forbidden" if example.negative else "required"
        colour, place = (
            parse_colour(example.colour) if example.colour else None,
            box if example.where == "here" else None,
        )
        return Wanted("the example", need, colour=colour, appearance=appearance, box=place)

    def _borrowed(self, example: Example) -> tuple[Array, Array]:
        """The appearance and the box of what an example marks."""
        analysis = self._analysis(example)
        area, looks, boxes = (
            analysis.regions.area[0],
            analysis.regions.appearance[0],
            analysis.regions.boxes[0],
        )
        if example.box:
            within, like_outside = in_box(analysis, example.box)
            weights = area * within**2 * np.exp(-like_outside / FOCUS)
            return unit(weights / weights.max() @ looks), np.array(example.box)
        chosen = chosen_regions(analysis, example.regions, None) if example.regions else area > 0
        return unit(area[chosen] @ looks[chosen]), np.concatenate(
            [boxes[chosen, :2].min(0), boxes[chosen, 2:].max(0)]
        )

    def _analysis(self, example: Example) -> Analysis:
        key = example.photo if example.image is None else example.image
        if key not in self._analyses:
            if isinstance(key, bytes):
                from ..analysis.analyse import analyse  # Other queries need none of its imports.

                self._analyses[key] = analyse(key, self._state.recipe)
            else:
                self._analyses[key] = load_analysis(self._session, self._state, key or 0)[0]
        return self._analyses[key]
