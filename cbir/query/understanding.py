"""Gather a query's sketch, phrases and text into what is understood of it, and list the words that play no part."""

import re
from collections.abc import Callable, Container, Iterator

from msgspec.structs import replace

from ..errors import BadInput
from ..recognition.library import Library
from ..recognition.names import LONGEST, tidy
from ..recognition.parts import Box
from .answer import Understood
from .mentions import Mention
from .phrases import Reading, read
from .request import MOST_AVOIDED, MOST_OBJECTS, MOST_RELATIONS, MOST_VALUES, Query, SketchObject, Statement
from .tokens import spelt

# Where a thing's middle lies, along one axis, when it is said to be there.
ACROSS = {"left": (0, 0.5), "right": (0.5, 1)}
DOWN = {"top": (0, 0.5), "upper": (0, 0.5), "bottom": (0.5, 1), "lower": (0.5, 1)}
DOWN |= {"background": (0, 0.7), "foreground": (0.3, 1)}
MIDDLE, ANYWHERE = (0.3, 0.7), (0, 1)
LONGEST_WORD = 199  # That is sought in names, so that it fits a query's field with its sign.
CONTENT = {"name", "word", "colour", "size", "number", "place", "relation", "empty", "nobody", "not", "free"}
# A word that the library lacks becomes an object in these relations. In others, the text does as well.
LAYOUT = {"above", "below", "left of", "right of", "beside", "between", "behind", "in front of"}


