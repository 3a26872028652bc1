"""Commands that say what a collection holds."""

from collections.abc import Callable
from contextlib import suppress
from statistics import fmean
from typing import TYPE_CHECKING, Any

import click

import cbir

from ..errors import NotFound
from .choices import opened
from .terminal import json_option, print_json, print_table, printable

if TYPE_CHECKING:
    from ..description import Object, Region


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
        print_table([(name.replace("_", " "), value) for name, value in facts.items() if value is not None])


@click.command()
@click.option("--retry", is_flag=True, help="Queue them again, for the daemon or the next ingest.")
@json_option
def skipped(retry: bool, as_json: bool) -> None:
    """List the files that could not be read, and why."""
    with cbir.Collection() as photos:
        files = photos.skipped()
        if retry:
            photos.sources.retry_skipped()
    if as_json:
        print_json(files)
    else:
        click.echo(
            "\n".join(printable(f"{file.path}: {file.reason}") for file in files) or "No file was skipped."
        )


def image_options[Command: Callable[..., Any]](command: Command) -> Command:
    photo = click.option(
        "--photo", type=int, metavar="ID", help="A photo of the collection, in place of FILE."
    )
    return click.argument("file", required=False)(photo(command))


def chosen_image(file: str | None, photo: int | None) -> str | int:
    image = file if photo is None else photo
    if image is None:
        raise click.UsageError("Name a FILE, or a --photo of the collection.")
    return image


@click.command()
@image_options
@json_option
def describe(file: str | None, photo: int | None, as_json: bool) -> None:
    """List an image's objects and regions, and their candidates."""
    image = chosen_image(file, photo)
    with cbir.Collection() as photos:
        seen, stored = photos.describe(image), None
        with suppress(NotFound):  # The deleted example of a saved search has regions, and no file.
            stored = photos.photo(image) if isinstance(image, int) else None
    if as_json:
        print_json({"objects": seen.objects, "regions": seen.regions, "photo": stored})
        return
    if stored:
        facts = {
            name: getattr(stored, name) for name in stored.__struct_fields__ if name not in ("id", "path")
        }
        shown = {
            name: ", ".join(value) if isinstance(value, list) else value for name, value in facts.items()
        }
        print_table(
            [(name.replace("_", " "), value) for name, value in shown.items() if value not in (None, "")]
        )
        click.echo()
    columns = "label", "area", "box", "candidates (possibility/necessity)"
    objects = [("+".join(map(str, one.regions)) or "detected", *_cells(one)) for one in seen.objects]
    print_table([("object", *columns), *objects])
    click.echo()
    regions = sorted(seen.regions, key=lambda region: -region.area)
    print_table([("region", *columns), *((region.number, *_cells(region)) for region in regions)])


def _cells(part: Object | Region) -> tuple[str, ...]:
    candidates = ", ".join(f"{c.label} {c.possibility:.2f}/{c.necessity:.2f}" for c in part.candidates[:4])
    return (
        part.label or "unknown",
        f"{part.area:.1%}",
        ",".join(f"{edge:.2f}" for edge in part.box),
        candidates,
    )


@click.command()
@click.argument("dataset")
@json_option
def evaluate(dataset: str, as_json: bool) -> None:
    """Score the collection's patterns and rules on a labelled set."""
    with opened() as photos:
        report = photos.evaluate(dataset)
    if as_json:
        print_json(report)
        return
    if scores := report.objects:
        table = {name: [one.average_precision, one.found, one.precision] for name, one in scores.items()}
        table["mean"] = list(map(fmean, zip(*table.values(), strict=True)))
        rows = ((name, *(f"{value:.1f}" for value in values)) for name, values in table.items())
        print_table([("class", "average precision", "% of objects found", "% of labels right"), *rows])
        click.echo("\nThe rest is of regions alone, without the detector.\n")
    classes = [(name, f"{iou:.1f}", f"{report.unknown[name]:.1f}") for name, iou in report.iou.items()]
    print_table([("class", "IoU", "% unknown"), *classes, ("mean", f"{report.mean_iou:.1f}", "")])
    click.echo(
        f"\nPixel accuracy on {report.photos:,} photos: {report.pixel_accuracy:.1f}% "
        f"({report.pixel_accuracy_before:.1f}% before spatial refinement)\n"
    )
    before = report.before
    steps = {"before refinement": before, "after": report.after, "a plain threshold": report.threshold}
    kept = [
        (
            step,
            f"{n.correct} ({n.correct / max(before.correct, 1):.1%})",
            f"{n.false} ({n.false / max(before.false, 1):.1%})",
        )
        for step, n in steps.items()
    ]
    print_table([("labels", "correct", "false"), *kept])
