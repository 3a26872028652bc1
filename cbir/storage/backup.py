"""A whole collection in one zip file: a manifest, each table in Postgres's binary form, and the downloads."""

import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Annotated

import msgspec
import psycopg

from ..analysis.recipe import Recipe
from ..archives import DAMAGE
from ..errors import BadInput
from ..places import downloads_folder
from ..recognition.starter import starter_library
from .database import Database
from .migrate import migrate, migrations, own_tables
from .session import Session

MANIFEST = "cbir-backup.json"


class Manifest(msgspec.Struct):
    schema: Annotated[int, msgspec.Meta(ge=1)]  # The last migration that the tables had seen.
    downloads: bytes  # Where the downloads were. Without it, cbir 0.4.0 would call the file damaged.


def back_up(database: Database, home: Path, target: Path) -> None:
    """One consistent snapshot, while ingestion and search go on. The file appears whole or not at all."""
    downloads = downloads_folder(home)
    try:
        if target.exists() and not (target.is_file() and (not target.stat().st_size or _is_backup(target))):
            raise BadInput(f"{target} exists, and is not a cbir backup. Choose another name.")
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".cbir-") as scratch:
            draft = Path(scratch) / "backup"
            draft.touch(0o600)
            with (
                zipfile.ZipFile(draft, "w", strict_timestamps=False) as file,
                _snapshot(database) as session,
            ):
                file.writestr(
                    MANIFEST, msgspec.json.encode(Manifest(max(migrations()), os.fsencode(downloads)))
                )
                _dump_tables(session, file)
                for path in downloads.glob("*/*"):
                    if path.is_file() and path.suffix != ".part":
                        file.write(path, f"downloads/{path.relative_to(downloads)}")
            with draft.open("rb") as written:
                os.fsync(written.fileno())
            draft.replace(target)
    except OSError as error:
        raise BadInput(f"Can't write the backup {target}: {error.strerror}.") from error


def restore(database: Database, home: Path, source: Path, replace: bool) -> None:
    """Empty cbir's tables and refill them, in one transaction. Nothing is dropped, so users' views last."""
    starter = msgspec.json.encode(starter_library(Recipe().encoder))
    try:
        with (
            zipfile.ZipFile(source) as file,
            database.own_session() as session,
            session.connection.transaction(),
        ):
            manifest = msgspec.json.decode(file.read(MANIFEST), type=Manifest)
            if manifest.schema > max(migrations()):
                raise BadInput(
                    f"{source} is from a newer cbir. Nothing was changed. Upgrade cbir to restore it."
                )
            if manifest.schema < min(migrations()):
                raise BadInput(
                    f"{source} is from before cbir 0.4.0. Nothing was changed. "
                    "Restore it with cbir 0.4.0 first, and make a new backup there."
                )
            session.run("lock_schema")
            migrate(session)  # It refuses if a newer cbir has upgraded the tables since they were opened.
            if not replace and session.value("holds_anything", starter=starter):
                raise BadInput(
                    "This collection is not empty. Restore into a new CBIR_HOME, or pass --replace to drop it."
                )
            if keys := session.column("foreign_references"):
                raise BadInput(
                    f"Can't restore while other tables have foreign keys to cbir's: {', '.join(keys)}. "
                    "Nothing was changed. Drop those keys, restore, and add them again."
                )
            with _upgraded(session, file, manifest.schema, home) as current:
                _load_tables(session, current)
            for step in "continue_sequences", "continue_versions", "analyse_tables":
                session.run(step)
            _restore_downloads(file, downloads_folder(home))
    except FileNotFoundError as error:
        raise BadInput(f"There is no file {source}.") from error
    except (IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise BadInput(f"Can't use {error.filename}: {error.strerror}. Nothing was changed.") from error
    except BadInput:
        raise
    except (*DAMAGE, KeyError, msgspec.MsgspecError, psycopg.DataError, psycopg.IntegrityError) as error:
        raise BadInput(
            f"Can't restore {source}: it is damaged, or not a cbir backup ({error}). Nothing was changed."
        ) from error


@contextmanager
def _snapshot(database: Database) -> Iterator[Session]:
    with database.own_session() as session:
        migrate(session)
        # Before the snapshot is taken: tables that a restore refilled after that would look empty to it.
        session.run("hold_schema")
        session.connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        with session.connection.transaction():
            yield session


@contextmanager
def _upgraded(session: Session, file: zipfile.ZipFile, schema: int, home: Path) -> Iterator[zipfile.ZipFile]:
    """The backup's tables in today's schema. Older ones are migrated in a scratch schema, which is rolled back."""
    if schema == max(migrations()):
        yield file
        return
    with tempfile.TemporaryFile(dir=home) as scratch, zipfile.ZipFile(scratch, "w") as upgraded:
        with session.connection.transaction(force_rollback=True):
            session.run("enter_scratch_schema")
            _run_migrations(session, range(schema + 1))
            session.run("assume_tables", tables=own_tables(schema))
            _load_tables(session, file)
            session.run("continue_sequences")
            _run_migrations(session, range(schema + 1, max(migrations()) + 1))
            session.run("assume_tables", tables=own_tables())
            _dump_tables(session, upgraded)
        yield upgraded


def _run_migrations(session: Session, numbers: range) -> None:
    for number, script in migrations().items():
        if number in numbers:
            session.connection.execute(script.encode())


def _dump_tables(session: Session, file: zipfile.ZipFile) -> None:
    for table in session.column("tables"):
        with file.open(f"tables/{table}", "w", force_zip64=True) as stream:
            session.dump(table, stream)


def _load_tables(session: Session, file: zipfile.ZipFile) -> None:
    session.run("empty_tables")
    parents: dict[str, list[str]] = dict(session.rows("tables"))
    for table in TopologicalSorter(parents).static_order():
        with file.open(f"tables/{table}") as stream:
            session.load(table, stream)


def _restore_downloads(file: zipfile.ZipFile, downloads: Path) -> None:
    for name in file.namelist():
        top, *rest = name.split("/")
        if top == "downloads" and len(rest) == 2 and all(rest) and ".." not in rest:
            downloads.mkdir(mode=0o700, exist_ok=True)
            (downloads / rest[0]).mkdir(exist_ok=True)
            draft = downloads / rest[0] / f"{rest[1]}.part"
            with file.open(name) as stream, draft.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
            draft.replace(downloads.joinpath(*rest))


def _is_backup(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as file:
        return MANIFEST in file.namelist()
