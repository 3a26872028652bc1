"""Rename and delete patterns, so that the opposite edit brings the library back.

Rules and kinds refer to a pattern by its name, but a name can be in use without one: "animal" is only a parent.
A pattern that takes such a name records what came with it, as `Pattern.inherited`, and leaves that behind again.
"""

from collections.abc import Iterable, Sequence

import msgspec
from msgspec.structs import replace

from ..errors import BadInput
from .library import Library
from .names import LONGEST, stem
from .pattern import Inherited, Pattern
from .rules import Rule, Rules, Skyline, rule_names

# In an inherited rule this stands for the pattern, as opposed to its name. It is too long to be any name.
ITSELF = "*" * (LONGEST + 1)


def renamed(library: Library, pattern: Pattern, name: str) -> Library:
    """The pattern's own rules and kinds follow it, and its old name goes on finding it."""
    if (other := library.named(name)) and other != pattern:
        raise BadInput(f"There is a pattern called {other.name!r} already. Delete or rename that one first.")
    old, is_respelling = pattern.name, stem(pattern.name) == stem(name)
    left = Inherited() if is_respelling else _inherited(library, pattern)
    own_kinds = {kind.id for kind in library.kinds(old)} - set(left.kinds)

    rules = _marked_rules(library.rules.pairs, old, left)
    groups = [
        _renamed_group(group, old, name, keep_one=number in left.skyline)
        for number, group in enumerate(library.rules.skyline.groups)
    ]
    inherited = _inherited(library, pattern) if is_respelling else _references(library, name, rules)
    starter_name = pattern.starter_name or (old if pattern.origin == "starter" else None)

    def updated(p: Pattern) -> Pattern:
        if p == pattern:
            first_name = None if starter_name == name else starter_name
            return replace(p, name=name, starter_name=first_name, inherited=inherited)
        if p.inherited:
            held = tuple(rule.renamed(old, name) for rule in p.inherited.rules)
            p = replace(p, inherited=replace(p.inherited, rules=held))
        if p.id in own_kinds:
            return replace(p, parent=name)
        if p.parent and stem(p.parent) == stem(name) and (parent := library.current(p.parent)):
            return replace(p, parent=parent.name)  # It named its parent by the synonym that is being taken.
        return p

    former = {key: name if now == old else now for key, now in (library.former_names or {}).items()}
    return _without_taken_names(
        replace(
            library,
            patterns=tuple(map(updated, library.patterns)),
            rules=Rules(tuple(rule.renamed(ITSELF, name) for rule in rules), Skyline(*groups)),
            former_names=former | {stem(old): name},
        )
    )


def without(library: Library, pattern: Pattern) -> Library:
    """The pattern's own kinds move up to its parent. Its rules stay, out of effect, in case it returns."""
    moving = {kind.id for kind in library.kinds(pattern.name)} - set(_inherited(library, pattern).kinds)

    def updated(p: Pattern) -> Pattern:
        if p.id in moving:
            lost = (*p.deleted_parents, pattern.name, *pattern.deleted_parents)
            return replace(p, parent=pattern.parent, deleted_parents=lost)
        # Kinds of an earlier pattern of this name are not this one's, and must not return with it.
        return replace(
            p, deleted_parents=tuple(n for n in p.deleted_parents if stem(n) != stem(pattern.name))
        )

    return replace(library, patterns=tuple(updated(p) for p in library.patterns if p != pattern))


