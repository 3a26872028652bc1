"""Patterns and rules as TOML, for people to read, write and pass on. It is plain data: nothing in it runs."""

import json
from collections.abc import Sequence
from typing import Literal

import msgspec
import numpy as np
from msgspec.structs import replace

from ..analysis.features import NAMES
from ..analysis.recipe import Recipe
from ..arrays import Array
from ..errors import BadInput
from . import names
from .library import Appearance, Fraction, Library, Pattern, Scale
from .rules import Rule, Skyline

MOST_BYTES = 16 * 2**20
MOST_PATTERNS = 2000


class Written(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    synonyms: tuple[str, ...] = ()
    parent: str | None = None
    features: dict[str, tuple[Fraction | Literal["average"], Fraction]] = {}
    appearance: Appearance | None = None
    scale: Scale | None = None


class PatternFile(msgspec.Struct, forbid_unknown_fields=True):
    pattern: tuple[Written, ...] = ()
    rules: tuple[Rule, ...] | None = None
    skyline: Skyline | None = None


def parse(data: bytes) -> PatternFile:
    try:
        return msgspec.toml.decode(data.decode("utf-8-sig"), type=PatternFile)
    except UnicodeDecodeError as error:
        raise BadInput("The pattern file is not UTF-8 text. Save it as UTF-8.") from error
    except msgspec.MsgspecError as error:
        raise BadInput(f"Can't use the pattern file: {error}. docs/patterns.md shows the format.") from error


def imported(library: Library, file: PatternFile, averages: Array) -> Library:
    """The library with the file's patterns and rules. `averages` gives each named feature's "average"."""
    if len(library.patterns) + len(file.pattern) > MOST_PATTERNS:
        raise BadInput(f"A library holds at most {MOST_PATTERNS:,} patterns.")
    library = library.with_patterns(_checked(written, averages) for written in file.pattern)
    pairs = {(rule.subject, rule.relation, rule.object): rule for rule in library.rules.pairs}
    for rule in file.rules or ():
        one, other = (library.label(name) for name in (rule.subject, rule.object))
        pairs.pop((one, rule.relation, other), None)  # Later rules win, so it goes to the end.
        pairs[one, rule.relation, other] = Rule(one, rule.relation, other, rule.value)
    rules = replace(library.rules, pairs=tuple(pairs.values()), skyline=file.skyline or library.rules.skyline)
    return replace(library, rules=rules)


def exported(patterns: Sequence[Pattern], rules: Sequence[Rule], skyline: Skyline | None) -> str:
    # JSON's strings, numbers and arrays are TOML's too, and give one line to each rule and feature.
    def line(key: str, value: object) -> str:
        return f"{key} = {json.dumps(value, ensure_ascii=False)}"

    def table(title: str, fields: object) -> list[str]:
        return (
            [f"[{title}]", *(line(*pair) for pair in msgspec.to_builtins(fields).items())] if fields else []
        )

    lines = ["# [subject, relation, object, from -1 (never so) to 1 (as it should be)]", "rules = ["]
    lines += [f"  {json.dumps(msgspec.to_builtins(rule), ensure_ascii=False)}," for rule in rules]
    lines += ["]", "", *table("skyline", skyline)]
    for pattern in patterns:
        about = {"name": pattern.name, "synonyms": pattern.synonyms, "parent": pattern.parent}
        lines += ["", "[[pattern]]", *(line(key, value) for key, value in about.items() if value)]
        for part in "features", "appearance", "scale":
            lines += table(f"pattern.{part}", getattr(pattern, part))
    return "\n".join(lines) + "\n"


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
    if looks := written.appearance:
        size = 2 * Recipe(looks.encoder).width
        if len(looks.vector) != size or not np.isfinite(np.frombuffer(looks.vector, "<f2")).all():
            raise BadInput(f"The appearance vector of the pattern {name!r} is damaged. Export it again.")
    elif not written.scale and not any(weight for _, weight in features.values()):
        raise BadInput(f"The pattern {name!r} gives no feature a weight, so it would match everything.")
    parent = names.valid(written.parent) if written.parent else None
    synonyms = tuple(map(names.valid, written.synonyms))
    return Pattern(name, 0, synonyms, parent, "file", features, written.appearance, written.scale)
