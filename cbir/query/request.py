"""The one query type of Python, the command line and the JSON API. docs/search.md explains each field."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from ..recognition.parts import Box, check_box
from ..recognition.pattern import Fraction
from ..recognition.rules import Relation

MOST_OBJECTS = 12
MOST_COUNTED = 6  # Of one kind. A photo has too few detections to count further.
MOST_POINTS = 500
MOST_RELATIONS = 24
MOST_EXAMPLES = 8
MOST_MARKS = 200
MOST_AVOIDED = 8
MOST_VALUES = 50
MOST_RESULTS = 10_000

PhotoId = Annotated[int, Meta(ge=0, le=2**63 - 1)]
Word = Annotated[str, Meta(max_length=200)]
Words = Annotated[list[Word], Meta(max_length=MOST_VALUES)]
Numbers = Annotated[list[int], Meta(max_length=64)]
Need = Literal["required", "optional", "forbidden"]
Stated = Relation | Literal["on", "touching", "behind", "in front of", "between"]
Where = Literal["anywhere", "here"]


class Piece(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What every piece of a query has in common."""


class Example(Piece, frozen=True):
    """A picture, or with a box or regions, an object in it."""

    image: bytes | None = None
    photo: PhotoId | None = None
    box: Box | None = None
    regions: Numbers = []
    where: Where = "anywhere"
    negative: bool = False
    colour: Word | None = None  # That the object must have.

    def __post_init__(self) -> None:
        if (self.image is None) == (self.photo is None):
            raise ValueError("an example needs either an image or a photo")
        if self.colour and not self.is_object:
            raise ValueError("a colour goes with a box or regions")
        if self.box and self.regions:
            raise ValueError("give a box or regions, not both")
        check_box(self.box)

    @property
    def is_object(self) -> bool:
        return bool(self.box or self.regions)


class SketchObject(Piece, frozen=True):
    label: Word | None = None
    colour: Word | None = None
    like: Example | None = None
    box: Box | None = None
    outline: Annotated[list[tuple[Fraction, Fraction]], Meta(max_length=MOST_POINTS)] = []
    need: Need = "required"
    roughly: bool = False  # It lies somewhere in the box, whatever its size.
    size: Literal["small", "large"] | None = None
    count: Annotated[int, Meta(ge=1, le=MOST_COUNTED)] | None = None  # The photo has just so many...
    or_more: bool = False  # ...or at least.

    def __post_init__(self) -> None:
        is_empty_space = self.need == "forbidden" and (self.box or self.outline)
        if not (self.label or self.colour or self.like or is_empty_space):
            raise ValueError("an object needs a label, a colour, or a region that it is like")
        if self.box and self.outline:
            raise ValueError("give a box or an outline, not both")
        if self.outline and (
            len(self.outline) < 3 or any(min(n) == max(n) for n in zip(*self.outline, strict=True))
        ):
            raise ValueError("an outline needs three points or more, around some area")
        check_box(self.box)

    def in_words(self, name: str) -> str:
        """Such as "no small red car (top left)"."""
        need = {"required": "", "optional": "maybe", "forbidden": "no"}[self.need]
        count = f"{self.count}{' or more' * self.or_more} ×" if self.count else ""
        words = [need, count, self.size, self.colour if self.label else "", name]
        if self.box:
            x, y = (self.box[0] + self.box[2]) / 2, (self.box[1] + self.box[3]) / 2
            sides = (
                ["top"] * (y < 0.4) + ["bottom"] * (y > 0.6) + ["left"] * (x < 0.4) + ["right"] * (x > 0.6)
            )
            words.append(f"({' '.join(sides) or 'middle'})")
        return " ".join(filter(None, words))


class Statement(Piece, frozen=True):
    """A relation between two objects, each a label or a place in the sketch, counted from 0."""

    subject: Word | int
    relation: Stated
    object: Word | int


class Balance(Piece, frozen=True):
    content: Fraction = 1.0
    colour: Fraction = 0.25
    layout: Fraction = 0.0

    def __post_init__(self) -> None:
        if not self.content + self.colour + self.layout:
            raise ValueError("give content, colour or layout some weight")


class Filters(Piece, frozen=True):
    folder: Annotated[list[Annotated[str, Meta(max_length=4096)]], Meta(max_length=MOST_VALUES)] = []
    taken: Words = []
    size: Words = []
    orientation: Annotated[
        list[Literal["landscape", "portrait", "square"]], Meta(max_length=MOST_VALUES)
    ] = []
    present: Words = []
    absent: Words = []
    keyword: Words = []
    person: Words = []
    title: Words = []
    caption: Words = []
    rating: Words = []
    camera: Words = []
    near: Words = []


class Query(Piece, frozen=True):
    # One example, in short.
    image: bytes | None = None
    photo: PhotoId | None = None
    box: Box | None = None
    regions: Numbers = []
    where: Where = "anywhere"

    examples: Annotated[list[Example], Meta(max_length=MOST_EXAMPLES)] = []
    balance: Balance = Balance()
    copies: bool = False
    right: Annotated[list[PhotoId], Meta(max_length=MOST_MARKS)] = []
    wrong: Annotated[list[PhotoId], Meta(max_length=MOST_MARKS)] = []

    text: Annotated[str, Meta(max_length=1000)] | None = None
    avoid: Annotated[list[Word], Meta(max_length=MOST_AVOIDED)] = []
    fulltext: Words = []

    sketch: Annotated[list[SketchObject], Meta(max_length=MOST_OBJECTS)] = []
    relations: Annotated[
        list[Annotated[str, Meta(max_length=2000)] | Statement], Meta(max_length=MOST_RELATIONS)
    ] = []
    exactness: Fraction = 0.5
    certainty: Fraction = 0.5
    mirror: bool = False

    filters: Filters = Filters()
    sort: Literal["score", "newest", "oldest"] = "score"
    best: Annotated[int, Meta(ge=1, le=MOST_RESULTS)] | None = None
    min_score: Fraction | None = None
    all: bool = False  # Every match, whatever `top` says.
    top: Annotated[int, Meta(ge=1, le=MOST_RESULTS)] = 20
    offset: Annotated[int, Meta(ge=0, le=10**9)] = 0
    as_of: PhotoId | None = None

    def __post_init__(self) -> None:
        if (examples := self.all_examples) and self.copies and (len(examples) > 1 or examples[0].is_object):
            raise ValueError("copies are found of one whole image or photo")
        if self.copies and not examples:
            raise ValueError("copies needs an image or a photo")

    @property
    def all_examples(self) -> list[Example]:
        if self.image is None and self.photo is None and not self.box and not self.regions:
            return self.examples
        return [Example(self.image, self.photo, self.box, self.regions, self.where), *self.examples]

    @property
    def is_ranked(self) -> bool:
        """Whether it says anything of what the photos show. If not, they come by date."""
        clues = (
            self.all_examples,
            self.right,
            self.wrong,
            self.avoid,
            self.fulltext,
            self.sketch,
            self.relations,
        )
        return any(clues) or self.text is not None
