"""Bring back what a library lacks of the starter library."""

from msgspec.structs import replace

from .editing import adopted
from .library import Library, Pattern, starter_library
from .names import stem
from .rules import Rule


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
    by_scale = {pattern.scale: pattern for pattern in starter.patterns}
    return [
        same.name if (same := by_scale.get(pattern.scale)) and same.numbers == pattern.numbers else None
        for pattern in patterns
    ]


def _has_own(library: Library, name: str) -> bool:
    """Whether the starter pattern of this name is there under that name, beside any renamed copy."""
    held = library.named(name)
    return bool(held and held.origin == "starter" and stem(held.starter_name or name) == stem(name))
