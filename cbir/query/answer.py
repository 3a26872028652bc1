"""What a search returns."""

from collections.abc import Callable

import msgspec

from ..photo import Photo
from .request import SketchObject, Statement

MOST_DRAWN = 60  # Hits, in a notebook.


class Match(msgspec.Struct, frozen=True):
    """How a photo answered one object of the query. With no regions, it has none."""

    object: int  # Its place among the query's objects.
    name: str
    need: str
    regions: list[int] = []
    box: list[float] | None = None
    distance: float = 1.0
    possibility: float = 0.0
    necessity: float = 0.0
    hesitation: float = 0.0
    consistency: float = 0.0
    place: float | None = None  # From 0 to 1, for an object that was drawn.
    word: bool = False  # The library lacks its name, so it was made from the word on the spot.
    detection: int | None = (
        None  # The number of the detection that it is. Its regions are then those in its box.
    )


class RelationDegree(msgspec.Struct, frozen=True):
    subject: int
    relation: str
    object: int
    degree: float


class Why(msgspec.Struct, frozen=True):
    matches: list[Match] = []
    relations: list[RelationDegree] = []
    mirrored: bool = False
    similarity: dict[str, float] = {}  # To the examples: content, colour and layout.
    copy: bool = False  # The example's pixels are in this photo.
    text: float | None = None  # From 0 to 1: how well the photo fits the text.
    fulltext: list[str] = []  # The query's words that its names, keywords or captions have.


class Hit(Photo, frozen=True, dict=True):
    score: float
    why: Why

    def _repr_html_(self) -> str | None:
        """What a notebook shows. The collection that found the hit draws it."""
        draw: Callable[[Hit], str | None] | None = vars(self).get("draw")
        return draw(self) if draw else None


class Hits(list[Hit]):
    def _repr_html_(self) -> str | None:
        figures = "".join(hit._repr_html_() or "" for hit in self[:MOST_DRAWN])
        rest = f"<p>And {len(self) - MOST_DRAWN:,} more.</p>" * (len(self) > MOST_DRAWN)
        return figures + rest if figures else None


class Understood(msgspec.Struct, frozen=True):
    """A query's sketch, phrases and text as they were read. As fields of a query, these find the same photos."""

    sketch: list[SketchObject] = []
    relations: list[Statement] = []
    text: str | None = None
    avoid: list[str] = []
    # Words that some photos' names, keywords or captions have. "-" starts one to shun.
    fulltext: list[str] = []

    def in_words(self) -> str:
        names = [one.label or one.colour or ("example" if one.like else "things") for one in self.sketch]
        parts = [one.in_words(name) for one, name in zip(self.sketch, names, strict=True)]
        parts += [
            f"{names[int(one.subject)]} {one.relation} {names[int(one.object)]}" for one in self.relations
        ]
        parts += [f"the text {self.text!r}"] * bool(self.text) + [f"not {word!r}" for word in self.avoid]
        parts += [
            f"not named {word[1:]!r}" if word[0] == "-" else f"named {word!r}" for word in self.fulltext
        ]
        return "; ".join(parts)


class Page(msgspec.Struct, frozen=True):
    results: list[Hit]
    as_of: int  # Pass it with the next offset, and photos ingested meanwhile won't shift the pages.
    more: bool
    coverage: float | None  # For a query with text, the share of the collection that has been read for words.
    understood: Understood = Understood()
    ignored: list[str] = []  # The words that played no part.

    def _repr_html_(self) -> str | None:
        return Hits(self.results)._repr_html_()
