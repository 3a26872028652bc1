"""`cbir search`."""

import json
from typing import Any

import click

import cbir

from ..errors import BadInput
from ..files import read_file
from .terminal import json_option, print_json, print_table


@click.command()
@click.option("--image", metavar="FILE", help="Find photos like this one.")
@click.option("--photo", type=int, metavar="ID", help="Find photos like this one of the collection.")
@click.option("--sketch", metavar="FILE", help="A JSON list of labelled boxes.")
@click.option("--top", type=int, metavar="N", help="How many results (default 20).")
@json_option
def search(as_json: bool, sketch: str | None, **options: Any) -> None:
    """Find photos by example or by sketch."""
    fields = {name: value for name, value in options.items() if value is not None}
    if sketch:
        try:
            drawn = json.loads(read_file(sketch, 2**20))
        except ValueError as error:
            raise BadInput(f"{sketch} is not JSON: {error}.") from error
        fields = (drawn if isinstance(drawn, dict) else {"sketch": drawn}) | fields
    with cbir.Collection() as photos:
        hits = photos.search(**fields)
    if as_json:
        print_json({"results": hits})
    else:
        print_table([("score", "id", "path"), *((f"{hit.score:.3f}", hit.id, hit.path) for hit in hits)])
