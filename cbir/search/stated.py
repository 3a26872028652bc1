"""Objects by name, and the relations that a query states between them."""

import dataclasses
from itertools import pairwise

import numpy as np

from ..errors import BadInput
from ..query.colours import parse_colour
from ..query.phrases import clauses
from ..query.request import MOST_OBJECTS, MOST_RELATIONS
from ..recognition.library import Library
from ..recognition.rules import Relation
from ..scoring.sketch import Link, QueryObject
from .lexicon import Lexicon


def named(library: Library, lexicon: Lexicon, label: str | None, colour: str | None = None) -> QueryObject:
    """An object with this label, this colour, or both. A label that the library lacks is taken as a word."""
    rgb = parse_colour(colour) if colour else None
    if not label:
        return QueryObject(colour or "the example", colour=rgb)
    if library.members(label):
        name = library.label(label)
        pattern, is_thing = library.find(name), bool(library.left_to_detector[library.members(name)].all())
        sought = QueryObject(name, key=library.key(name), colour=rgb, is_thing=is_thing)
    else:
        pattern = lexicon.word(label)
        sought = QueryObject(pattern.name, colour=rgb, detector=pattern.detector, is_thing=True, is_word=True)
    return dataclasses.replace(sought, ancestors=tuple(library.lineage(pattern)[1:] if pattern else ()))


class Stated:
    """Gathers stated relations. A name stands for the first object that bears it, or else adds one."""

    def __init__(self, objects: list[QueryObject], library: Library, lexicon: Lexicon) -> None:
        self._library, self._lexicon = library, lexicon
        self.objects: list[QueryObject] = []
        self.links: list[Link] = []
        for sought in objects:
            self._append(sought)

    def add_text(self, text: str) -> None:
        for clause in clauses(text, self._library):
            if clause.need != "required" or clause.box:
                box = np.array(clause.box) if clause.box else None
                self._append(dataclasses.replace(self._thing(clause.things[0]), need=clause.need, box=box))
            elif not clause.relations:
                self._number(clause.things[0])
            for (subject, other), relation in zip(pairwise(clause.things), clause.relations, strict=True):
                self.add(subject, relation, other)

    def add(self, subject: str | int, relation: Relation, other: str | int) -> None:
        first = self._number(subject)
        self.links.append(Link(first, relation, self._number(other, first)))
        if len(self.links) > MOST_RELATIONS:
            raise BadInput(f"A query holds at most {MOST_RELATIONS} relations.")

    def _number(self, thing: str | int, taken: int | None = None) -> int:
        usable = [n for n, sought in enumerate(self.objects) if sought.need != "forbidden" and n != taken]
        if isinstance(thing, int):
            if thing not in usable:
                raise BadInput(
                    f"A relation joins two objects of the sketch that aren't forbidden, and {thing} isn't one."
                )
            return thing
        sought = self._thing(thing)
        for number in usable:
            held = self.objects[number]
            if held.name == sought.name and (sought.colour is None or np.all(held.colour == sought.colour)):
                return number
        return self._append(sought)

    def _thing(self, words: str) -> QueryObject:
        """A label, a colour, or a colour and then a label."""
        colour, _, label = words.strip().partition(" ")
        if self._library.members(words) or not _is_colour(colour):
            return named(self._library, self._lexicon, words)
        return named(self._library, self._lexicon, label, colour)

    def _append(self, sought: QueryObject) -> int:
        self.objects.append(sought)
        if len(self.objects) > MOST_OBJECTS:
            raise BadInput(f"A query holds at most {MOST_OBJECTS} objects.")
        return len(self.objects) - 1


def _is_colour(word: str) -> bool:
    try:
        parse_colour(word)
    except BadInput:
        return False
    return True
