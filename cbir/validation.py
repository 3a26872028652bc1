"""Check what users give against its type, and say in plain words what is wrong."""

import json
import re
from typing import Any

import msgspec
from msgspec import inspect
from msgspec.structs import fields

from .errors import BadInput

QUOTED = 100  # Characters, at most.
KINDS = {
    "array": "a list",
    "object": "a set of named fields",
    "str": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "bytes": "a file's bytes",
    "null": "nothing",
}
LIMITS = {"<=": "at most ", ">=": "at least ", ">": "more than ", "<": "less than ", "": "just "}


def checked[Value](data: Any, kind: type[Value], what: str, strict: bool = True) -> Value:
    """`what` names the whole, as in "this query"."""
    try:
        return msgspec.convert(data, kind, strict=strict)
    except msgspec.ValidationError as error:
        fault, _, path = str(error).partition(" - at `")
        steps = [int(step) if step.isdigit() else step for step in re.findall(r"\w+|\.\.\.", path)]
        line, value, types = _follow(data, inspect.type_info(kind), steps)
        field = next((step for step in reversed(steps) if isinstance(step, str)), None)
        where = f" In {_quoted(line)}," if line is not None and line is not data else ""
        said = _in_plain_words(fault, f"'{field}'" if field else "it", value, types)
        raise BadInput(
            f"Can't use {what}.{where} {said if where else said[0].upper() + said[1:]}."
        ) from error


def _follow(data: Any, kind: inspect.Type, steps: list[str | int]) -> tuple[Any, Any, list[inspect.Type]]:
    """The last item of a list on the way, the value at its end, and the types that are allowed there.

    msgspec writes "..." for a table's key. This finds the key, and puts it in `steps`.
    """
    line: Any = None
    types, table = _options(kind), Any
    for number, step in enumerate(steps):
        if step == "...":
            step = steps[number] = next((key for key in data if not _fits({key: data[key]}, table)), step)
            line = {step: data.get(step)}
        for one in types:
            if isinstance(one, inspect.StructType):
                table = next((field.type for field in fields(one.cls) if field.encode_name == step), Any)
        try:
            data = data[step]
        except KeyError, IndexError, TypeError:
            break
        line = data if isinstance(step, int) and isinstance(data, dict | list | tuple) else line
        types = [option for one in types for part in _parts(one, step) for option in _options(part)]
    return line, data, types


def _fits(data: Any, kind: Any) -> bool:
    try:
        msgspec.convert(data, kind)
    except msgspec.ValidationError:
        return False
    return True


def _options(kind: inspect.Type) -> list[inspect.Type]:
    if isinstance(kind, inspect.Metadata):
        return _options(kind.type)
    return (
        [one for part in kind.types for one in _options(part)]
        if isinstance(kind, inspect.UnionType)
        else [kind]
    )


def _parts(kind: inspect.Type, step: str | int) -> list[inspect.Type]:
    if isinstance(kind, inspect.StructType):
        return [field.type for number, field in enumerate(kind.fields) if step in (number, field.encode_name)]
    if isinstance(kind, inspect.TupleType) and isinstance(step, int):
        return list(kind.item_types[step : step + 1])
    if isinstance(kind, inspect.DictType):
        return [kind.value_type]
    return [kind.item_type] if isinstance(kind, inspect.CollectionType) else []


def _in_plain_words(fault: str, name: str, value: Any, types: list[inspect.Type]) -> str:
    if fault.startswith("Invalid enum value"):
        allowed = [str(one) for kind in types if isinstance(kind, inspect.LiteralType) for one in kind.values]
        return f"{value!r} is not allowed" + f". Write one of: {', '.join(allowed)}" * bool(allowed)
    if found := re.fullmatch(r"Object contains unknown field `(.*)`", fault, re.DOTALL):
        known = [one.name for kind in types if isinstance(kind, inspect.StructType) for one in kind.fields]
        return f"there is no field {found[1][:QUOTED]!r}. There are: {', '.join(known)}"
    if found := re.fullmatch(r"Object missing required field `(.*)`", fault):
        return f"the field {found[1]!r} is missing"
    if found := re.fullmatch(r"Expected `(\w+)` of (at least )?length ([<>=]*) ?(\d+).*", fault):
        limit, unit = found[2] or LIMITS[found[3]], "characters" if found[1] == "str" else "items"
        return f"{name} takes {limit}{int(found[4]):,} {unit}"
    if found := re.fullmatch(r"Expected `\w+` ([<>=]+) (\S+)", fault):
        return f"{name} must be {LIMITS[found[1]]}{float(found[2]):,.12g}, and not {_quoted(value)}"
    if found := re.fullmatch(r"Expected `([\w |]+)`, got .*", fault):
        kinds = [KINDS.get(one, one) for one in found[1].split(" | ") if one != "null"]
        return f"{name} takes {' or '.join(kinds)}, and not {_quoted(value)}"
    return fault


def _quoted(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=lambda _: "…", skipkeys=True)
    text = text.encode(errors="backslashreplace").decode()
    return text if len(text) <= QUOTED else text[:QUOTED] + "…"
