"""Patterns and rules as TOML, for people to read, write and pass on. It is plain data: nothing in it runs."""

import json
import re
from collections.abc import Sequence
from typing import Literal

import msgspec

from ..errors import BadInput, not_text
from ..validation import QUOTED, checked
from .library import Library
from .names import stem
from .pattern import Appearance, Detector, Fraction, Pattern, Scale
from .rules import Rule, Skyline, rule_names

FORMAT = "docs/patterns.md shows the format."
MOST_BYTES = 16 * 2**20

# TOML that is cut between two lines is still TOML, so an export marks its start and its end.
FIRST_LINE = "# Exported by cbir. The last line shows that the file is whole."
LAST_LINE = "# End of the export."
RULES_COMMENT = "# [subject, relation, object, from -1 (never so) to 1 (as it should be)]"

SkylineGroup = Literal["above", "across", "below"]


class Written(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    synonyms: tuple[str, ...] = ()
    parent: str | None = None
    kinds: tuple[str, ...] = ()  # Patterns outside the file that it is the parent of.
    skyline: SkylineGroup | None = None
    features: dict[str, tuple[Fraction | Literal["average"], Fraction]] = {}
    appearance: Appearance | None = None
    scale: Scale | None = None
    detector: Detector | None = None


class PatternFile(msgspec.Struct, forbid_unknown_fields=True):
    pattern: tuple[Written, ...] = ()
    rules: tuple[Rule, ...] | None = None
    skyline: Skyline | None = None
    optional: tuple[str, ...] = ()  # Names in the rules that the library need not have.


def parse(data: str | bytes) -> PatternFile:
    try:
        text = (data.encode() if isinstance(data, str) else data).decode("utf-8-sig")
    except UnicodeEncodeError as error:
        raise not_text(error) from error
    except UnicodeDecodeError as error:
        raise BadInput("The pattern file is not UTF-8 text. Save it as UTF-8.") from error
    text = text.replace("\N{NO-BREAK SPACE}", " ")  # As text copied from a web page has.
    lines = [line.strip() for line in text.splitlines()]
    if lines.count(FIRST_LINE) > lines.count(LAST_LINE):
        raise _cut_off(f"it lacks the last line, {LAST_LINE!r}")
    try:
        tables = msgspec.toml.decode(text)
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        at = re.search(r"at line (\d+)", str(error))
        line = f" That line is: {text.split(chr(10))[int(at[1]) - 1].strip()[:QUOTED]}" if at else ""
        raise BadInput(f"Can't use the pattern file: {error}.{line}", FORMAT) from error
    file = checked(tables, PatternFile, "the pattern file")
    # Exports of cbir 0.4 start with the comment on rules, and have no last line to look for.
    if lines[:1] == [RULES_COMMENT] and file.pattern and _lost_its_scale(file.pattern[-1]):
        raise _cut_off(f"the fitted pattern {file.pattern[-1].name!r} has no scale")
    return file


def _cut_off(sign: str) -> BadInput:
    return BadInput(
        f"The pattern file is cut off: {sign}. Export or copy it again. "
        "If you shortened it on purpose, remove its first line."
    )


def _lost_its_scale(written: Written) -> bool:
    """A fitted pattern ends with its scale. It is known by its embedding, or by weights of many digits."""
    weights = [weight for _, weight in written.features.values() if weight < 1]
    many_digits = sum(weight != float(f"{weight:.3g}") for weight in weights)
    return not written.scale and bool(written.appearance or many_digits > len(weights) / 2)


def export_patterns(library: Library, wanted: Sequence[str] = ()) -> str:
    """The named patterns, or all, with every rule that mentions one and their places among the others."""
    patterns = list({p.id: p for p in map(library.pattern, wanted)}.values() or library.patterns)
    held = {stem(pattern.name) for pattern in patterns}
    rules = [r for r in library.active_rules if not wanted or held & {stem(r.subject), stem(r.object)}]
    lines = _rule_lines(rules)
    if not wanted:
        lines += _table("skyline", library.rules.skyline)
    elif others := sorted(name for name in rule_names(rules) if stem(name) not in held):
        lines += [_line("optional", others)]
    for pattern in patterns:
        about = {"name": pattern.name, "synonyms": pattern.synonyms, "parent": pattern.parent}
        if wanted:
            kinds = [p.name for p in library.kinds(pattern.name) if stem(p.name) not in held]
            about |= {"kinds": tuple(kinds), "skyline": _skyline_group(library, pattern)}
        lines += ["", "[[pattern]]", *(_line(key, value) for key, value in about.items() if value)]
        for part in "features", "appearance", "scale":
            lines += _table(f"pattern.{part}", getattr(pattern, part))
        if pattern.detector:
            fields = msgspec.to_builtins(pattern.detector)
            scale = fields.pop("scale")
            lines += [*_table("pattern.detector", fields), *_table("pattern.detector.scale", scale)]
    return _whole(lines)


def export_rules(library: Library) -> str:
    return _whole([*_rule_lines(library.active_rules), *_table("skyline", library.rules.skyline)])


def _skyline_group(library: Library, pattern: Pattern) -> str | None:
    groups = msgspec.structs.asdict(library.rules.skyline)
    return next((key for key in reversed(groups) if pattern in map(library.current, groups[key])), None)


def _whole(lines: Sequence[str]) -> str:
    return "\n".join([FIRST_LINE, *lines, "", LAST_LINE, ""])


def _rule_lines(rules: Sequence[Rule]) -> list[str]:
    rows = (f"  {json.dumps(msgspec.to_builtins(rule), ensure_ascii=False)}," for rule in rules)
    return [RULES_COMMENT, "rules = [", *rows, "]", ""]


def _line(key: str, value: object) -> str:
    # JSON's strings, numbers and arrays are TOML's too, and give one line to each rule and feature.
    return f"{key} = {json.dumps(value, ensure_ascii=False)}"


def _table(title: str, fields: object) -> list[str]:
    return [f"[{title}]", *(_line(*pair) for pair in msgspec.to_builtins(fields).items())] if fields else []
