"""The pattern library."""

from flask import request
from msgspec import Struct

from cbir.collection import Label
from cbir.commands.choices import CHOICES
from cbir.errors import BadInput
from cbir.evaluation import Report
from cbir.teaching.history import Change
from cbir.teaching.marks import Part
from cbir.teaching.suggestions import Suggestion

from ..context import collection
from .routing import Done, route


class Labels(Struct):
    patterns: list[Label]


class Weights(Struct):
    name: str
    origin: str | None  # None for a parent with no pattern of its own.
    children: list[str]
    features: dict[str, tuple[float, float]]
    appearance: float


class Teaching(Struct):
    name: str
    examples: list[Part] = []
    against: list[Part] = []


class Correction(Struct):
    part: Part
    label: str | None


class Name(Struct):
    name: str


class Renaming(Name):
    new_name: str


class Text(Struct):
    text: str


class EditedRules(Text):
    edited: str | None = None  # The rules as they were opened. If they have changed since, nothing is saved.


class Naming(Name):
    part: Part


class History(Struct):
    changes: list[Change]


class Undoing(Struct):
    id: int | None = None


class LabelledFolder(Struct):
    folder: str
    replace: bool = False


class Names(Struct):
    names: list[str]


class Import(Names):
    replaced: list[str]  # Those that took the place of a different pattern of the same name.


class Suggestions(Struct):
    groups: list[Suggestion]


class Choice(Struct):
    value: str
    values: list[str]
    about: str


@route("GET", "/patterns")
def labels() -> Labels:
    """Every name that a sketch can ask for, and how many photos hold it."""
    return Labels(collection().labels())


@route("GET", "/patterns/weights", "name")
def weights() -> Weights:
    """A pattern's prototype values and weights."""
    library = collection().state.library
    name = library.label(request.args.get("name", ""))
    children = [other.name for other in library.patterns if name in library.lineage(other)[1:]]
    if not (pattern := library.find(name)):
        return Weights(name, None, children, {}, 0)
    return Weights(
        name,
        pattern.origin,
        children,
        pattern.features,
        pattern.appearance.weight if pattern.appearance else 0,
    )


@route("POST", "/patterns/teach")
def teach(body: Teaching) -> Name:
    """Learn or sharpen a pattern from parts of photos."""
    return Name(collection().patterns.teach(body.name, body.examples, body.against))


@route("POST", "/patterns/keep")
def keep(body: Name) -> Name:
    """Add a pattern for a word, as a sketch makes it on the spot."""
    return Name(collection().patterns.keep(body.name)[0])


@route("POST", "/patterns/starter")
def add_starter() -> Names:
    """Add the starter patterns that the library lacks."""
    return Names(collection().patterns.add_starter())


@route("POST", "/patterns/correct")
def correct(body: Correction) -> Done:
    """Say what a part of a photo is, or with null that it is none of the patterns."""
    collection().patterns.correct(body.part, body.label)
    return Done()


@route("POST", "/patterns/name")
def name_part(body: Naming) -> Name:
    """Correct a part of a photo if a pattern has this name, in any spelling. Otherwise, teach a new one by it."""
    if pattern := collection().state.library.current(body.name):
        collection().patterns.correct(body.part, pattern.name)
        return Name(pattern.name)
    return Name(collection().patterns.teach(body.name, [body.part]))


@route("GET", "/patterns/history")
def history() -> History:
    """The changes to the library that can be undone, the latest first."""
    return History(collection().patterns.history())


@route("POST", "/patterns/undo")
def undo(body: Undoing) -> History:
    """Take back a change and all after it, or with no id, the last one."""
    return History(collection().patterns.undo(body.id))


@route("POST", "/patterns/rename")
def rename(body: Renaming) -> Done:
    """Rename a pattern."""
    collection().patterns.rename(body.name, body.new_name)
    return Done()


@route("POST", "/patterns/delete")
def delete(body: Name) -> Done:
    """Drop a pattern, with its examples and corrections."""
    collection().patterns.delete(body.name)
    return Done()


@route("GET", "/patterns/suggestions")
def suggestions() -> Suggestions:
    """Groups of like regions that no pattern is near."""
    return Suggestions(collection().patterns.suggestions())


@route("GET", "/patterns/export", "name")
def export() -> Text:
    """The named patterns, or all, as TOML."""
    return Text(collection().patterns.export(*request.args.getlist("name")))


@route("POST", "/patterns/import", "overwrite", "dry_run")
def import_patterns(body: bytes) -> Import:
    """Add the patterns and rules of a TOML file.

    It needs overwrite=true to replace taught or imported patterns. dry_run=true only lists those, as `replaced`.
    """
    patterns = collection().patterns
    if _is_set("dry_run"):
        return Import([], patterns.clashes(body))
    names = patterns.import_(body, overwrite=_is_set("overwrite"))
    return Import(list(names), names.replaced)


def _is_set(argument: str) -> bool:
    value = request.args.get(argument, "false").lower()
    if value not in ("true", "1", "false", "0"):
        raise BadInput(f"{argument} is either true or false.")
    return value in ("true", "1")


@route("GET", "/patterns/rules")
def rules() -> Text:
    """The spatial rules, as TOML."""
    return Text(collection().patterns.rules())


@route("POST", "/patterns/rules")
def set_rules(body: EditedRules) -> Done:
    """Replace the spatial rules."""
    collection().patterns.set_rules(body.text, body.edited)
    return Done()


@route("GET", "/patterns/tree", "name")
def tree() -> Text:
    """A classification tree of the named patterns, or of all."""
    return Text(collection().patterns.tree(*request.args.getlist("name")))


@route("POST", "/patterns/teach-set")
def teach_set(body: LabelledFolder) -> Names:
    """Learn from a labelled set on the server's disk."""
    return Names(collection().patterns.teach_set(body.folder, body.replace))


@route("POST", "/patterns/evaluate")
def evaluate(body: LabelledFolder) -> Report:
    """Score the patterns on a labelled set on the server's disk."""
    return collection().evaluate(body.folder)


@route("GET", "/choices")
def choices() -> dict[str, Choice]:
    """The collection's variants."""
    return {name: Choice(value, *CHOICES[name]) for name, value in collection().state.choices.items()}


@route("POST", "/choices")
def choose(body: dict[str, str]) -> Done:
    """Change variants. Some make the daemon analyse every photo again."""
    collection().patterns.configure(**body)
    return Done()
