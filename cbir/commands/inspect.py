"""Commands that say what a collection holds."""

import click

import cbir

from .terminal import json_option, print_json, print_table, printable


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Count the photos, and the files that wait or were skipped."""
    import msgspec

    with cbir.Collection() as photos:
        facts = msgspec.structs.asdict(photos.status()) | {"home": str(photos.home)}
    if as_json:
        print_json(facts)
    else:
        print_table([(name.replace("_", " "), value) for name, value in facts.items()])


@click.command()
@json_option
def skipped(as_json: bool) -> None:
    """List the files that could not be read, and why."""
    with cbir.Collection() as photos:
        files = photos.skipped()
    if as_json:
        print_json(files)
    else:
        click.echo(
            "\n".join(printable(f"{file.path}: {file.reason}") for file in files) or "No file was skipped."
        )
