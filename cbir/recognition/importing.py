"""Add the patterns and rules of a file to a library."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from msgspec.structs import asdict, replace

from ..analysis.features import NAMES
from ..analysis.recipe import Recipe
from ..arrays import Array
from ..errors import BadInput
from . import names
from .detectors import is_whole
from .editing import adopted, without_former_names
from .library import Library
from .pattern import Pattern
from .pattern_file import PatternFile, Written
from .rules import Rule, Skyline
from .starter import starter_names

MOST_PATTERNS = 4000


class Imported(list[str]):
    """The names of a file's patterns. Those in `replaced` took the place of a different pattern."""

    def __init__(self, imported: Iterable[str], replaced: Iterable[str]) -> None:
        super().__init__(imported)
        self.replaced = list(replaced)


def imported(library: Library, file: PatternFile, averages: Array) -> tuple[Library, Imported]:
    """The library with the file's patterns and rules. `averages` gives each named feature's "average"."""
    patterns = _patterns(library, file, averages)
    result = Imported((p.name for p in patterns), (p.name for p in _replaced(library, patterns)))
    library = without_former_names(library, result)
    library = library.with_patterns(_as_known(library, patterns))
    if len(library.patterns) > MOST_PATTERNS:
        raise BadInput(f"A library holds at most {MOST_PATTERNS:,} patterns.")
    for name, written in zip(result, file.pattern, strict=True):
        if written.kinds:
            library = adopted(library, name, [p.name for p in map(library.find, written.kinds) if p])
        if written.skyline:
            library = _in_skyline(library, name, written.skyline)
    return with_rules(library, file), result


def clashes(library: Library, file: PatternFile, averages: Array) -> list[str]:
    """The patterns that an import would lose for good: any that it changes, except the starter's as they came."""
    replaced = _replaced(library, _patterns(library, file, averages))
    return [p.name for p, first in zip(replaced, starter_names(library, replaced), strict=True) if not first]


def with_rules(library: Library, file: PatternFile) -> Library:
    """A later rule wins, so the file's go last, unless the library has them all as they are."""
    optional = set(map(names.stem, file.optional))

    def spelt(name: str) -> str:
        is_absent = names.stem(name) in optional and not library.members(name)
        return names.valid(name) if is_absent else library.label(name)

    new = [Rule(spelt(r.subject), r.relation, spelt(r.object), r.value) for r in file.rules or ()]
    pairs, keys = library.rules.pairs, {rule.key for rule in new}
    if [rule for rule in pairs if rule.key in keys] != new:
        pairs = (*(rule for rule in pairs if rule.key not in keys), *new)
    skyline = library.rules.skyline
    if file.skyline and file.skyline != skyline:
        skyline = Skyline(*(tuple(_present(library, n) for n in group) for group in file.skyline.groups))
    return replace(library, rules=replace(library.rules, pairs=pairs, skyline=skyline))


def _present(library: Library, name: str) -> str:
    """The name, or if it is a pattern's former one, the present one."""
    return pattern.name if not library.current(name) and (pattern := library.find(name)) else name


def _patterns(library: Library, file: PatternFile, averages: Array) -> list[Pattern]:
    """The file's patterns, spelt as the library spells them."""
    patterns = [_checked(written, averages) for written in file.pattern]
    counts = Counter(names.folded(pattern.name) for pattern in patterns)
    if twice := [name for name, count in counts.items() if count > 1]:
        raise BadInput(f"The file has more than one pattern called {twice[0]!r}. Rename or remove one.")

    def spelt(name: str) -> str:
        held = library.named(name)
        if held and (names.folded(held.name) == names.folded(name) or names.folded(held.name) not in counts):
            return held.name
        return name

    return [replace(pattern, name=spelt(pattern.name)) for pattern in patterns]


def _replaced(library: Library, patterns: list[Pattern]) -> list[Pattern]:
    numbers = {pattern.name: pattern.numbers for pattern in patterns}
    return [p for p in library.patterns if numbers.get(p.name, p.numbers) != p.numbers]


def _as_known(library: Library, patterns: list[Pattern]) -> list[Pattern]:
    """A pattern that the library or the starter has already keeps its origin, to be fitted again from that."""
    known = []
    for pattern, first in zip(patterns, starter_names(library, patterns), strict=True):
        if (held := library.named(pattern.name)) and held.numbers == pattern.numbers:
            pattern = replace(pattern, origin=held.origin)
        elif first:
            pattern = replace(
                pattern, origin="starter", starter_name=first if first != pattern.name else None
            )
        known.append(replace(pattern, parent=pattern.parent and _present(library, pattern.parent)))
    return known


def _in_skyline(library: Library, name: str, group: str) -> Library:
    groups = asdict(library.rules.skyline)
    if library.named(name) in map(library.current, groups[group]):
        return library
    groups = {
        key: tuple(n for n in held if names.stem(n) != names.stem(name)) for key, held in groups.items()
    }
    groups[group] += (name,)
    return replace(library, rules=replace(library.rules, skyline=Skyline(**groups)))


def _checked(written: Written, averages: Array) -> Pattern:
    name, features = names.valid(written.name), {}
    for spelt, (value, weight) in written.features.items():
        feature = names.folded(spelt).replace(" ", "_")
        if feature not in NAMES:
            raise BadInput(f"The pattern {name!r} has no feature {spelt!r}. There are: {', '.join(NAMES)}.")
        features[feature] = (
            float(averages[NAMES.index(feature)]) if isinstance(value, str) else value,
            weight,
        )
    if appearance := written.appearance:
        size = 2 * Recipe(appearance.encoder).width
        is_sized = len(appearance.vector) == size and len(appearance.typicality) in (0, size + 2)
        if not (
            is_sized and np.isfinite(np.frombuffer(appearance.vector + appearance.typicality, "<f2")).all()
        ):
            raise BadInput(f"The appearance vector of the pattern {name!r} is damaged. Export it again.")
    elif (
        (features or not written.detector) and not written.scale and not any(w for _, w in features.values())
    ):
        raise BadInput(f"The pattern {name!r} gives no feature a weight, so it would match everything.")
    if written.detector and not is_whole(written.detector):
        raise BadInput(f"The detector of the pattern {name!r} is damaged. Export it again.")
    parent = names.valid(written.parent) if written.parent else None
    synonyms = tuple(map(names.valid, written.synonyms))
    numbers = features, written.appearance, written.scale
    return Pattern(name, 0, synonyms, parent, "file", *numbers, detector=written.detector)
