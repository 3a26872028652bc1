"""What the commands print."""

import json
import math
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from ..progress import Progress

if TYPE_CHECKING:
    from ..photo import Photo

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def print_json(value: Any) -> None:
    import msgspec

    click.echo(json.dumps(msgspec.to_builtins(value)))


def printable(text: object) -> str:
    """Text that can't move the cursor or break a line, whatever a file is called."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in str(text))


def print_table(rows: Sequence[Sequence[object]]) -> None:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        click.echo("  ".join(map(str.ljust, row, widths, strict=False)).rstrip())


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each step."""
    from tqdm import tqdm

    bars: dict[str, tqdm[Any]] = {}

    def show(step: str, done: int, total: int) -> None:
        if step not in bars:
            every = 0.2 if sys.stderr.isatty() else 5
            bars[step] = tqdm(desc=step, unit=" photos", initial=done, total=total, mininterval=every)
        bars[step].total = total
        bars[step].update(done - bars[step].n)
        if done >= total:
            bars.pop(step).close()

    try:
        yield show
    finally:
        for bar in bars.values():
            bar.close()


def print_paths(paths: Iterable[str], print0: bool) -> None:
    click.echo(b"".join(os.fsencode(path) + (b"\0" if print0 else b"\n") for path in paths), nl=False)


def sizes(photo: Photo) -> tuple[str, str]:
    size = f"{math.ceil(photo.size / 1e3)} kB" if photo.size < 1e6 else f"{photo.size / 1e6:.1f} MB"
    return f"{photo.width}x{photo.height}", size
