"""`cbir patterns`: see and change what can be recognised."""

import click

import cbir

from .terminal import json_option, print_json, print_table, printable, progress_bars


@click.group()
def patterns() -> None:
    """See and change what cbir recognises."""


@patterns.command("list")
@json_option
def list_patterns(as_json: bool) -> None:
    """List the patterns, and how many photos hold each."""
    with cbir.Collection() as photos:
        counts = photos.label_counts()
    if as_json:
        print_json([{"name": name, "photos": count} for name, count in counts.items()])
    else:
        print_table([("pattern", "photos"), *counts.items()])


@patterns.command()
@click.argument("dataset", type=click.Path(exists=True, file_okay=False))
@click.option("--replace", is_flag=True, help="Drop all other patterns.")
def teach(dataset: str, replace: bool) -> None:
    """Learn patterns and rules from a labelled set.

    DATASET is a folder with images/ID.jpg, masks/ID.png and classes.txt.
    """
    from ..teaching import teach_set

    with cbir.Collection() as photos, progress_bars() as progress:
        names = teach_set(photos.database, photos.states, dataset, replace, progress)
    click.echo(printable(f"Learnt {len(names)} patterns: {', '.join(names)}."))