class Understanding:
    """With `has_text`, a phrase is a text too. With `has_words`, any word can be an object.

    `gone` has the ids of photos that the sketch borrows from and that the collection no longer holds.
    `is_named` says whether a word is in any photo's names, keywords or captions.
    """

    def __init__(
        self,
        query: Query,
        library: Library,
        has_text: bool,
        has_words: bool,
        gone: Container[int | None] = (),
        is_named: Callable[[str], bool] = lambda _: False,
    ) -> None:
        self._library, self._has_text, self._has_words = library, has_text, has_words
        self._gone, self._is_named = gone, is_named
        self._fulltext = list(filter(None, map(tidy, query.fulltext)))
        self._objects: list[SketchObject] = []
        self._statements: list[Statement] = []
        self._ignored: list[str] = []
        self._texts, self._avoided = _text_of(query), _avoided(query)
        self.numbers = [self._draw(one) for one in query.sketch]  # Each drawn object's place, if it is kept.
        for relation in query.relations:
            self._phrase(relation) if isinstance(relation, str) else self._statement(relation)
        if len(self._statements) > MOST_RELATIONS:
            raise BadInput(f"A query holds at most {MOST_RELATIONS} relations.")

    @property
    def understood(self) -> Understood:
        text = ", ".join(self._texts) or None
        avoided, fulltext = (list(dict.fromkeys(words)) for words in (self._avoided, self._fulltext))
        return Understood(self._objects, self._statements, text, avoided, fulltext[:MOST_VALUES])

    @property
    def ignored(self) -> list[str]:
        return list(dict.fromkeys(self._ignored))

    def _draw(self, drawn: SketchObject) -> int | None:
        """A label that the library lacks may be a short phrase, such as "pink sky"."""
        if drawn.like and drawn.like.photo in self._gone:
            self._ignored.append(f"the object from photo {drawn.like.photo}, which is gone")
            if drawn.need == "forbidden" or not (drawn.label or drawn.colour):
                return None
            drawn = replace(drawn, like=None)
        if drawn.label and not self._library.members(drawn.label):
            reading = read(drawn.label, self._library)
            named = [one for one in reading.mentions if one.is_known and one.label and one.need == "required"]
            unused = list(_words(reading, named[0].used)) if named else [tidy(drawn.label)]
            if named and not (unused and self._has_words):
                said = self._object(named[0])
                drawn = replace(
                    drawn,
                    label=said.label,
                    colour=drawn.colour or said.colour,
                    size=drawn.size or said.size,
                    count=drawn.count or said.count,
                    or_more=drawn.or_more or said.or_more,
                )
                self._ignored += unused
            elif not self._has_words:
                self._ignored += unused
                if drawn.need == "forbidden" or not (drawn.colour or drawn.like):
                    return None
                drawn = replace(drawn, label=None)
        elif drawn.label:
            drawn = replace(drawn, label=self._library.label(drawn.label))
        return self._append(drawn)

    def _statement(self, statement: Statement) -> None:
        first = self._number(statement.subject, None)
        second = self._number(statement.object, first)
        if first is not None and second is not None:
            self._statements.append(Statement(first, statement.relation, second))

    def _number(self, thing: str | int, partner: int | None) -> int | None:
        if isinstance(thing, str):
            number = self._draw(SketchObject(thing or "?"))
            return None if number is None else self._found_or_added(self._objects.pop(), {partner})
        number = self.numbers[thing] if 0 <= thing < len(self.numbers) else -1
        if number is not None and (number in (-1, partner) or self._objects[number].need == "forbidden"):
            raise BadInput(
                f"A relation joins two objects of the sketch that aren't forbidden, and {thing} isn't one."
            )
        return number

    def _phrase(self, phrase: str) -> None:
        reading, numbers, used = read(phrase, self._library), dict[Mention, int](), set[int]()
        for mention in filter(lambda one: self._is_object(one, reading), reading.mentions):
            partners = {numbers.get(one) for tie in reading.ties for one in (tie.subject, tie.object)
                        if mention in (tie.subject, tie.object)}  # fmt: skip
            places = ["left", "right"] if mention.place == "both sides" else [mention.place]
            if (
                sum(one.count or 1 for one in self._objects) + len(places) * (mention.count or 1)
                > MOST_OBJECTS
            ):
                continue
            for place in places:
                said = self._object(mention, place)
                numbers[mention] = (
                    self._append(said) if mention.is_another else self._found_or_added(said, partners)
                )
            used |= mention.used
        for tie in reading.ties:
            if all(one in numbers and one.need != "forbidden" for one in (tie.subject, tie.object)):
                self._statements.append(Statement(numbers[tie.subject], tie.relation, numbers[tie.object]))
                used.add(tie.token)
        if self._has_text:
            used |= self._as_text(phrase, reading, numbers)
        used |= self._as_fulltext(phrase, reading, numbers)
        self._ignored += _words(reading, used)

    def _as_fulltext(self, phrase: str, reading: Reading, numbers: dict[Mention, int]) -> set[int]:
        """A file's name is sought whole. So is a phrase that is nothing else, as "May" or "1999" is."""
        typed, found = tidy(phrase), reading.tokens
        is_nameless = not any(token.tag in ("name", "word", "colour") for token in found)
        is_whole = is_nameless or (len(found) > 1 and " " not in typed)
        if is_whole and not reading.negated and len(typed) <= LONGEST_WORD and self._is_named(typed):
            self._fulltext.append(typed)
            return set(range(len(found)))
        used = set[int]()
        barred = {at for one in numbers if one.need == "forbidden" for at in one.used}
        for at, token in enumerate(found):
            is_year = token.text.isdigit() and len(token.text) > 2
            is_word = (token.tag in ("name", "word") or is_year) and 1 < len(token.text) <= LONGEST_WORD
            if is_word and at not in barred and self._is_named(token.text):
                self._fulltext.append("-" * (at in reading.negated) + token.text)
                around = (one for one in reading.mentions if one.start <= at < one.stop)
                used.update([at], *(one.used & reading.negated for one in around))
        return used

    def _is_object(self, mention: Mention, reading: Reading) -> bool:
        if mention.need == "forbidden" and mention.is_known:
            return self._can_be_forbidden(mention, reading)
        if mention.is_broadened and not mention.place and all(one.is_broadened for one in reading.mentions):
            return False  # Any animal would pass for a koala.
        is_laid_out = any(
            mention in (tie.subject, tie.object) and tie.relation in LAYOUT for tie in reading.ties
        )
        is_counted = (mention.count or 1) > 1 and not mention.or_more
        is_specific = mention.place or (mention.need != "forbidden" and (is_laid_out or is_counted))
        return mention.is_known or bool(
            self._has_words and is_specific and 0 < len(mention.label or "") <= LONGEST
        )

    def _can_be_forbidden(self, mention: Mention, reading: Reading) -> bool:
        """Not if that would bar what is wanted, as in "a laptop, not a computer"."""
        if mention.place or mention.colour or not mention.label:
            return bool(mention.place or mention.colour)
        wanted = [one.label for one in reading.mentions if one.need == "required" and one.label]
        barred = set(self._library.members(mention.label))
        return not any(set(self._library.members(label) or [0]) <= barred for label in wanted)

    def _as_text(self, phrase: str, reading: Reading, numbers: dict[Mention, int]) -> set[int]:
        """The model of texts knows no negation, and none of the names that users taught by example."""
        left_out, used = set(reading.negated), set[int]()
        for mention in reading.mentions:
            pattern = self._library.find(mention.label or "")
            if (pattern and pattern.origin == "regions") or not (mention.label or mention.colour):
                left_out |= mention.used
            is_avoided = mention.need == "forbidden" and mention.label and not mention.is_known
            if is_avoided and mention not in numbers and len(self._avoided) < MOST_AVOIDED:
                self._avoided.append(mention.label or "")
                used |= mention.used
        kept = [place for place in range(len(reading.tokens)) if place not in left_out]
        if not any(reading.tokens[place].tag in ("name", "word", "colour") for place in kept):
            return used
        while reading.tokens[kept[-1]].tag not in CONTENT:
            kept.pop()
        self._texts.append(spelt(reading.tokens[place].text for place in kept) if left_out else tidy(phrase))
        return used | set(kept)

    def _object(self, mention: Mention, place: str | None = None) -> SketchObject:
        label = self._library.label(mention.label) if mention.label and mention.is_known else mention.label
        return SketchObject(
            label,
            mention.colour,
            box=zone(place) if place else None,
            need=mention.need,
            roughly=bool(place),
            size=mention.size,
            count=mention.count,
            or_more=mention.or_more,
        )

    def _found_or_added(self, said: SketchObject, partners: set[int | None]) -> int:
        """A bare name stands for the first object that bears it."""
        is_bare = said.need != "forbidden" and not (said.box or said.count or said.size)
        for number, held in enumerate(self._objects if is_bare else []):
            is_same = held.label == said.label and said.colour in (None, held.colour)
            if is_same and held.need != "forbidden" and number not in partners:
                return number
        return self._append(said)

    def _append(self, one: SketchObject) -> int:
        self._objects.append(one)
        return len(self._objects) - 1


def zone(place: str) -> Box:
    words = place.split()
    across, down = (next((axis[word] for word in words if word in axis), None) for axis in (ACROSS, DOWN))
    other = MIDDLE if {"middle", "centre", "center"} & set(words) else ANYWHERE
    (x0, x1), (y0, y1) = across or other, down or (other if across else (0.2, 0.8))
    return x0, y0, x1, y1


def _words(reading: Reading, used: set[int]) -> Iterator[str]:
    """Those that say something and aren't used."""
    for place, token in enumerate(reading.tokens):
        if token.tag in CONTENT and place not in used:
            yield from token.text.split() if token.tag == "word" else [token.text]


def _text_of(query: Query) -> list[str]:
    if query.text is not None and not tidy(query.text):
        raise BadInput("The text is empty. Write, say: a red bus.")
    return [tidy(query.text)] if query.text else []


def _avoided(query: Query) -> list[str]:
    words = list(dict.fromkeys(filter(None, re.split(r" ?[,;、] ?", tidy(",".join(query.avoid))))))
    if len(words) > MOST_AVOIDED:
        raise BadInput(f"A query avoids at most {MOST_AVOIDED} things.")
    return words
