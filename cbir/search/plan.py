"""Resolve a query's names, pictures and words into terms."""

import dataclasses
import hashlib
import re
from functools import cache, partial

import numpy as np

from ..analysis.descriptor import SIZE
from ..analysis.result import Analysis
from ..arrays import Array, unit
from ..errors import BadInput
from ..index.cache import Snapshot
from ..query.colours import parse_colour
from ..query.request import MOST_AVOIDED, Example, Need, Query, SketchObject
from ..recognition import few_detections
from ..recognition.listing import detection_in
from ..recognition.names import tidy
from ..recognition.parts import chosen_regions, in_box
from ..scoring import text, weights
from ..scoring.prototypes import like
from ..scoring.sketch import QueryObject, Sketch
from ..seeing import analysis_of, see
from ..storage.photos import no_photo
from ..storage.state import State
from ..storage.vectors import load_vectors
from .example_term import ExampleTerm, joined
from .lexicon import Lexicon
from .sketch_term import SketchTerm
from .stated import Stated, named
from .terms import Term, Terms
from .text_term import TextTerm

Source = bytes | int  # An image, or the id of a photo.


class Planner:
    def __init__(self, index: Snapshot, state: State, query: Query) -> None:
        self._index, self._session, self._state, self._query = index, index.session, state, query
        self._lexicon = Lexicon(index, state)
        self._analysis = cache(partial(analysis_of, index.session, state))
        self._seen = cache(partial(see, index.session, state))

    def terms(self) -> Terms:
        """What is sought counts by the mean of its terms' costs. What is only to be avoided adds its whole cost."""
        (wanted, avoided), sketches, index = self._texts(), self._sketches(), self._index
        examples = self._examples(is_alone=not (sketches or len(wanted) or len(avoided)))
        sought: list[Term] = [SketchTerm(index, sketches)] if sketches else []
        against: list[Term] = []
        if examples:
            (against if examples.is_bound else sought).append(examples)
        if len(wanted):
            sought.append(
                TextTerm(index, text.fitting(wanted[0], avoided), is_shown=True, is_alone=not sought)
            )
        elif len(avoided):
            against.append(TextTerm(index, text.avoiding(avoided)))
        if not sought:
            raise BadInput(
                "The query only says what is wrong. Add a text, an example, a sketch or relations."
            )
        return [(1 / len(sought), term) for term in sought] + [(1, term) for term in against]

    def _texts(self) -> tuple[Array, Array]:
        """The text embeddings of the text, if there is one, and of the words to avoid."""
        if self._query.text is not None and not tidy(self._query.text):
            raise BadInput("The text is empty. Write, say: a red bus.")
        words = list(dict.fromkeys(filter(None, re.split(r" ?[,;、] ?", tidy(",".join(self._query.avoid))))))
        if len(words) > MOST_AVOIDED:
            raise BadInput(f"A query avoids at most {MOST_AVOIDED} things.")
        wanted = [tidy(self._query.text)] if self._query.text else []
        return self._lexicon.text_embeddings(wanted), self._lexicon.text_embeddings(words)

    def _examples(self, is_alone: bool) -> ExampleTerm | None:
        query = self._query
        wholes = [(self._source(one), one.negative) for one in query.all_examples if not one.is_object]
        marks = [(photo, photo in query.wrong) for photo in sorted({*query.right, *query.wrong})]
        if not (given := wholes + marks):
            return None
        stored = [source if isinstance(source, int) else 0 for source, _ in given]
        vectors = load_vectors(self._session, "descriptor", stored).copy()
        for row, (source, _) in enumerate(wholes):
            if isinstance(source, bytes):
                vectors[row] = self._analysis(source).descriptor
            elif not vectors[row].any():
                raise no_photo(source)
        is_there = vectors.any(axis=1)  # A marked photo may have gone since.
        is_negative = np.array([negative for _, negative in given])
        if (is_there & ~is_negative).any() and query.balance.content and self._lexicon.covers_all:
            embeddings = load_vectors(self._session, "image_embedding", stored).copy()
            for row, (source, _) in enumerate(wholes):
                if isinstance(source, bytes):
                    embeddings[row] = self._lexicon.image_embedding(self._analysis(source).thumbnail)
            vectors = joined(vectors, embeddings) if embeddings[is_there].any(axis=1).all() else vectors
        term = ExampleTerm(
            self._index,
            vectors[is_there & ~is_negative],
            vectors[is_there & is_negative],
            query.balance,
            is_alone,
        )
        if (is_alone or query.copies) and len(wholes) == 1 and not is_negative[0]:
            term.look_for_copies(
                vectors[0, :SIZE], lambda: self._analysis(wholes[0][0]).thumbnail, query.copies
            )
        return term

    def _sketches(self) -> list[Sketch]:
        query = self._query
        objects = [self._drawn(one) for one in query.sketch]
        objects += [self._marked(example) for example in query.all_examples if example.is_object]
        stated = Stated(objects, self._state.library, self._lexicon)
        for relation in query.relations:
            if isinstance(relation, str):
                stated.add_text(relation)
            else:
                stated.add(relation.subject, relation.relation, relation.object)
        if query.relations and not stated.objects:
            raise BadInput("The relations name nothing. Write, say: sky above water, no person.")
        sketch = Sketch(stated.objects, stated.links, query.exactness, query.certainty)
        return [] if not sketch.objects else [sketch, sketch.mirrored()] if query.mirror else [sketch]

    def _drawn(self, drawn: SketchObject) -> QueryObject:
        outline = np.array(drawn.outline) if drawn.outline else None
        box = np.array(drawn.box) if drawn.box else None
        if outline is not None:
            box = np.concatenate([outline.min(axis=0), outline.max(axis=0)])
        sought = named(self._state.library, self._lexicon, drawn.label, drawn.colour)
        if drawn.like and not sought.is_word:
            sought = self._like(drawn.like, sought)[0]
        return dataclasses.replace(sought, need=drawn.need, box=box, outline=outline)

    def _marked(self, example: Example) -> QueryObject:
        need: Need = "forbidden" if example.negative else "required"
        colour = parse_colour(example.colour) if example.colour else None
        sought, box = self._like(example, QueryObject("the example", need, colour=colour))
        return dataclasses.replace(sought, box=box if example.where == "here" else None)

    def _like(self, example: Example, sought: QueryObject) -> tuple[QueryObject, Array]:
        """The query object, with the condition that it resembles what an example marks; and the box of that.

        A labelled detection is sought among the detections that may be of its kind, and all else among regions.
        """
        library, (analysis, scenes) = self._state.library, self._seen(self._source(example))
        number = detection_in(scenes, example.box)
        if number is None or not (is_label := scenes.names.is_label[0, number]).any():
            embedding, box = _borrowed(example, analysis)
            return dataclasses.replace(sought, prototype=like(embedding)), box
        kind = library.patterns[scenes.names.rows[0, number, is_label.argmax()]]
        detector = few_detections.like(scenes.detections.embeddings[0, [number]])
        return dataclasses.replace(sought, key=sought.key or kind.id, detector=detector), np.array(
            example.box
        )

    def _source(self, example: Example) -> Source:
        """A file that the collection holds needs no second analysis."""
        if example.image is None:
            return example.photo or 0
        return (
            self._session.value("analysed_photos", hashes=[hashlib.sha256(example.image).digest()])
            or example.image
        )


def _borrowed(example: Example, analysis: Analysis) -> tuple[Array, Array]:
    """The region embedding and the box of what an example marks."""
    area, embeddings, boxes = (
        analysis.regions.area[0],
        analysis.regions.embeddings[0],
        analysis.regions.boxes[0],
    )
    if example.box:
        within, like_outside = in_box(analysis, example.box)
        shares = area * within**2 * np.exp(-like_outside / weights.FOCUS)
        return unit(shares / shares.max() @ embeddings), np.array(example.box)
    chosen = chosen_regions(analysis, example.regions, None) if example.regions else area > 0
    return unit(area[chosen] @ embeddings[chosen]), np.append(
        boxes[chosen, :2].min(0), boxes[chosen, 2:].max(0)
    )
