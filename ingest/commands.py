"""`cbir ingest`."""

import os
import signal
import sys
import threading
from contextlib import suppress

import click

from cbir.commands.care import exclude_option
from cbir.commands.choices import choice_options, chosen_executor, cluster_option, opened, workers_option
from cbir.errors import CbirError
from cbir.files import expanded_path
from cbir.places import open_home


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option(
    "--urls", type=click.Path(readable=False), metavar="FILE", help="Download the URLs of a text or CSV file."
)
@click.option("--watch", is_flag=True, help="Keep running, and take in changes to all sources as they come.")
@click.option("--until-input-ends", is_flag=True, hidden=True)
@exclude_option
@workers_option
@cluster_option
@choice_options
def ingest(
    paths: tuple[str, ...],
    urls: str | None,
    watch: bool,
    until_input_ends: bool,
    exclude: tuple[str, ...],
    workers: int | None,
    cluster: str | None,
    **choices: str | None,
) -> None:
    """Add folders, files and archives, and return when all is searchable.

    With no PATH, bring all known sources up to date.
    """
    from .url_list import read_urls

    if exclude and not paths:
        raise click.UsageError("Name the PATH that --exclude is for.")
    if until_input_ends:
        threading.Thread(target=_follow_parent, daemon=True).start()
    listed = {} if urls is None else read_urls(expanded_path(urls))
    # Workers take a second to start, and so does a new database. A rescan that finds nothing needs none.
    eager = watch or not any(open_home().iterdir())
    with chosen_executor(workers, cluster, eager) as executor, opened(choices) as photos:
        from . import daemon

        sources = photos.sources.add(paths, exclude or None)
        if listed:
            from .download import download

            try:
                sources += photos.sources.add([download(photos, listed)])
            except OSError as error:
                raise CbirError(
                    f"Can't save a download: {error.strerror}. Run this again to go on."
                ) from error
        if watch:
            with suppress(KeyboardInterrupt):  # That is how watching ends.
                daemon.watch(photos, photos.sources.all, executor)
            return
        photos.sources.pause(False)
        daemon.update(photos, sources or photos.sources.all(), executor)
        status = photos.status()
    click.echo(
        f"Photos in the collection: {status.photos:,}"
        + f", of which {status.offline:,} offline" * bool(status.offline)
    )
    click.echo(f"Skipped: {status.skipped:,}" + " (`cbir skipped` says why)" * bool(status.skipped))
    videos = f", of which {status.videos:,} video{'s' * (status.videos > 1)}, which cbir doesn't search"
    click.echo(f"Files that aren't images: {status.other_files:,}" + videos * bool(status.videos))


def _follow_parent() -> None:
    """`cbir serve` holds the other end of our input, so it ends when that does, even by kill -9."""
    while os.read(sys.stdin.fileno(), 1):
        pass
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
