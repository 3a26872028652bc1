"""Bring a database up to the schema of sql/migrations."""

import re
from importlib.resources import files

import psycopg

from ..errors import CbirError
from .session import Session

TABLE_STATEMENT = re.compile(
    r"^(?:CREATE (?:UNLOGGED )?TABLE (?P<made>\w+)|DROP TABLE (?P<dropped>\w+(?:, \w+)*)"
    r"|ALTER TABLE (?P<old>\w+) RENAME TO (?P<new>\w+))",
    re.MULTILINE,
)


def migrations() -> dict[int, str]:
    """Each script by its number, in order. The first is the baseline: the whole schema of cbir 0.4.0."""
    found = (files("cbir.sql") / "migrations").iterdir()
    return dict(sorted((int(file.name.partition("_")[0]), file.read_text("utf-8")) for file in found))


def own_tables(last: int | None = None) -> list[str]:
    """The tables that the migrations leave, or those up to `last`. A test holds this against the catalogue."""
    tables: set[str] = set()
    scripts = (script for number, script in migrations().items() if last is None or number <= last)
    for statement in TABLE_STATEMENT.finditer("\n".join(scripts)):
        tables -= set((statement["dropped"] or statement["old"] or "").split(", "))
        if name := statement["made"] or statement["new"]:
            tables.add(name)
    return sorted(tables)


def migrate(session: Session) -> None:
    """Apply what is missing, in one transaction. A schema that this code doesn't know is left untouched."""
    known = migrations()
    if session.value("has_schema") and session.value("last_migration") == max(known):
        return
    with session.connection.transaction():
        session.run("lock_schema")
        try:
            session.run("create_schema")
        except (
            psycopg.errors.InsufficientPrivilege,
            psycopg.errors.InvalidSchemaName,
            psycopg.NotSupportedError,
            psycopg.errors.UndefinedFile,
        ) as error:
            raise CbirError(
                f"Can't set up the database: {error}\nIt needs pgvector 0.8 or later (an administrator can "
                "run CREATE EXTENSION vector), and the right to create a schema."
            ) from error
        session.run("prepare_session", tables=own_tables())  # pgvector may be new.
        applied = session.value("last_migration")
        if applied > max(known):
            raise CbirError(
                f"This collection is from a newer cbir (schema {applied}, and this one knows {max(known)}). "
                "Nothing was changed. Upgrade cbir to open it."
            )
        if 0 < applied < min(known):
            raise CbirError(
                f"This collection is from before cbir 0.4.0 (schema {applied}, and this one starts at "
                f"{min(known)}). Nothing was changed. Open it with cbir 0.4.0 first, which upgrades it."
            )
        for number, script in known.items():
            if number > applied:
                try:
                    session.connection.execute(script.encode())
                except (
                    psycopg.errors.DuplicateTable,
                    psycopg.errors.DuplicateFunction,
                    psycopg.errors.DependentObjectsStillExist,
                ) as error:
                    raise CbirError(
                        "Can't set up or upgrade cbir's tables, because something that cbir didn't make is in "
                        f"the way: {error.diag.message_detail or error.diag.message_primary}. "
                        "Nothing was changed. Rename or drop it, and try again."
                    ) from error
                session.run("record_migration", number=number)
