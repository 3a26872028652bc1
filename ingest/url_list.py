"""Read a list of URLs: plain text with one to a line, or CSV with a column of them."""

import csv
import re
from pathlib import Path

from cbir.errors import BadInput

URL = re.compile(r"https?://", re.IGNORECASE)
URL_COLUMNS = ["image_url", "img_url", "photo_image_url", "url"]  # In order of preference.


def read_urls(path: Path) -> list[str]:
    """Each URL once, in order. Titles, comments and empty lines are passed over."""
    try:
        with path.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            lines = file.readlines()
    except OSError as error:
        raise BadInput(f"Can't read {path}: {error.strerror}.") from error
    try:
        urls = (
            _from_table(lines)
            if path.suffix.lower() in (".csv", ".tsv")
            else [line.strip() for line in lines]
        )
    except csv.Error as error:
        raise BadInput(f"{path} is not CSV: {error}.") from error
    if not (urls := [url for url in dict.fromkeys(urls) if URL.match(url)]):
        raise BadInput(
            f"{path} has no http or https URL. It should be UTF-8 text, or a .csv with a column of URLs."
        )
    if odd := next((url for url in urls if not url.isprintable()), None):
        raise BadInput(f"{path} has a URL with a control character, or isn't UTF-8: {odd!a}")
    return urls


def _from_table(lines: list[str]) -> list[str]:
    head = "".join(lines[:20])
    rows = [
        [cell.strip() for cell in row]
        for row in csv.reader(lines, delimiter=max("\t;,", key=lambda d: _width(head, d)))
    ]
    for number, row in enumerate(rows[:20]):
        names = [cell.lower().replace(" ", "_") for cell in row]
        if column := next((name for name in URL_COLUMNS if name in names), None):
            return [cell for row in rows[number + 1 :] for cell in row[names.index(column) :][:1]]
    return [next(filter(URL.match, row), "") for row in rows]


def _width(head: str, delimiter: str) -> int:
    """The columns that every row with a URL, and the row before, has. A URL's own commas don't pass for delimiters."""
    rows = [row for row in csv.reader(head.splitlines(), delimiter=delimiter) if any(row)]
    first = next((number for number, row in enumerate(rows) if URL.search("".join(row))), 0)
    return min(map(len, rows[max(first - 1, 0) :]), default=0)
