"""`cbir search`, and the commands beside it."""

import json
from typing import TYPE_CHECKING, Any

import click

import cbir

from ..errors import BadInput
from ..files import naming, read_file, read_image, whole_path
from ..places import open_home
from ..query import GOOD
from .filters import FILTERS, filter_options
from .inspect import chosen_image, image_options
from .terminal import json_option, print_json, print_paths, print_table, printable, sizes

if TYPE_CHECKING:
    from ..query.answer import Hit, Page

MOST_FILE = 2**20


def _numbers(ctx: click.Context, param: click.Parameter, text: str | None) -> list[str] | None:
    return text.strip("[]() ").replace(",", " ").split() if text else None


@click.command()
@click.argument("relations", nargs=-1, metavar="[PHRASE]")
@click.option("--text", metavar="WORDS", help="Find photos that fit this text. It needs `cbir words enable`.")
@click.option("--avoid", metavar="WORDS", multiple=True, help="And that don't show this.")
@click.option("--image", metavar="FILE", multiple=True, help="Find photos like this one.")
@click.option("--photo", type=int, metavar="ID", multiple=True, help="Or like this one of the collection.")
@click.option("--unlike", metavar="FILE", multiple=True, help="A negative example.")
@click.option(
    "--box", metavar="X0,Y0,X1,Y1", callback=_numbers, help="Only this object of the first example."
)
@click.option("--regions", metavar="N,N", callback=_numbers, help="Or these regions of it.")
@click.option("--here", is_flag=True, help="That object in the same place, not anywhere.")
@click.option("--balance", metavar="CONTENT,COLOUR,LAYOUT", callback=_numbers, help="Default: 1,0.25,0.")
@click.option(
    "--copies", is_flag=True, default=None, help="Only photos that the example is a copy or a part of."
)
@click.option("--right", type=int, metavar="ID", multiple=True, help="A result that was right.")
@click.option("--wrong", type=int, metavar="ID", multiple=True, help="A result that was wrong.")
@click.option("--sketch", metavar="FILE", help="A JSON list of objects, or a whole query.")
@click.option("--exactness", type=float, help="From 0, relations only, to 1, exact places. Default: 0.5.")
@click.option("--certainty", type=float, help="From 0, possibly there, to 1, certainly. Default: 0.5.")
@click.option("--mirror", is_flag=True, default=None, help="Allow the mirrored layout too.")
@filter_options
@click.option("--sort", help="score, newest or oldest.")
@click.option("--best", type=int, metavar="N", help="How many of the best to sort by date. Default: --top.")
@click.option("--min-score", type=float, help="Leave out photos that score less.")
@click.option("--top", type=int, metavar="N", help="How many results. Default: 20.")
@click.option("--all", is_flag=True, default=None, help="Every match, with no limit.")
@click.option("--offset", type=int, metavar="N", help="Skip this many first.")
@click.option("--copy-to", metavar="FOLDER", help="Copy the good matches there too. No file is overwritten.")
@click.option("--paths", is_flag=True, help="Print bare paths, one to a line.")
@click.option("--print0", is_flag=True, help="Print bare paths, each ended by NUL, for xargs -0.")
@json_option
def search(as_json: bool, paths: bool, print0: bool, copy_to: str | None, **options: Any) -> None:
    """Find photos by example, by text, by sketch, or by a PHRASE such as "two dogs on the left, no people"."""
    fields = _fields(options)
    if not fields:
        raise click.UsageError(
            "Say what to look for: a PHRASE, an --image, a --text, a --sketch, or a filter."
        )
    page = _page(fields)
    if page.coverage is not None and page.coverage < 1:
        click.echo(
            f"Words cover {page.coverage:.1%} of the photos so far. `cbir words enable` does the rest.",
            err=True,
        )
    if not as_json:
        _print_reading(page, is_typed="relations" in fields and not (paths or print0))
    if as_json:
        print_json(page)
    elif paths or print0:
        print_paths((hit.path for hit in page.results), print0)
    elif page.results:
        _print_hits(page.results)
    else:
        click.echo("No photo was found. `cbir status` says how many the collection has.", err=True)
    if page.more and page.results and page.results[-1].score >= GOOD and not as_json:
        click.echo(f"These are only {len(page.results):,} of the matches. --all lists every one.", err=True)
    if copy_to is not None:
        _copy(page, copy_to, fields.get("min_score"))


