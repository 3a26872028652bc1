"""Commands that let the data out."""

import json
import shlex
from decimal import Decimal
from typing import Any

import click

import cbir

from ..places import outside_database
from .choices import opened
from .filters import filter_options
from .terminal import json_option, print_table


@click.command()
@click.argument("file")
@click.option(
    "--format", "form", metavar="coco|parquet", help="Default: by the name's ending, .json or .parquet."
)
@filter_options
def export(file: str, form: str | None, **filters: tuple[str, ...]) -> None:
    """Write the photos and their objects to FILE, as COCO JSON or Parquet."""
    with opened() as photos:
        count = photos.export(file, form, filters)
    click.echo(f"Exported {count:,} photo{'s' * (count != 1)}.")


@click.command()
@click.argument("query", required=False)
@json_option
def sql(query: str | None, as_json: bool) -> None:
    """Run a QUERY that only reads, on the views photos and objects. With none, say how to connect."""
    with cbir.Collection() as photos:
        if query is None:
            return _explain_connecting(photos)
        columns, rows = photos.database.select(query)
    if as_json:
        click.echo(json.dumps([dict(zip(columns, row, strict=True)) for row in rows], default=_plain))
    else:
        print_table([columns, *(["" if cell is None else _plain(cell) for cell in row] for row in rows)])
    return None


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        return float(value)
    return f"\\x{value.hex()}" if isinstance(value, bytes) else str(value)


def _explain_connecting(photos: cbir.Collection) -> None:
    """An outside server's URL isn't printed, since it may hold a password."""
    address = '"$CBIR_DATABASE_URL"' if outside_database() else shlex.quote(photos.database.conninfo())
    click.echo(f"psql {address}\n\nThe views are cbir.photos and cbir.objects.")
    if not outside_database():
        click.echo(
            "The server runs as long as a cbir command does, such as `cbir serve`. Its address changes when it starts."
        )
        click.pause("Press a key here when you are done.")
