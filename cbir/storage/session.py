"""Run the named queries of sql/queries. All other code reaches the database through this."""

import re
import struct
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from typing import IO, Any

import numpy as np
import psycopg
from psycopg import sql
from psycopg.adapt import Dumper
from psycopg.pq import Format

from ..arrays import Array

Row = tuple[Any, ...]


@cache
def queries() -> dict[str, str]:
    """A line `-- name: x` starts a query. `-- include: x` stands for the text of another."""
    named: dict[str, str] = {}
    for file in (files("cbir.sql") / "queries").iterdir():
        parts = re.split(r"^-- name: (\w+)\n", file.read_text("utf-8"), flags=re.MULTILINE)
        named.update(zip(parts[1::2], parts[2::2], strict=True))
    return {name: re.sub(r"-- include: (\w+)", lambda m: named[m[1]], text) for name, text in named.items()}


def _text(query: str, values: dict[str, Any]) -> bytes:
    """The lines from `-- if: x y` to the next such line or to `-- always` count only if x or y has a value.

    The planner would drop them too, but only after it had ruled out joining their tables.
    """
    if "-- if:" not in (text := queries()[query]):
        return text.encode()
    return re.sub(
        r"^-- if: (.+)\n(?:(?!-- if:|-- always).*\n)*",
        lambda part: part[0] if any(values[name] is not None for name in part[1].split()) else "",
        text,
        flags=re.MULTILINE,
    ).encode()


class IdsDumper(Dumper):
    """An array of integers as `bigint[]`. A list of thousands would take longer to send than to look up."""

    format, oid = Format.BINARY, psycopg.postgres.types["int8"].array_oid

    def dump(self, ids: Array) -> bytes:
        cells = np.zeros(len(ids), [("size", ">i4"), ("id", ">i8")])
        cells["size"], cells["id"] = 8, ids
        return struct.pack(">5i", 1, 0, psycopg.postgres.types["int8"].oid, len(ids), 1) + cells.tobytes()


class Session:
    def __init__(self, connection: psycopg.Connection[Row]) -> None:
        self.connection = connection

    def run(self, query: str, /, **values: Any) -> int:
        """Run a query, and return how many rows it touched."""
        return self.connection.execute(_text(query, values), values or None).rowcount

    def rows(self, query: str, /, **values: Any) -> list[Row]:
        return self.connection.execute(_text(query, values), values, binary=True).fetchall()

    def column(self, query: str, /, **values: Any) -> list[Any]:
        return [row[0] for row in self.rows(query, **values)]

    def value(self, query: str, /, **values: Any) -> Any:
        """The first column of the first row, or None."""
        return next(iter(self.column(query, **values)), None)

    def copy(self, query: str, types: Sequence[str], rows: Iterable[Row]) -> None:
        with self.connection.cursor().copy(queries()[query].encode()) as copy:
            copy.set_types(types)
            for row in rows:
                copy.write_row(row)

    def dump(self, table: str, stream: IO[bytes]) -> None:
        with self.connection.cursor().copy(_on_table("dump_table", table)) as copy:
            stream.writelines(map(bytes, copy))

    def load(self, table: str, stream: IO[bytes]) -> None:
        with self.connection.cursor().copy(_on_table("load_table", table)) as copy:
            while chunk := stream.read(2**20):
                copy.write(chunk)


def _on_table(query: str, table: str) -> sql.Composed:
    return sql.SQL(queries()[query]).format(table=sql.Identifier(table))