def _copy(page: Page, folder: str, lowest: float | None) -> None:
    from ..exporting.copying import copy_photos

    hits = [hit for hit in page.results if hit.score >= (GOOD if lowest is None else lowest)]
    with cbir.Collection() as photos:
        copied = copy_photos(hits, photos.original, whole_path(folder))
    counts = {
        "were there already": copied.already_there,
        "weak matches were left out": len(page.results) - len(hits),
    }
    others = "".join(f"; {count:,} {what}" for what, count in counts.items() if count)
    click.echo(printable(f"Copied {copied.new:,} to {folder}{others}."), err=True)
    if copied.missing:
        raise BadInput(
            f"Files that are not where they were: {len(copied.missing):,}. The first is {copied.missing[0]}."
        )


def _print_reading(page: Page, is_typed: bool) -> None:
    lines = [f"Understood: {page.understood.in_words()}"] * is_typed
    lines += [f"Ignored: {', '.join(page.ignored)}"] * bool(page.ignored)
    if page.results and all(hit.score < GOOD for hit in page.results):
        lines.append("None of these is a good match.")
    for line in lines:
        click.echo(printable(line), err=True)


def _print_hits(hits: list[Hit]) -> None:
    good, weak = (
        [
            (f"{hit.score:.3f}", hit.id, hit.path, _in_brief(hit))
            for hit in hits
            if (hit.score >= GOOD) == is_good
        ]
        for is_good in (True, False)
    )
    print_table(
        [("score", "id", "path", "why"), *good, *[("weak:", "", "", "")] * bool(good and weak), *weak]
    )


def _page(fields: dict[str, Any]) -> Page:
    """From the running server if there is one. That saves loading the models and the index."""
    import msgspec

    from ..delegation import ask_server
    from ..query.answer import Page
    from ..query.parsing import parse_query, with_whole_paths

    with naming(None if "examples" in fields else fields.get("image")):
        query = with_whole_paths(parse_query(fields, read_image))
        # On an error the search is made here after all, where the message can name the file.
        if answer := ask_server(open_home(), query):
            return msgspec.convert(json.loads(answer), Page)
        with cbir.Collection() as photos:
            return photos.run(query)


def _fields(options: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value is not None and value != ()}
    fields = _from_file(given.pop("sketch")) if "sketch" in given else {}
    examples = [{kind: one} for kind in ("image", "photo") for one in given.pop(kind, ())]
    if examples:
        fields |= examples.pop(0)
    if examples := examples + [{"image": one, "negative": True} for one in given.pop("unlike", ())]:
        fields["examples"] = examples
    if given.pop("here"):
        fields["where"] = "here"
    if balance := given.pop("balance", None):
        if len(balance) != 3:
            raise BadInput("--balance takes three numbers, for content, colour and layout, such as 1,0.25,0.")
        fields["balance"] = dict(zip(("content", "colour", "layout"), balance, strict=True))
    if words := given.pop("relations", None):
        fields["relations"] = " ".join(words)
    if filters := {name: given.pop(name) for name in FILTERS if name in given}:
        fields["filters"] = (fields["filters"] if isinstance(fields.get("filters"), dict) else {}) | filters
    return fields | given


def _from_file(path: str) -> dict[str, Any]:
    data = read_file("/dev/stdin" if path == "-" else path, MOST_FILE)
    try:
        drawn = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not JSON: {error}.") from error
    if not drawn:
        raise BadInput(f'{path} has no object in it. Write, say: [{{"label": "sky", "box": [0, 0, 1, 0.4]}}]')
    return drawn if isinstance(drawn, dict) else {"sketch": drawn}


def _in_brief(hit: Hit) -> str:
    why = hit.why
    found = [f"{m.name} {m.possibility:.2f}" if m.regions else f"no {m.name}" for m in why.matches]
    alike = [f"{name} {value:.2f}" for name, value in why.similarity.items() if name != "layout"]
    return ", ".join(
        [
            *["the same picture", *sizes(hit)] * why.copy,
            *found,
            *alike,
            *[f"text {why.text or 0:.2f}"] * (why.text is not None),
            *[f"named {word}" for word in why.fulltext],
            *["mirrored"] * why.mirrored,
            *["offline"] * hit.offline,
        ]
    )


@click.command()
@image_options
def sketch(file: str | None, photo: int | None) -> None:
    """Print an image as a sketch, to edit and pass to `cbir search --sketch`."""
    image = chosen_image(file, photo)
    with cbir.Collection() as photos:
        objects = photos.sketch_of(image)
    click.echo("[\n" + ",\n".join(f"  {json.dumps(one)}" for one in objects) + "\n]")
