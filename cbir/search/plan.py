"""Resolve a query's names, pictures and words into what the rankers need."""

import dataclasses
import hashlib
import re
from dataclasses import dataclass
from itertools import combinations

import msgspec
import numpy as np

from ..analysis.result import Analysis
from ..arrays import Array, unit
from ..errors import BadInput
from ..index.mirror import Index
from ..parts import chosen_regions, in_box
from ..recognition.names import tidy
from ..storage.photos import load_analysis
from ..storage.session import Session
from ..storage.state import State
from ..storage.vectors import load_meanings, load_signatures
from ..words.lexicon import Lexicon
from ..words.word import Word
from .colours import parse_colour
from .links import drawn_link
from .matching import Sketch
from .query import MOST_AVOIDED, Example, Need, Query, SketchObject
from .similarity import Likeness
from .stated import Stated, named
from .text import Text
from .wanted import Wanted

FOCUS = 0.12  # In cosines: how sharply a box's regions count less for looking like what is outside it.


@dataclass(frozen=True)
class Plan:
    likeness: Likeness | None
    sketches: list[Sketch]  # As drawn, and perhaps mirrored.
    text: Text | None
    words: list[Word]  # Those that a sketch requires, and that the library lacks.
    original: Analysis | None  # A lone example, which may be an altered copy of a photo.
    plain: Likeness | None  # The likeness of signatures alone.

    @property
    def has_examples(self) -> bool:
        return bool(self.likeness and len(self.likeness.positives))

    @property
    def is_ranked(self) -> bool:
        return self.has_examples or bool(self.sketches or (self.text and self.text.wanted is not None))


class Planner:
    def __init__(self, session: Session, state: State, index: Index, query: Query, as_of: int) -> None:
        self._session, self._state, self._query = session, state, query
        self._lexicon = Lexicon(session, state, index, as_of)
        self._analyses: dict[bytes | int | None, Analysis] = {}

    def plan(self) -> Plan:
        query, text, sketches = self._query, self._text(), self._sketches()
        wholes = [self._known(example) for example in query.all_examples if not example.is_object]
        positives, negatives = (
            [
                (example, self._analysis(example).signature)
                for example in wholes
                if example.negative == negative
            ]
            + self._marked(marked)
            for negative, marked in ((False, query.right), (True, query.wrong))
        )
        likeness = plain = None
        if positives or negatives:
            likeness = plain = Likeness.of(
                [s for _, s in positives], [s for _, s in negatives], query.balance
            )
            if positives and query.balance.content and self._lexicon.covers_all:
                meanings = self._meanings([example for example, _ in positives + negatives])
                likeness = plain.with_meanings(meanings) if meanings.any(axis=1).all() else plain
        is_lone = len(wholes) == 1 and not wholes[0].negative and not sketches and (query.copies or not text)
        objects = sketches[0].objects if sketches else []
        words = {
            one.name: self._lexicon.word(one.name) for one in objects if one.word and one.need == "required"
        }
        plan = Plan(
            likeness,
            sketches,
            text,
            list(words.values()),
            self._analysis(wholes[0]) if is_lone else None,
            plain,
        )
        if (negatives or text) and not plan.is_ranked:
            raise BadInput(
                "The query only says what is wrong. Add a text, an example, a sketch or relations."
            )
        return plan

    def _text(self) -> Text | None:
        if self._query.text is not None and not tidy(self._query.text):
            raise BadInput("The text is empty. Write, say: a red bus.")
        wanted, avoided = tidy(self._query.text or ""), ",".join(self._query.avoid)
        words = list(dict.fromkeys(filter(None, re.split(r" ?[,;、] ?", tidy(avoided)))))
        if len(words) > MOST_AVOIDED:
            raise BadInput(f"A query avoids at most {MOST_AVOIDED} things.")
        if not wanted and not words:
            return None
        meanings = self._lexicon.meanings([*words, wanted] if wanted else words)
        return Text(meanings[-1] if wanted else None, meanings[: len(words)])

    def _known(self, example: Example) -> Example:
        """A file that the collection holds needs no second analysis."""
        if not isinstance(example.image, bytes):
            return example
        photo = self._session.value("analysed_photos", hashes=[hashlib.sha256(example.image).digest()])
        return example if photo is None else msgspec.structs.replace(example, image=None, photo=photo)

    def _marked(self, ids: list[int]) -> list[tuple[Example, Array]]:
        """Without the photos that have gone since they were marked."""
        ids = sorted(set(ids))
        if not ids:
            return []
        signatures = load_signatures(self._session, ids)
        return [(Example(photo=i), one) for i, one in zip(ids, signatures, strict=True) if one.any()]

    def _meanings(self, examples: list[Example]) -> Array:
        meanings = load_meanings(self._session, [example.photo or 0 for example in examples])
        for row, example in enumerate(examples):
            if example.image is not None:
                meanings[row] = self._lexicon.picture_meaning(self._analysis(example).thumbnail)
        return meanings

    def _sketches(self) -> list[Sketch]:
        query = self._query
        objects = [self._drawn(one) for one in query.sketch]
        objects += [self._example_object(example) for example in query.all_examples if example.is_object]
        placed = [
            (n, one.box) for n, one in enumerate(objects) if one.box is not None and one.need != "forbidden"
        ]
        stated = Stated(objects, self._state.library, self._lexicon)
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
        wanted = named(self._state.library, self._lexicon, drawn.label, drawn.colour)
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
