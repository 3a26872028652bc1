"""The options that choose among the variants. A collection remembers them."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any

import click

import cbir

from ..places import open_home, outside_database
from .terminal import json_option, print_json, print_table, progress_bars

if TYPE_CHECKING:
    from ..collection import Collection
    from ..executors.cluster import Cluster
    from ..executors.workers import Workers


CHOICES = {
    "encoder": (["dinov2", "none"], "What describes a region's appearance. `none` needs no model."),
    "segmenter": (["merged", "waterfall", "layers"], "How a photo is cut into regions."),
    "detail": (["normal", "fine"], "`fine` finds small objects, and is several times slower."),
    "directions": (["grid", "sampled"], "The points on which above and left are measured."),
    "recogniser": (["patterns", "svm"], "How patterns are fitted."),
    "features": (["all", "named", "appearance"], "What taught patterns may weigh."),
    "refinement": (["learnt", "skyline", "remove-only", "none"], "Which spatial rules refine the labels."),
}


workers_option = click.option(
    "--workers", type=click.IntRange(1, 256), help="Processes that analyse. Default: one for each core."
)

cluster_option = click.option(
    "--cluster", metavar="ADDRESS", help="Analyse on the Dask cluster with this scheduler."
)


def chosen_executor(workers: int | None, cluster: str | None, eager: bool = False) -> Workers | Cluster:
    if cluster is None:
        from ..executors.workers import Workers

        return Workers(workers, eager)
    if workers:
        raise click.UsageError("A cluster has workers of its own, so --workers can't go with --cluster.")
    from ..executors.cluster import Cluster

    return Cluster(cluster)


def choice_options[Command: Callable[..., Any]](command: Command) -> Command:
    for name, (values, text) in reversed(CHOICES.items()):
        command = click.option(f"--{name}", type=click.Choice(values, case_sensitive=False), help=text)(
            command
        )
    return command


@contextmanager
def opened(choices: Mapping[str, str | None] | None = None) -> Iterator[Collection]:
    """The collection, showing progress in the terminal, and with any choices that were given."""
    with _starting_database(), progress_bars() as progress, cbir.Collection(progress=progress) as photos:
        if given := {name: value for name, value in (choices or {}).items() if value}:
            photos.patterns.configure(**given)
        yield photos


@contextmanager
def _starting_database() -> Iterator[None]:
    """Start the embedded server while the rest of cbir is imported. Making a new one takes a second."""
    from ..storage.embedded import EmbeddedServer

    if outside_database():
        yield
        return
    server = EmbeddedServer(open_home())
    try:
        with ThreadPoolExecutor(1) as thread:
            thread.submit(import_module, "cbir.collection")
            server.conninfo()
        yield
    finally:
        server.leave()


@click.command()
@choice_options
@json_option
def configure(as_json: bool, **choices: str | None) -> None:
    """Show or change the collection's variants. What you taught is kept."""
    with opened(choices) as photos:
        current, pending = photos.state.choices, photos.status().pending
    if as_json:
        print_json(current)
    else:
        print_table(list(current.items()))
    if pending:
        click.echo(
            f"{pending:,} files wait to be analysed. `cbir ingest` or `cbir serve` does that.", err=True
        )
