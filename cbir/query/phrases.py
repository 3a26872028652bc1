"""Read a phrase as people type it: "two dogs on a sofa, a lamp at the top left, no people".

One pass from left to right finds the things that it mentions, and attaches to them its places, relations and negations.
"""

from dataclasses import dataclass, field
from typing import cast

from ..recognition.library import Library
from .mentions import Mention, noun_phrase
from .request import Need, Stated
from .tokens import END, NOUN_PHRASE, Token, tokens

WITH_NO_OBJECT = {"above": "top", "below": "bottom", "behind": "background"}  # As in "water below".
VERBS: dict[str, Stated] = {"riding": "on", "holding": "touching"}
WORN = {"clothing", "accessory", "body part"}
SCENES = {"place", "occasion"}  # These fill the photo, so no relation to them says anything.


@dataclass(frozen=True)
class Tie:
    subject: Mention
    relation: Stated
    object: Mention
    token: int


@dataclass
class Reading:
    tokens: list[Token]
    mentions: list[Mention] = field(default_factory=list)
    ties: list[Tie] = field(default_factory=list)
    negated: set[int] = field(default_factory=set)  # The tokens that say what is not in the photo.


def read(phrase: str, library: Library) -> Reading:
    return _Reader(tokens(phrase, library), library).read()


