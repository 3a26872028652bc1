"""Relations as people type them: `sky above water, boat inside water, no person`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..errors import BadInput
from ..recognition.library import Library
from ..recognition.names import folded
from ..recognition.rules import Relation
from .request import Need

PHRASES: dict[str, Relation] = {
    **dict.fromkeys(["above", "over", "on top of", "on"], "above"),
    **dict.fromkeys(["below", "under", "beneath", "underneath"], "below"),
    **dict.fromkeys(["left of", "to the left of", "on the left of"], "left of"),
    **dict.fromkeys(["right of", "to the right of", "on the right of"], "right of"),
    **dict.fromkeys(["beside", "next to"], "beside"),
    **dict.fromkeys(["inside", "inside of", "in", "within"], "inside"),
    **dict.fromkeys(["surrounds", "surround", "surrounding", "around"], "surrounds"),
}
PLACES = {
    "on top|at the top|on the top": (0, 0, 1, 0.4),
    "below|at the bottom|on the bottom": (0, 0.6, 1, 1),
    "on the left|at the left|to the left": (0, 0.2, 0.45, 0.85),
    "on the right|at the right|to the right": (0.55, 0.2, 1, 0.85),
    "in the middle|in the centre|in the center": (0.25, 0.25, 0.75, 0.75),
}
NEEDS: dict[str, Need] = {"no": "forbidden", "without": "forbidden", "maybe": "optional"}
RELATION = re.compile(rf" (?:is |are )?({'|'.join(sorted(PHRASES, key=len, reverse=True))}) ")


@dataclass(frozen=True)
class Clause:
    """Things, with a relation between each and the next."""

    things: list[str]
    relations: list[Relation]
    need: Need = "required"
    box: tuple[float, float, float, float] | None = None


def clauses(text: str, library: Library) -> Iterator[Clause]:
    for part in re.split(r"[,;\r\n]", text):
        part = folded(part).strip(" .")
        for words in [part] if library.members(part) else re.split(r"(?:^| )and ", part):
            if words:
                yield _clause(words, library)


def _clause(words: str, library: Library) -> Clause:
    if library.members(words):  # A pattern may well be called "no entry" or "hole in one".
        return Clause([words], [])
    first, _, rest = words.partition(" ")
    need, words = (NEEDS[first], rest) if first in NEEDS and rest else ("required", words)
    for phrases, box in PLACES.items():
        if (placed := re.fullmatch(rf"(.+?) (?:is |are )?(?:{phrases})", words)) and not RELATION.search(
            placed[1]
        ):
            return Clause([_bare(placed[1], library)], [], need, box)
    pieces = [words] if library.members(words) else RELATION.split(words)
    if need != "required" and len(pieces) > 1:
        raise BadInput(f"{first!r} goes with one thing, as in '{first} person', and not with a relation.")
    return Clause([_bare(thing, library) for thing in pieces[::2]], [PHRASES[p] for p in pieces[1::2]], need)


def _bare(thing: str, library: Library) -> str:
    return thing if library.members(thing) else re.sub(r"^(an?|the|some) ", "", thing)
