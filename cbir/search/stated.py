"""Objects by name, and the relations that a query states between them."""

import dataclasses
from itertools import pairwise

import numpy as np

from ..errors import BadInput
from ..recognition.library import Library
from ..recognition.rules import Relation
from ..words.lexicon import Lexicon
from .colours import parse_colour
from .links import Link
from .query import MOST_OBJECTS, MOST_RELATIONS
from .typed import clauses
from .wanted import Wanted


def named(library: Library, lexicon: Lexicon, label: str | None, colour: str | None = None) -> Wanted:
    """An object with this label, this colour, or both. A label that the library lacks is learnt as a word."""
    wanted = Wanted(label or colour or "the example", colour=parse_colour(colour) if colour else None)
    if not label:
        return wanted
    if family := library.members(label):
        wanted = dataclasses.replace(wanted, name=library.label(label), family=tuple(family))
        pattern = library.find(wanted.name)
    else:
        pattern = lexicon.word(label).pattern
        wanted = dataclasses.replace(
            wanted, name=pattern.name, word=Library(library.encoder, (pattern,)).prototypes
        )
    ancestors = library.lineage(pattern)[1:] if pattern else []
    if (
        wanted.word and ancestors
    ):  # Which of its parent's kinds a word is can't be told, so none is its rival.
        family = library.members(ancestors[0])
    relatives = (*family, *(above.id for one in ancestors if (above := library.find(one))))
    return dataclasses.replace(wanted, relatives=relatives, ancestors=tuple(ancestors))


class Stated:
    """Gathers stated relations. A name stands for the first object that bears it, or else adds one."""

    def __init__(self, objects: list[Wanted], library: Library, lexicon: Lexicon) -> None:
        self._library, self._lexicon = library, lexicon
        self.objects: list[Wanted] = []
        self.links: list[Link] = []
        for wanted in objects:
            self._append(wanted)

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
        usable = [n for n, wanted in enumerate(self.objects) if wanted.need != "forbidden" and n != taken]
        if isinstance(thing, int):
            if thing not in usable:
                raise BadInput(
                    f"A relation joins two objects of the sketch that aren't forbidden, and {thing} isn't one."
                )
            return thing
        wanted = self._thing(thing)
        for number in usable:
            held = self.objects[number]
            if held.name == wanted.name and (wanted.colour is None or np.all(held.colour == wanted.colour)):
                return number
        return self._append(wanted)

    def _thing(self, words: str) -> Wanted:
        """A label, a colour, or a colour and then a label."""
        colour, _, label = words.strip().partition(" ")
        if self._library.members(words) or not _is_colour(colour):
            return named(self._library, self._lexicon, words)
        return named(self._library, self._lexicon, label, colour)

    def _append(self, wanted: Wanted) -> int:
        self.objects.append(wanted)
        if len(self.objects) > MOST_OBJECTS:
            raise BadInput(f"A query holds at most {MOST_OBJECTS} objects.")
        return len(self.objects) - 1


def _is_colour(word: str) -> bool:
    try:
        parse_colour(word)
    except BadInput:
        return False
    return True
