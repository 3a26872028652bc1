"""`cbir words`: search by text, and sketch with any word."""

import click

from .choices import chosen_executor, cluster_option, opened, workers_option
from .terminal import printable


@click.group()
def words() -> None:
    """Search by text, and sketch with any word."""


@words.command()
@workers_option
@cluster_option
def enable(workers: int | None, cluster: str | None) -> None:
    """Get two more models (2.1 GB, once), and return when they have read every photo."""
    with chosen_executor(workers, cluster) as executor, opened() as photos:
        photos.sources.pause(False)
        photos.words.enable(executor=executor)
    click.echo('Words are on. Try: cbir search --text "a red bus"')


@words.command()
def disable() -> None:
    """Turn words off. Kept words stay, as does what was read."""
    with opened() as photos:
        photos.words.disable()


@words.command()
@click.argument("names", nargs=-1, required=True, metavar="WORD...")
@click.option(
    "--parent", metavar="NAME", help="What they are kinds of. Default: that of the names nearest in meaning."
)
@click.option("--replace", is_flag=True, help="Drop all other patterns.")
def keep(names: tuple[str, ...], parent: str | None, replace: bool) -> None:
    """Add words to the library as patterns."""
    with opened() as photos:
        kept = photos.patterns.keep(*names, parent=parent, replace=replace)
        counts = {label.name: label.photos for label in photos.labels()}
    for name in kept:
        click.echo(printable(f"{name} is now in {counts.get(name, 0):,} photos."))
