"""`cbir duplicates`."""

from typing import TYPE_CHECKING

import click

import cbir

from .terminal import json_option, print_json, print_paths, print_table, sizes

if TYPE_CHECKING:
    from ..photo import Duplicate


@click.command()
@click.option(
    "--threshold", type=float, metavar="X", help="How alike photos must be, from 0.8 to 1. Default: 0.93."
)
@click.option("--spare", is_flag=True, help="Print only the paths of files whose picture is kept elsewhere.")
@click.option("--print0", is_flag=True, help="The same, each ended by NUL, for xargs -0.")
@json_option
def duplicates(threshold: float | None, spare: bool, print0: bool, as_json: bool) -> None:
    """List identical files, copies and similar shots, with the best copy of each picture first."""
    with cbir.Collection() as photos:
        if spare or print0:
            paths = photos.spare_copies(threshold)
            print_json(paths) if as_json else print_paths(paths, print0)
            return
        groups = photos.duplicates(threshold)
    if as_json:
        print_json({"groups": groups})
    else:
        for number, group in enumerate(groups):
            click.echo("\n" * bool(number), nl=False)
            print_table([row for photo in group for row in _duplicate_rows(photo)])
        if not groups:
            click.echo("The collection has no near-duplicates.")


def _duplicate_rows(photo: Duplicate) -> list[tuple[str, ...]]:
    """A row for each file. Those after the first are identical to it."""
    relation = {"best": "best", "copy": "  copy", "similar": "similar shot"}[photo.relation]
    return [
        (
            "keep" * (file.path == photo.keep),
            "  identical" if number else relation,
            *sizes(photo),
            file.path + f"  ({file.kind})" * (file.kind != "file"),
        )
        for number, file in enumerate(photo.files)
    ]
