"""Noun phrases: what a run of tokens such as "two small white dogs" says of one thing."""

from dataclasses import dataclass, field
from typing import Literal

from ..recognition.library import Library
from .request import MOST_COUNTED, Need
from .tokens import NOUN_PHRASE, Token
from .wordings import ABSTRACT, NUMBERS

MANY = 3  # The fewest that are "several".
PAIRED = "person", "animal"  # A pair of anything else, such as skis or scissors, may be one thing.
VERB_ENDINGS = "ing", "ed", "ly"


@dataclass(eq=False)
class Mention:
    """A thing as one noun phrase speaks of it. `start` and `stop` are its span among the phrase's tokens."""

    start: int
    stop: int
    label: str | None = None
    is_known: bool = True  # Whether the library has the label.
    is_broadened: bool = False  # The label is only the kind of what was said.
    colour: str | None = None
    size: Literal["small", "large"] | None = None
    count: int | None = None
    or_more: bool = False
    need: Need = "required"
    place: str | None = None  # Such as "top left".
    owner: Mention | None = None  # For the hat of "a man with a hat", the man.
    is_another: bool = False
    used: set[int] = field(default_factory=set)  # The tokens that play a part if it does.
    modifiers: list[Mention] = field(default_factory=list)  # The kitchen of "a kitchen table".


def noun_phrase(tokens: list[Token], start: int, library: Library) -> Mention:
    """The longest that starts here. It has neither a label nor a colour if it turns out to name nothing."""
    stop, head = start, None
    while stop < len(tokens) and _continues(tokens, start, stop, head):
        head = stop if tokens[stop].tag == "name" else head
        stop += 1
    found = Mention(start, stop)
    for place, token in enumerate(tokens[start:stop], start):
        if place == head:
            found.label, found.is_broadened = token.value or token.text, bool(token.value)
            if found.is_broadened:
                continue
        elif token.tag == "name" and not token.value:
            found.modifiers.append(Mention(place, place + 1, token.text, need="optional", used={place}))
            continue
        elif token.tag == "colour" and not found.colour:
            found.colour = token.text
        elif token.tag == "size":
            found.size = "small" if token.value == "small" else "large"
        elif token.tag == "number":
            found.count, found.or_more = _count(token, tokens[head].text if head is not None else "", library)
        else:
            found.is_another |= token.text == "another"
            continue
        found.used.add(place)
    if head is None and (nouns := _unknown_nouns(tokens, start, stop)):
        found.label, found.is_known = " ".join(tokens[place].text for place in nouns), False
        found.used |= set(nouns)
    return found


def _continues(tokens: list[Token], start: int, place: int, head: int | None) -> bool:
    token, before = tokens[place], tokens[max(place - 1, start)]
    after = tokens[place + 1].tag if place + 1 < len(tokens) else None
    if token.value == "possessive":
        return after in NOUN_PHRASE
    if head is not None and before.value != "possessive":
        # Bare names in a row are keywords. After an article or an adjective, they are a compound.
        is_compound = tokens[start].tag != "name" and not before.is_plural
        return token.tag == "name" and is_compound
    if token.tag == "and":  # A red and white bus.
        return before.tag == after == "colour" and any(
            one.tag == "name" for one in tokens[place + 2 : place + 4]
        )
    if token.tag == "article":
        return place == start or before.tag in ("size", "number")
    if token.tag == "number":
        return before.tag not in ("word", "colour") or place == start
    return token.tag in NOUN_PHRASE


def _count(token: Token, label: str, library: Library) -> tuple[int | None, bool]:
    """How many, and whether more will do."""
    if token.value == "pair":
        pattern = library.find(label)
        return (2 if pattern and library.lineage(pattern)[-1] in PAIRED else None), False
    if token.value == "many":
        return MANY, True
    words = (token.value or token.text).split()
    (number,) = (
        int(word) if word.isdigit() else 1 + NUMBERS.split().index(word)
        for word in words
        if word.isdigit() or word in NUMBERS.split()
    )
    number += "than" in words
    return min(number, MOST_COUNTED), number > MOST_COUNTED or "more" in words or "least" in words


def _unknown_nouns(tokens: list[Token], start: int, stop: int) -> list[int]:
    """The words of a noun phrase that has no name in it, up to its verb. None if it is only a verb, or abstract."""
    before = tokens[start - 1] if start else None
    is_introduced = tokens[start].tag != "word"
    if not is_introduced and before and before.tag not in ("stop", "relation", "not", "with", "or", "maybe"):
        return []
    nouns: list[int] = []
    for place in range(start, stop):
        text = tokens[place].text
        if tokens[place].tag != "word":
            continue
        if " " in text or (text.endswith(VERB_ENDINGS) and (nouns or not is_introduced)):
            break
        nouns.append(place)
    return [] if nouns and tokens[nouns[-1]].text.removesuffix("s") in ABSTRACT.split() else nouns
