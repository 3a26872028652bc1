"""Commands that look after a collection: its sources, its backups and its health."""

import click

import cbir

from ..files import whole_path
from .terminal import json_option, print_json, print_table

exclude_option = click.option(
    "--exclude",
    multiple=True,
    metavar="PATTERN",
    help="Leave out names or paths like this. It replaces earlier patterns.",
)


@click.group()
def sources() -> None:
    """Add, list and remove the folders and archives that photos come from."""


@sources.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@exclude_option
def add(paths: tuple[str, ...], exclude: tuple[str, ...]) -> None:
    """Record sources, for a running daemon or the next `cbir ingest`."""
    with cbir.Collection() as photos:
        photos.sources.add(paths, exclude or None)


@sources.command("list")
@json_option
def list_sources(as_json: bool) -> None:
    """List the sources and their state."""
    with cbir.Collection() as photos:
        states = photos.sources.states()
    if as_json:
        print_json(states)
    else:
        rows = [(s.photos, s.pending, s.skipped, s.offline, s.path, " ".join(s.excludes)) for s in states]
        print_table([("photos", "pending", "skipped", "offline", "path", "excludes"), *rows])


@sources.command()
@click.argument("path")
def remove(path: str) -> None:
    """Take a source's photos out of the collection. The files stay."""
    with cbir.Collection() as photos:
        if outer := photos.sources.remove(path):
            click.echo(
                f"Its photos stay, as part of the source {outer.path}. --exclude leaves them out of that."
            )


@click.command()
def pause() -> None:
    """Pause ingestion. Search goes on."""
    with cbir.Collection() as photos:
        photos.sources.pause()


@click.command()
def resume() -> None:
    """Resume ingestion."""
    with cbir.Collection() as photos:
        photos.sources.pause(False)


@click.command()
@click.argument("file", type=click.Path(readable=False))
def backup(file: str) -> None:
    """Write the whole collection, without the original photos, to FILE."""
    with cbir.Collection() as photos:
        photos.backup(file)
    click.echo(f"Wrote {whole_path(file).stat().st_size / 1e6:,.1f} MB.")


@click.command()
@click.argument("file")
@click.option("--replace", is_flag=True, help="Drop what the collection holds now.")
def restore(file: str, replace: bool) -> None:
    """Restore a backup into an empty collection."""
    with cbir.Collection() as photos:
        photos.restore(file, replace)
        click.echo(f"The collection has {photos.status().photos:,} photos.")


@click.command()
@click.option(
    "--repair", is_flag=True, help="Rebuild the indexes, and queue damaged photos for the next ingest."
)
@json_option
def doctor(repair: bool, as_json: bool) -> None:
    """Check the set-up and the collection."""
    from .. import doctor

    with cbir.Collection() as photos:
        if repair:
            doctor.repair(photos)
        findings = list(doctor.examine(photos))
    if as_json:
        print_json(findings)
    else:
        print_table(
            [("ok" if finding.ok else "FAULT", finding.check, finding.detail) for finding in findings]
        )
    if not all(finding.ok for finding in findings):
        raise SystemExit(1)
