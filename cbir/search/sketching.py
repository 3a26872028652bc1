"""Resolve the names, colours and pictures of a sketch into query objects and links, as the scorer takes them."""

import dataclasses
from collections.abc import Callable, Sequence

import numpy as np

from ..analysis.result import Analysis
from ..arrays import Array, unit
from ..errors import BadInput
from ..query.answer import Understood
from ..query.colours import parse_colour
from ..query.request import MOST_OBJECTS, Example, Need, SketchObject, Statement
from ..query.tokens import tokens
from ..recognition import few_detections
from ..recognition.library import Library
from ..recognition.listing import detection_in
from ..recognition.parts import chosen_regions, in_box
from ..recognition.scene import Scenes
from ..scoring import weights
from ..scoring.prototypes import like
from ..scoring.sketch import Link, QueryObject, Sketch
from .lexicon import Lexicon

DIRECTED = {"above", "below", "left of", "right of", "between"}  # The model of texts is blind to these.
BACKDROPS = "wall", "floor", "ceiling", "sky", "place", "occasion"  # Detections of these leave a space empty.


class Sketcher:
    def __init__(
        self, library: Library, lexicon: Lexicon, see: Callable[[Example], tuple[Analysis, Scenes]]
    ) -> None:
        self._library, self._lexicon, self._see = library, lexicon, see

    def objects(self, understood: Understood) -> list[QueryObject]:
        """A thing that the text names too adds little to it, unless it has a place, a count or a direction."""
        library, text = self._library, understood.text or ""
        said = (token.value or token.text for token in tokens(text, library) if token.tag == "name")
        names, emphasis = set(map(library.label, said)), min(1, weights.SAID / max(len(text.split()), 1))
        directed = [one for one in understood.relations if one.relation in DIRECTED]
        located = {number for one in directed for number in (one.subject, one.object)}
        objects = list(map(self.drawn, understood.sketch))
        for number, one in enumerate(objects):
            if one.name in names and one.box is None and not one.is_counted and number not in located:
                objects[number] = dataclasses.replace(one, emphasis=emphasis)
        return objects

    def drawn(self, drawn: SketchObject) -> QueryObject:
        outline = np.array(drawn.outline) if drawn.outline else None
        box = np.array(drawn.box) if drawn.box else None
        if outline is not None:
            box = np.concatenate([outline.min(axis=0), outline.max(axis=0)])
        sought = self._named(drawn.label) if drawn.label else QueryObject(drawn.colour or "the example")
        if drawn.like and not sought.is_word:
            sought = self._like(drawn.like, sought)[0]
        elif not (drawn.label or drawn.colour):
            sought = QueryObject("things", any_of=self._things())
        return dataclasses.replace(
            sought,
            need=drawn.need,
            colour=parse_colour(drawn.colour) if drawn.colour else None,
            box=box,
            outline=None if drawn.roughly else outline,
            is_rough=drawn.roughly,
            size=drawn.size,
            count=1 if drawn.need == "forbidden" else drawn.count or 1,
            is_counted=bool(drawn.count) and not drawn.or_more,
        )

    def marked(self, example: Example) -> QueryObject:
        need: Need = "forbidden" if example.negative else "required"
        colour = parse_colour(example.colour) if example.colour else None
        sought, box = self._like(example, QueryObject("the example", need, colour=colour))
        return dataclasses.replace(sought, box=box if example.where == "here" else None)

    def _named(self, label: str) -> QueryObject:
        """A label that the library lacks is taken as a word."""
        library = self._library
        if members := library.members(label):
            pattern, is_thing = library.find(label), bool(library.left_to_detector[members].all())
            sought = QueryObject(label, key=library.key(label), is_thing=is_thing)
        else:
            pattern = self._lexicon.word(label)
            sought = QueryObject(pattern.name, detector=pattern.detector, is_thing=True, is_word=True)
        return dataclasses.replace(sought, ancestors=tuple(library.lineage(pattern)[1:] if pattern else ()))

    def _things(self) -> Array:
        """The keys of the labels that fill a space."""
        library = self._library
        backdrops = [pattern for name in BACKDROPS for pattern in library.members(name)]
        return np.setdiff1d(library.ids[library.detectable], backdrops)

    def _like(self, example: Example, sought: QueryObject) -> tuple[QueryObject, Array]:
        """The query object, with the condition that it resembles what an example marks; and the box of that.

        A labelled detection is sought among the detections that may be of its kind, and all else among regions.
        """
        analysis, scenes = self._see(example)
        number = detection_in(scenes, example.box)
        if number is None or not (is_label := scenes.names.is_label[0, number]).any():
            embedding, box = _borrowed(example, analysis)
            return dataclasses.replace(sought, prototype=like(embedding)), box
        kind = self._library.patterns[scenes.names.rows[0, number, is_label.argmax()]]
        detector = few_detections.like(scenes.detections.embeddings[0, [number]])
        return dataclasses.replace(sought, key=sought.key or kind.id, detector=detector), np.array(
            example.box
        )


def arrangements(sketch: Sketch, statements: Sequence[Statement], mirror: bool) -> list[Sketch]:
    """The sketch with an object for each thing that it counts, and linked in each way that the statements allow."""
    objects, copies = list(sketch.objects), [[number] for number in range(len(sketch.objects))]
    for number, one in enumerate(sketch.objects):
        copies[number] += range(len(objects), len(objects) + one.count - 1)
        objects += [dataclasses.replace(one, copy_of=number)] * (one.count - 1)
    if len(objects) > MOST_OBJECTS:
        raise BadInput(
            f"A query holds at most {MOST_OBJECTS} objects, with each counted as often as it is wanted."
        )
    links, flanks = list[Link](), list[Link]()
    for said in statements:
        subjects, others = copies[int(said.subject)], copies[int(said.object)]
        if said.relation == "between":  # The others take turns to lie on either side.
            for other in others:
                flanks.append(Link(subjects[0], "right of" if len(flanks) % 2 else "left of", other))
        else:  # Of two men on two horses, each is on one.
            pairs = range(max(len(subjects), len(others)))
            links += [
                Link(subjects[n % len(subjects)], said.relation, others[n % len(others)]) for n in pairs
            ]
    ways = [flanks, *[[link.mirrored() for link in flanks]] * bool(flanks)]
    sketches = [dataclasses.replace(sketch, objects=objects, links=links + way) for way in ways]
    return sketches + [one.mirrored() for one in sketches if mirror]


def _borrowed(example: Example, analysis: Analysis) -> tuple[Array, Array]:
    """The region embedding and the box of what an example marks."""
    regions = analysis.regions
    area, embeddings, boxes = regions.area[0], regions.embeddings[0], regions.boxes[0]
    if example.box:
        within, like_outside = in_box(analysis, example.box)
        shares = area * within**2 * np.exp(-like_outside / weights.FOCUS)
        return unit(shares / shares.max() @ embeddings), np.array(example.box)
    chosen = chosen_regions(analysis, example.regions, None) if example.regions else area > 0
    box = np.append(boxes[chosen, :2].min(0), boxes[chosen, 2:].max(0))
    return unit(area[chosen] @ embeddings[chosen]), box
