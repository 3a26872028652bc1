"""`cbir patterns`: see and change what can be recognised."""

import re
import shlex
from typing import Any

import click

from ..files import read_file
from .choices import choice_options, opened
from .terminal import json_option, print_json, print_table, printable


class PartType(click.ParamType[dict[str, Any]]):
    name = "part"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> dict[str, Any]:
        if match := re.fullmatch(r"(\d+):(\d+(?:\+\d+)*)", value):
            return {"photo": int(match[1]), "regions": [int(number) for number in match[2].split("+")]}
        if match := re.fullmatch(r"(\d+):((?:\d*\.?\d+,){3}\d*\.?\d+)", value):
            return {"photo": int(match[1]), "box": [float(number) for number in match[2].split(",")]}
        raise click.BadParameter(
            f"{value!r} is neither ID:REGION+REGION nor ID:X0,Y0,X1,Y1. `cbir describe --photo ID` lists both."
        )


@click.group()
def patterns() -> None:
    """See and change what cbir recognises."""


@patterns.command("list")
@json_option
def list_patterns(as_json: bool) -> None:
    """List the patterns, and how many photos hold each."""
    with opened() as photos:
        listed = photos.labels()
    if as_json:
        print_json(listed)
    else:
        rows = [
            (one.name, one.photos, one.origin or "", one.parent or "", ", ".join(one.synonyms))
            for one in listed
        ]
        print_table([("pattern", "photos", "from", "parent", "synonyms"), *rows])


@patterns.command()
@click.argument("dataset")
@click.option("--replace", is_flag=True, help="Drop all other patterns.")
@choice_options
def teach(dataset: str, replace: bool, **choices: str | None) -> None:
    """Learn patterns and rules from a labelled set.

    DATASET is COCO JSON, YOLO, Pascal VOC, LabelMe, a folder for each class, or images/, masks/ and classes.txt.
    """
    with opened(choices) as photos:
        names = photos.patterns.teach_set(dataset, replace)
    click.echo(f"Learnt {len(names)} patterns: {', '.join(names)}.")


@patterns.command()
@click.argument("name")
@click.argument("parts", nargs=-1, type=PartType(), metavar="PART...")
@click.option("--against", multiple=True, type=PartType(), help="A part that is something else.")
def learn(name: str, parts: tuple[Any, ...], against: tuple[Any, ...]) -> None:
    """Learn or sharpen a pattern from a few parts of photos.

    A PART is a photo's id with region numbers, as 12:3+4, or with a box, as 12:0.1,0.2,0.6,0.9.
    """
    with opened() as photos:
        name = photos.patterns.teach(name, parts, against)
        count = sum(one.photos for one in photos.labels() if one.name == name)
    click.echo(f"{name} is now in {count:,} photos.")


@patterns.command()
def starter() -> None:
    """Add the starter patterns that the library lacks."""
    with opened() as photos:
        names = photos.patterns.add_starter()
    click.echo(f"Added {len(names)} patterns: {', '.join(names)}." if names else "The library has them all.")


@patterns.command()
@click.argument("part", type=PartType())
@click.argument("label")
def correct(part: Any, label: str) -> None:
    """Say what a PART of a photo is. LABEL may be `unknown`."""
    with opened() as photos:
        photos.patterns.correct(part, None if label.strip().casefold() == "unknown" else label)


@patterns.command()
@click.argument("name")
@click.argument("new_name")
def rename(name: str, new_name: str) -> None:
    """Rename a pattern."""
    with opened() as photos:
        photos.patterns.rename(name, new_name)


@patterns.command()
@click.argument("name")
def delete(name: str) -> None:
    """Drop a pattern, with its examples and corrections."""
    with opened() as photos:
        photos.patterns.delete(name)


@patterns.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
def export(names: tuple[str, ...]) -> None:
    """Print patterns and their rules as TOML."""
    with opened() as photos:
        click.echo(photos.patterns.export(*names).encode(), nl=False)


@patterns.command("import")
@click.argument("file")
@click.option("--replace", is_flag=True, help="Drop all other patterns.")
@click.option("--overwrite", is_flag=True, help="Replace your own patterns of the same names.")
def import_patterns(file: str, replace: bool, overwrite: bool) -> None:
    """Add the patterns and rules of a TOML file."""
    from ..recognition.pattern_file import MOST_BYTES

    with opened() as photos:
        names = photos.patterns.import_(read_file(file, MOST_BYTES), replace, overwrite)
    click.echo(printable(f"Imported {len(names)} patterns: {', '.join(names)}."))
    if names.replaced:
        click.echo(printable(f"Replaced the existing {', '.join(names.replaced)}."))


@patterns.command()
@click.option("--load", metavar="FILE", help="Replace the rules with those of an edited copy.")
def rules(load: str | None) -> None:
    """Print the spatial rules as TOML, or replace them."""
    from ..recognition.pattern_file import MOST_BYTES

    with opened() as photos:
        if load is not None:
            photos.patterns.set_rules(read_file(load, MOST_BYTES))
        else:
            click.echo(photos.patterns.rules().encode(), nl=False)


@patterns.command()
@json_option
def suggest(as_json: bool) -> None:
    """List groups of like regions that no pattern is near, for you to name."""
    with opened() as photos:
        groups = photos.patterns.suggestions()
        paths = [photos.photo(group.examples[0].photo).path for group in groups]
    if as_json:
        print_json(groups)
        return
    for group, path in zip(groups, paths, strict=True):
        parts = " ".join(f"{part.photo}:{'+'.join(map(str, part.regions))}" for part in group.examples)
        perhaps = f" Perhaps: {', '.join(group.names)}." * bool(group.names)
        click.echo(f"In {group.photos} photos, such as {printable(path)}.{perhaps}")
        click.echo(f"  cbir patterns learn {shlex.quote(group.names[0]) if group.names else 'NAME'} {parts}")
    if not groups:
        click.echo("No unknown thing turns up in several photos.")


@patterns.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
def tree(names: tuple[str, ...]) -> None:
    """Show which features tell patterns apart, as a classification tree."""
    with opened() as photos:
        click.echo(photos.patterns.tree(*names))


@patterns.command()
@json_option
def history(as_json: bool) -> None:
    """List the changes to the library that can be undone, the latest first."""
    with opened() as photos:
        changes = photos.patterns.history()
    if as_json:
        print_json(changes)
    else:
        rows = [(one.id, f"{one.made.astimezone():%Y-%m-%d %H:%M}", one.what) for one in changes]
        print_table([("id", "made", "change"), *rows])


@patterns.command()
@click.argument("change", type=int, required=False, metavar="[ID]")
def undo(change: int | None) -> None:
    """Take back the last change to the library, or the one with this ID and all after it."""
    with opened() as photos:
        for undone in photos.patterns.undo(change):
            click.echo(printable(f"Undone: {undone.what}"))
