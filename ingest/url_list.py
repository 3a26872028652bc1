"""Read a list of URLs: plain text with one to a line, or CSV with a column of them."""

import csv
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from cbir.errors import BadInput
from cbir.metadata.record import text

from .credentials import split_credentials

URL = re.compile(r"https?://", re.IGNORECASE)
URL_COLUMNS = ["image_url", "img_url", "photo_image_url", "url"]  # In order of preference.
DELIMITERS = "\t;,|"  # A tie goes to the first. No URL holds a tab, so that suits a single column.
HEAD_LINES = 20  # The header is among these, and they decide the delimiter.


def read_urls(path: Path) -> dict[str, str | None]:
    """Each URL in order, with its caption. Lines that have none are reported, but for headers and comments."""
    try:
        with path.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            lines = file.readlines()
    except OSError as error:
        raise BadInput(f"Can't read {path}: {error.strerror}.") from error
    is_table = path.suffix.lower() in (".csv", ".tsv")
    rows = list(
        _from_table(lines) if is_table else ((at, line.strip(), None) for at, line in enumerate(lines))
    )
    if not (urls := {url: caption for _, url, caption in rows if URL.match(url)}):
        raise BadInput(
            f"{path} has no http or https URL. It should be UTF-8 text, or a .csv with a column of URLs."
        )
    if odd := next((url for url in urls if not url.isprintable()), None):
        raise BadInput(
            f"{path} has a URL with a control character, or isn't UTF-8: {split_credentials(odd)[0]!a}"
        )
    if unused := [at for at, entry, _ in rows if not URL.match(entry) and _has_content(lines[at])]:
        print(
            f"Lines of {path} with no http or https URL: {len(unused):,}. The first is line {unused[0] + 1}.",
            file=sys.stderr,
        )
    return urls


def _has_content(line: str) -> bool:
    return bool(line.strip().strip(f'{DELIMITERS}" ')) and not line.lstrip().startswith("#")


def _from_table(lines: list[str]) -> Iterator[tuple[int, str, str | None]]:
    """For each row below the header: the index of its first line, the cell that should be its URL, and its words."""
    at, delimiter, column = _layout(lines[:HEAD_LINES])
    while at < len(lines):
        row, length = _row(lines, at, delimiter, column)
        worded = (cell for cell in row if any(map(str.isalpha, cell)) and not URL.search(cell))
        yield at, _url_cell(row, column), text(["; ".join(worded)])
        at += length


def _layout(head: list[str]) -> tuple[int, str, int | None]:
    """The index of the first row's line, the delimiter, and the column of URLs if a header names one."""
    for at, line in enumerate(head):
        for delimiter in sorted(DELIMITERS, key=lambda one: -len(_cells(line, one))):
            names = [cell.lower().replace(" ", "_") for cell in _cells(line, delimiter)]
            if column := next((name for name in URL_COLUMNS if name in names), None):
                return at + 1, delimiter, names.index(column)
    return 0, max(DELIMITERS, key=lambda one: _fit(head, one)), None


def _fit(head: list[str], delimiter: str) -> tuple[int, int]:
    """How many rows have a URL, and the columns that all those and the row before have.

    So a URL's own commas don't pass for delimiters.
    """
    rows = [_cells(line, delimiter) for line in head if _has_content(line)]
    found = [at for at, row in enumerate(rows) if _url_cell(row, None)]
    return len(found), min(len(rows[at]) for at in [max(found[0] - 1, 0), *found]) if found else 0


def _row(lines: list[str], at: int, delimiter: str, column: int | None) -> tuple[list[str], int]:
    """The row that starts on this line, and how many lines it takes.

    A quoted cell may span lines. But a quote that isn't closed, or would swallow other rows, is only a character.
    """
    following = (lines[index] for index in range(at, len(lines)))
    reader = csv.reader(following, delimiter=delimiter, skipinitialspace=True, strict=True)
    with suppress(csv.Error):
        row = [cell.strip() for cell in next(reader)]
        inside = (_cells(line, delimiter) for line in lines[at + 1 : at + reader.line_num])
        if not any(
            len(cells) >= min(len(row), 2) and URL.match(_url_cell(cells, column)) for cells in inside
        ):
            return row, reader.line_num
    return _cells(lines[at], delimiter), 1


def _cells(line: str, delimiter: str) -> list[str]:
    """Of one line by itself."""
    cells = line.split(delimiter)
    if line.count('"') % 2 == 0:
        with suppress(csv.Error):  # A cell is over the csv module's limit.
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip().strip('"') for cell in cells]


def _url_cell(row: list[str], column: int | None) -> str:
    return next(filter(URL.match, row), "") if column is None else "".join(row[column : column + 1])