class _Reader:
    def __init__(self, found: list[Token], library: Library) -> None:
        self._tokens, self._library, self._reading = found, library, Reading(found)
        self._clause: list[Mention] = []
        self._earlier: list[Mention] = []  # The last clause that mentioned anything.
        # Each of these waits for the next mention. It is the number of a token, and for a relation, its object too.
        self._need: int | None = None
        self._relation: int | None = None
        self._place: int | None = None
        self._with: int | None = None
        self._inverted: tuple[int, Mention] | None = None

    def read(self) -> Reading:
        at = 0
        while at < len(self._tokens):
            at = self._step(at, self._tokens[at])
        self._end_clause(at)
        return self._reading

    def _step(self, at: int, token: Token) -> int:
        """Returns where to go on."""
        if token.tag in NOUN_PHRASE:
            mention = noun_phrase(self._tokens, at, self._library)
            self._noun_phrase(mention)
            return mention.stop
        if token.tag == "empty":
            self._mention(Mention(at, at + 1, need="forbidden", used={at}))
        elif token.tag == "nobody":
            self._nobody(at, token)
        elif token.tag in ("not", "maybe"):
            self._need = at
        elif token.tag == "free" and self._clause and self._clause[-1].stop == at:  # A car-free street.
            self._forbid(self._clause[-1], self._clause[-1].start, at + 1)
        elif token.tag == "with":
            self._with = at
        elif token.tag == "place":
            self._placed(at, token.value or token.text)
        elif token.tag == "relation":
            self._related(at, token)
        elif token.tag == "pronoun":
            self._pronoun()
        elif token.tag in ("and", "or", "stop"):
            self._joined(at, token)
        return at + 1

    def _noun_phrase(self, mention: Mention) -> None:
        before = self._token(mention.start - 1)
        is_said_of_last = before.value == "is" or before.tag in ("name", "not") or not mention.colour
        if mention.label or (mention.colour and not (is_said_of_last and self._clause)):
            self._mention(mention)
        elif self._is_negated():  # "Not red" and "not very big" aren't understood.
            if mention.used:
                self._drop_negation(mention.stop)
        elif (mention.colour or mention.size) and (subjects := self._clause[-1:] or self._earlier[:1]):
            subjects[0].colour = mention.colour or subjects[0].colour  # The bus is yellow.
            subjects[0].size = mention.size or subjects[0].size
            subjects[0].used |= mention.used
        elif self._tokens[mention.start].tag == "article":  # In the air.
            self._relation = None

    def _mention(self, mention: Mention) -> None:
        if self._need is not None and not self._is_negated():
            mention.need, self._need = "optional", None
        elif self._need is not None:
            self._forbid(mention, self._need, mention.stop)
            mention.modifiers, self._need = [], None
        if self._place is not None:
            self._put(mention, self._place, self._tokens[self._place].value or self._tokens[self._place].text)
        if self._with is not None:
            mention.owner = self._subject()
        if self._relation is not None:
            self._tie_to(mention)
        elif self._inverted:
            self._tie(mention, *self._inverted)
            self._inverted = None
        self._relation = self._place = self._with = None
        self._clause.append(mention)
        self._reading.mentions += [mention, *mention.modifiers]

    def _nobody(self, at: int, token: Token) -> None:
        people = [one for one in self._reading.mentions if "person" in self._lineage(one)]
        if token.value == "else" and people:
            people[0].count = people[0].count or 1
            people[0].used.add(at)
            self._reading.negated.add(at)
        else:
            self._need = at
            self._mention(Mention(at, at + 1, "person", bool(self._library.members("person")), used={at}))

    def _placed(self, at: int, place: str) -> None:
        last = self._clause[-1] if self._clause else None
        if self._is_negated():
            self._drop_negation(at + 1)
        elif last and not last.place:
            self._put(last, at, place)
        else:
            self._place = at
        self._relation = None

    def _related(self, at: int, token: Token) -> None:
        after = self._token(at + 1)
        if self._is_negated() and token.value != "holding":  # "Not on a sofa" forbids no sofa.
            return None
        if token.value in WITH_NO_OBJECT and after.tag not in NOUN_PHRASE | {"pronoun"}:
            return self._placed(at, WITH_NO_OBJECT[token.value])
        if self._relation is None or self._tokens[self._relation].value != "holding" or token.value != "on":
            self._relation = at
        return self._pronoun() if token.value.endswith(" it") else None

    def _pronoun(self) -> None:
        """It stands for the owner of the last thing, or else for the subject of the clause before."""
        last = self._clause[-1] if self._clause else None
        others = [last.owner] if last and last.owner else self._earlier or self._clause[:-1]
        if self._relation is not None and others and last:
            self._tie(last, self._relation, others[0])
        elif self._relation is not None and others:  # Behind it, three people.
            self._inverted = self._relation, others[0]
        self._relation = None

    def _joined(self, at: int, token: Token) -> None:
        last, ties = self._clause[-1] if self._clause else None, self._reading.ties
        if last and last.stop == at and last.need == "forbidden" and last.label and self._lists_on(at):
            self._need = at
        elif token.tag == "and" and ties and ties[-1].relation == "between" and ties[-1].object is last:
            is_first = (last.count or 1) == 1 and sum(one.token == ties[-1].token for one in ties) == 1
            self._relation = ties[-1].token if is_first else None
        elif (
            token.tag == "or" and last and last.stop == at and self._token(at + 1).tag in NOUN_PHRASE
        ):  # A dog or a cat.
            last.need, self._need = cast(Need, "optional" if last.need == "required" else last.need), at
        else:
            self._end_clause(at)

    def _lists_on(self, at: int) -> bool:
        """Whether a negation runs on, as in "no cars, buses or bikes" and "without cars and buses"."""
        rest = self._tokens[at:]
        end = next((n for n, one in enumerate(rest) if one.tag != "name" and one.text != ","), len(rest))
        joint, is_bare = self._token(at + end), self._token(at + end + 1).tag in ("name", "word")
        return joint.tag == "or" or (
            joint.tag == "and" and end == 0 and is_bare and self._token(at + 1).is_plural
        )

    def _end_clause(self, at: int) -> None:
        if self._is_negated():
            self._drop_negation(at)
        if self._clause:
            if self._inverted and self._earlier and not self._token(at).text:
                self._tie(self._earlier[0], *self._inverted)
            self._earlier, self._clause = self._clause, []
        if (
            self._place is not None
            and not self._token(at).text
            and self._earlier
            and not self._earlier[0].place
        ):
            self._placed_late(self._place)
        self._need = self._relation = self._with = None

    def _placed_late(self, at: int) -> None:
        """A man, on the left."""
        self._put(self._earlier[0], at, self._tokens[at].value or self._tokens[at].text)

    def _tie_to(self, mention: Mention) -> None:
        assert self._relation is not None
        token, ties = self._tokens[self._relation], self._reading.ties
        if token.value == "holding" or (token.value == "in" and WORN & set(self._lineage(mention))):
            mention.owner = self._clause[0] if token.value == "holding" and self._clause else self._subject()
        if ties and ties[-1].token == self._relation:
            subject: Mention | None = ties[-1].subject
        else:
            subject = mention.owner or (
                self._clause[0] if token.value in VERBS and self._clause else self._subject()
            )
        supports = (one for one in ties if one.object is subject and one.relation in ("on", "inside"))
        if token.value not in ("on", "in") and (support := next(supports, None)):
            subject = (
                support.subject if support.subject in self._clause else subject
            )  # A bus on a road by a church.
        if subject:
            self._tie(subject, self._relation, mention)
        else:  # On the table, a cat.
            self._inverted = self._relation, mention

    def _tie(self, subject: Mention, at: int, other: Mention) -> None:
        value = self._tokens[at].value.removesuffix(" it")
        if value == "in":
            is_ground = bool(other.label) and self._is_scenery(other)
            value = "touching" if other.owner is subject else "on" if is_ground else "inside"
        if value.startswith("~"):
            subject, value, other = other, value[1:], subject
        if not SCENES & {*self._lineage(subject), *self._lineage(other)}:
            self._reading.ties.append(Tie(subject, VERBS.get(value) or cast(Stated, value), other, at))
        elif value in ("on", "inside"):
            other.used.add(at)

    def _subject(self) -> Mention | None:
        """The last thing of the clause that isn't merely worn or carried by someone."""
        loose = (
            one for one in self._clause[::-1] if not (one.owner and "person" in self._lineage(one.owner))
        )
        return next(loose, None)

    def _put(self, mention: Mention, at: int, place: str) -> None:
        mention.place = place
        mention.used.add(at)
        if mention.need == "forbidden":
            self._reading.negated.add(at)

    def _is_negated(self) -> bool:
        if self._need is None:
            return False
        tag, last = self._tokens[self._need].tag, self._clause[-1:]
        return tag in ("not", "nobody") or (tag != "maybe" and last[0].need == "forbidden")

    def _forbid(self, mention: Mention, start: int, stop: int) -> None:
        between = self._tokens[start : mention.start]
        if mention.is_broadened:  # To bar puppies is not to bar dogs.
            mention.label, mention.is_known = self._tokens[mention.stop - 1].text, False
            mention.used.add(mention.stop - 1)
        self._reading.negated |= set(range(start, stop))
        if any(one.tag == "relation" and one.value != "holding" for one in between):
            mention.label = mention.colour = None
            mention.is_known = False
        mention.need, mention.count = "forbidden", None
        mention.used |= {*range(start, mention.start), *range(mention.stop, stop)}

    def _drop_negation(self, stop: int) -> None:
        assert self._need is not None
        self._reading.negated |= set(range(self._need, stop))
        self._need = None

    def _lineage(self, mention: Mention) -> list[str]:
        pattern = self._library.find(mention.label or "")
        return self._library.lineage(pattern) if pattern else [mention.label or ""]

    def _is_scenery(self, mention: Mention) -> bool:
        pattern = self._library.find(mention.label or "")
        return bool(pattern and not pattern.detector)

    def _token(self, at: int) -> Token:
        return self._tokens[at] if 0 <= at < len(self._tokens) else END
