"""The patterns that ship with cbir, and how a library gains those that it lacks.

They come in two parts. The patterns of regions depend on the encoder and the recogniser. The vocabulary holds the
names that detections are compared with, and their rules.
"""

import gzip
from functools import cache
from importlib.resources import files

import msgspec
from msgspec.structs import replace

from ..analysis.recipe import Encoder
from .editing import adopted
from .library import Library, Recogniser
from .names import stem
from .pattern import Pattern
from .rules import Rule


@cache
def starter_library(encoder: Encoder, recogniser: Recogniser = "patterns") -> Library:
    library = _shipped(f"{encoder}-{recogniser}")
    return library if encoder == "none" else with_vocabulary(library)


@cache
def _shipped(name: str) -> Library:
    return msgspec.json.decode(
        gzip.decompress((files("cbir") / f"starter/{name}.json.gz").read_bytes()), type=Library
    )


def with_vocabulary(library: Library) -> Library:
    """For a library that has only patterns of regions. What was taught, renamed or deleted stays so.

    A library that has no starter pattern left was replaced on purpose, and gains nothing.
    """
    vocabulary, first = _shipped("vocabulary"), _shipped(f"dinov2-{library.method.recogniser}")
    held = {p.starter_name or p.name: p for p in library.patterns if p.origin == "starter"}
    if not held:
        return library
    held |= {
        new.name: p for p in library.patterns if p.origin == "word" and (new := vocabulary.named(p.name))
    }
    own = {stem(word) for p in library.patterns if p not in held.values() for word in (p.name, *p.synonyms)}
    own |= {stem(p.name) for p in held.values()} | set(library.former_names or ())
    added = {p.name for p in vocabulary.patterns if not (first.named(p.name) or stem(p.name) in own)}

    def present(name: str | None) -> str | None:
        """The library's name for it, or for its nearest ancestor that the user hasn't deleted."""
        while name and name not in held and first.named(name) and not library.named(name):
            name = (vocabulary.named(name) or first.pattern(name)).parent
        return held[name].name if name in held else name

    patterns, last_id = dict(library.by_id), library.last_id
    for new in vocabulary.patterns:
        new = replace(
            new, parent=present(new.parent), synonyms=tuple(s for s in new.synonyms if stem(s) not in own)
        )
        if old := held.get(new.name):
            patterns[old.id] = _joined(old, new, first.named(new.name))
        elif new.name in added:
            last_id += 1
            patterns[last_id] = replace(new, id=last_id)
    keys = {rule.key for rule in library.rules.pairs}
    rules = [
        Rule(_name(held, r.subject), r.relation, _name(held, r.object), r.value)
        for r in vocabulary.rules.pairs
    ]
    pairs = (*(rule for rule in rules if rule.key not in keys), *library.rules.pairs)  # A later rule wins.
    return replace(
        library, patterns=tuple(patterns.values()), last_id=last_id, rules=replace(library.rules, pairs=pairs)
    )


def _name(held: dict[str, Pattern], name: str) -> str:
    return held[name].name if name in held else name


def _joined(old: Pattern, new: Pattern, first: Pattern | None) -> Pattern:
    """A pattern of the library with its entry in the vocabulary. `first` is how it began, as a pattern of regions."""
    if old.origin == "word":
        return replace(
            old, features={}, appearance=None, scale=None, parent=new.parent, detector=new.detector
        )
    is_untaught = first is None or first.numbers == replace(old, detector=None).numbers
    return replace(
        old,
        parent=old.parent if old.deleted_parents else new.parent,
        synonyms=tuple(dict.fromkeys(old.synonyms + new.synonyms)),
        detector=new.detector and replace(new.detector, alone=new.detector.alone and is_untaught),
    )


def without_vocabulary(library: Library) -> Library:
    """For an encoder that gives no detections."""
    rules = set(_shipped("vocabulary").rules.pairs)
    patterns = tuple(p for p in library.patterns if p.is_regional or p.origin != "starter" or p.starter_name)
    pairs = tuple(rule for rule in library.rules.pairs if rule not in rules)
    return replace(library, patterns=patterns, rules=replace(library.rules, pairs=pairs))


def with_starter(library: Library) -> tuple[Library, list[str]]:
    """The library with the missing patterns, their rules and their kinds; and those patterns' names."""
    starter = starter_library(library.encoder, library.method.recogniser)
    renamed = {p.starter_name: p.name for p in library.patterns if p.starter_name}
    renamed = {first: name for first, name in renamed.items() if not _has_own(library, first)}

    def present(name: str) -> str:
        return renamed.get(name) or (held.name if (held := library.named(name)) else name)

    new = [p for p in starter.patterns if not library.named(present(p.name))]
    added = [pattern.name for pattern in new]
    library = library.with_patterns(replace(p, parent=p.parent and present(p.parent)) for p in new)
    for parent in dict.fromkeys(p.parent for p in starter.patterns if p.parent):
        kinds = (library.pattern(present(kind.name)) for kind in starter.kinds(parent))
        library = adopted(library, present(parent), [kind.name for kind in kinds if kind.origin == "starter"])

    # A later rule wins, so each missing one goes where the starter library has it: after the same rule.
    pairs = library.rules.pairs
    places = {rule.key: place for place, rule in enumerate(pairs)}
    ordered, place = list(enumerate(pairs)), -1
    for first in starter.rules.pairs:
        rule = Rule(present(first.subject), first.relation, present(first.object), first.value)
        if rule.key in places:
            place = places[rule.key]
        elif first.subject in added or first.object in added:
            ordered.append((place, rule))
    pairs = tuple(rule for _, rule in sorted(ordered, key=lambda pair: pair[0]))
    return replace(library, rules=replace(library.rules, pairs=pairs)), added


def starter_names(library: Library, patterns: list[Pattern]) -> list[str | None]:
    """For each pattern, the name of the starter pattern that has the very same numbers, if there is one."""
    starter = starter_library(library.encoder, library.method.recogniser)
    by_scale = {(pattern.scale, pattern.detector): pattern for pattern in starter.patterns}
    found = [by_scale.get((pattern.scale, pattern.detector)) for pattern in patterns]
    return [
        same.name if same and same.numbers == pattern.numbers else None
        for same, pattern in zip(found, patterns, strict=True)
    ]


def _has_own(library: Library, name: str) -> bool:
    """Whether the starter pattern of this name is there under that name, beside any renamed copy."""
    held = library.named(name)
    return bool(held and held.origin == "starter" and stem(held.starter_name or name) == stem(name))
