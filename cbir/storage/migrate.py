"""Bring a database up to the schema of sql/migrations."""

from importlib.resources import files

import psycopg

from ..errors import CbirError
from .session import Session


def migrations() -> dict[int, str]:
    found = (files("cbir.sql") / "migrations").iterdir()
    return dict(sorted((int(file.name.partition("_")[0]), file.read_text("utf-8")) for file in found))


def migrate(session: Session, last: int | None = None) -> None:
    """Apply what is missing, in one transaction. A schema newer than this code is left untouched."""
    known = migrations()
    if session.value("has_schema") and session.value("last_migration") == max(known):
        return
    with session.connection.transaction():
        session.run("lock_schema")
        try:
            session.run("create_schema")
        except (
            psycopg.errors.InsufficientPrivilege,
            psycopg.NotSupportedError,
            psycopg.errors.UndefinedFile,
        ) as error:
            raise CbirError(
                f"Can't set up the database: {error}\nIt needs pgvector 0.8 or later (an administrator can "
                "run CREATE EXTENSION vector), and the right to create a schema."
            ) from error
        applied = session.value("last_migration")
        if applied > max(known):
            raise CbirError(
                f"This collection is from a newer cbir (schema {applied}, and this one knows {max(known)}). "
                "Nothing was changed. Upgrade cbir to open it."
            )
        for number, script in known.items():
            if applied < number <= (last or number):
                session.connection.execute(script.encode())
                session.run("record_migration", number=number)
