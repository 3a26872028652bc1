"""`cbir ingest`."""

import os
import signal
import sys
import threading
from contextlib import nullcontext, suppress

import click

from cbir.commands.choices import choice_options, opened


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--watch", is_flag=True, help="Keep running, and take in changes as they come.")
@click.option("--until-input-ends", is_flag=True, hidden=True)
@choice_options
def ingest(paths: tuple[str, ...], watch: bool, until_input_ends: bool, **choices: str | None) -> None:
    """Add folders of photos, and return when all are searchable.

    With no PATH, bring all known folders up to date.
    """
    from cbir.analysis.workers import Workers
    from cbir.storage.sources import add_sources, load_sources

    from . import daemon

    if until_input_ends:
        threading.Thread(target=_follow_parent, daemon=True).start()
    with opened(choices) as photos, Workers() as workers:
        with photos.database.transaction() as session:
            sources = add_sources(session, paths) if paths else load_sources(session)
        with suppress(KeyboardInterrupt) if watch else nullcontext():  # That is how watching ends.
            (daemon.watch if watch else daemon.update)(photos, sources, workers, photos.progress)
        status = photos.status()
    advice = " (`cbir skipped` says why)" if status.skipped else ""
    click.echo(f"The collection has {status.photos:,} photos. Files skipped: {status.skipped:,}{advice}.")


def _follow_parent() -> None:
    """`cbir serve` holds the other end of our input, so it ends when that does, even by kill -9."""
    while os.read(sys.stdin.fileno(), 1):
        pass
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