def linked(before: Library, after: Library) -> Library:
    """`after`, with each pattern that is new since `before` joined to what was waiting under its name."""
    patterns, orphans = dict(after.by_id), [p.id for p in after.patterns if p.deleted_parents]
    ruled = set(map(stem, rule_names(before.rules.pairs)))
    for new in (pattern for pattern in after.patterns if pattern.id not in before.by_id):
        ancestors = after.lineage(new)
        for kind in [patterns[orphan] for orphan in orphans]:
            lost = list(map(stem, kind.deleted_parents))
            if stem(new.name) in lost and kind.name not in ancestors:
                place = lost.index(stem(new.name))
                patterns[kind.id] = replace(
                    kind, parent=new.name, deleted_parents=kind.deleted_parents[:place]
                )
                if not new.parent and kind.parent not in (None, new.name):  # It goes back between the two.
                    patterns[new.id] = replace(new, parent=kind.parent)

        # There is a pattern of this name in `before` if the whole library is being replaced.
        old = before.named(new.name)
        held = (
            _inherited(before, old)
            if old
            else _references(before, new.name, before.rules.pairs * (stem(new.name) in ruled))
        )
        names = {before.name(kind) for kind in held.kinds}
        kinds = tuple(kind.id for kind in after.kinds(new.name) if kind.name in names) if names else ()
        inherited = replace(held, kinds=kinds) if kinds else Inherited()
        patterns[new.id] = replace(patterns[new.id], inherited=inherited)
    return _without_taken_names(replace(after, patterns=tuple(patterns.values())))


def adopted(library: Library, parent: str, kinds: Iterable[str]) -> Library:
    """Put these patterns under `parent`, except those that the library has on another branch."""
    pattern, patterns = library.named(parent), dict(library.by_id)
    line = library.lineage(pattern) if pattern else [parent]
    for kind in filter(None, map(library.named, kinds)):
        if kind.name not in line and set(library.lineage(kind)[1:2]) <= set(line[1:]):
            patterns[kind.id] = replace(kind, parent=line[0], deleted_parents=())
    return library if patterns == library.by_id else replace(library, patterns=tuple(patterns.values()))


def without_former_names(library: Library, names: Iterable[str]) -> Library:
    """Free these names for new patterns."""
    freed = set(map(stem, names))
    kept = {key: name for key, name in (library.former_names or {}).items() if key not in freed}
    return replace(library, former_names=kept or msgspec.UNSET)


def _without_taken_names(library: Library) -> Library:
    spellings = [*library.labels, *(word for pattern in library.patterns for word in pattern.synonyms)]
    return without_former_names(library, spellings)


def _references(library: Library, name: str, rules: Sequence[Rule]) -> Inherited:
    """What refers to a name that no pattern has."""
    # A rule of the pattern's own may come to read like one of these. It is listed too, to tell them apart by order.
    merged = {rule.renamed(ITSELF, name) for rule in rules if rule.mentions(name)}
    return Inherited(
        tuple(kind.id for kind in library.kinds(name)),
        tuple(rule for rule in rules if rule.renamed(ITSELF, name) in merged),
        tuple(n for n, group in enumerate(library.rules.skyline.groups) if stem(name) in map(stem, group)),
    )


def _inherited(library: Library, pattern: Pattern) -> Inherited:
    if pattern.inherited or pattern.origin in ("starter", "file"):
        return pattern.inherited or Inherited()
    # cbir 0.4 kept no record. Kinds that are older than a taught pattern were under its name already.
    return Inherited(tuple(kind.id for kind in library.kinds(pattern.name) if kind.id < pattern.id))


def _marked_rules(rules: Iterable[Rule], name: str, inherited: Inherited) -> list[Rule]:
    """The rules, with ITSELF wherever `name` means the pattern."""
    staying: dict[Rule, list[Rule]] = {}
    for rule in inherited.rules:
        staying.setdefault(rule.renamed(ITSELF, name), []).append(rule)
    return [staying[rule].pop(0) if staying.get(rule) else rule.renamed(name, ITSELF) for rule in rules]


def _renamed_group(group: tuple[str, ...], old: str, new: str, keep_one: bool) -> tuple[str, ...]:
    places = [place for place, name in enumerate(group) if stem(name) == stem(old)][keep_one:]
    return tuple(new if place in places else name for place, name in enumerate(group))
