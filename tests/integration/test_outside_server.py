"""An outside server: what it must offer, and that cbir touches only what it made there."""

import shutil
import socket
import subprocess
import zipfile
from contextlib import suppress

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict
from running import cli, eventually

from cbir import Collection, doctor
from cbir.places import open_home
from cbir.storage import backup, migrate, requirements
from cbir.storage.cluster import find_cluster

NEIGHBOURS = """
CREATE TABLE cbir.notes (id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY, note text);
INSERT INTO cbir.notes (note) VALUES ('mine');
CREATE TABLE public.vectors AS SELECT '[1,2]'::vector AS vector;
CREATE VIEW public.widths AS SELECT id, width FROM cbir.photo;
"""
RELATIONS = "SELECT relname FROM pg_class WHERE relnamespace = 'cbir'::regnamespace AND relkind = %s"


@pytest.fixture
def url(new_database, monkeypatch):
    """A database in which cbir has made nothing yet."""
    monkeypatch.setenv("CBIR_DATABASE_URL", url := new_database())
    return url


def execute(url, statement, *values):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, values or None)
        return [row[0] for row in cursor] if cursor.description else None


def test_the_list_of_own_tables_is_what_the_migrations_make(url):
    cli("status")
    assert sorted(execute(url, RELATIONS, "r")) == sorted([*migrate.own_tables(), "migration"])
    # A restore continues the sequences of identity columns by itself, and any other needs a step of its own.
    unowned = " AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = pg_class.oid AND deptype IN ('i', 'a'))"
    assert execute(url, RELATIONS + unowned, "S") == ["collection_version"]


def test_dropped_and_renamed_tables_leave_the_list(monkeypatch):
    scripts = {
        1: "CREATE TABLE a ();\nCREATE TABLE b ();\nCREATE TABLE c ();",
        2: "DROP TABLE a, b;\nALTER TABLE c RENAME TO d;\n-- CREATE TABLE e",
    }
    monkeypatch.setattr(migrate, "migrations", lambda: scripts)
    assert (migrate.own_tables(1), migrate.own_tables()) == (["a", "b", "c"], ["d"])


@pytest.mark.parametrize("is_older", [False, True], ids=["current backup", "older backup"])
def test_backup_restore_and_repair_leave_other_peoples_things_alone(photos, tmp_path, monkeypatch, is_older):
    url = photos.database._url
    execute(url, NEIGHBOURS + "ALTER EXTENSION vector SET SCHEMA cbir")
    file_of_index = "SELECT pg_relation_filenode(%s::regclass)"
    theirs = execute(url, file_of_index, "cbir.notes_pkey")
    cli("backup", tmp_path / "backup")
    assert "tables/notes" not in zipfile.ZipFile(tmp_path / "backup").namelist()
    if is_older:
        known = migrate.migrations() | {999: "CREATE TABLE star AS SELECT id FROM photo"}
        for module in migrate, backup:
            monkeypatch.setattr(module, "migrations", lambda: known)
    execute(url, "INSERT INTO cbir.notes (note) VALUES ('later'); DELETE FROM cbir.location")
    cli("restore", tmp_path / "backup", "--replace")
    ours = execute(url, file_of_index, "cbir.photo_pkey")
    with Collection() as restored:
        doctor.repair(restored)
        assert restored.status().photos == 14
    assert execute(url, "SELECT note FROM cbir.notes ORDER BY id") == ["mine", "later"]
    assert execute(url, "SELECT vector::text FROM vectors") == ["[1,2]"]
    assert execute(url, "SELECT count(*) FROM widths") == [14]
    assert execute(url, file_of_index, "cbir.notes_pkey") == theirs
    assert execute(url, file_of_index, "cbir.photo_pkey") != ours
    assert execute(url, "SELECT nspname FROM pg_namespace WHERE nspname ~ '^cbir'") == ["cbir"]


def test_a_foreign_key_to_a_photo_stops_a_restore_and_loses_no_row(photos, tmp_path):
    url = photos.database._url
    execute(url, "CREATE TABLE stars (id bigint REFERENCES cbir.photo ON DELETE CASCADE)")
    execute(url, "INSERT INTO stars VALUES (1)")
    cli("backup", tmp_path / "backup")
    assert "stars_id_fkey of stars" in cli("restore", tmp_path / "backup", "--replace", fails=True)
    assert execute(url, "SELECT id FROM stars") == [1]


@pytest.mark.parametrize(
    ("before", "schema"),
    [
        ("CREATE SCHEMA cbir", "public"),
        ("CREATE SCHEMA hidden; CREATE EXTENSION vector SCHEMA hidden", "hidden"),
    ],
)
def test_pgvector_is_put_outside_cbirs_schema_and_found_anywhere(url, before, schema):
    execute(url, before)
    cli("status")
    where = "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'"
    assert execute(url, where) == [schema]


def test_a_table_with_the_name_of_one_of_cbirs_is_never_taken_over(url):
    execute(url, "CREATE SCHEMA cbir; CREATE TABLE cbir.photo AS SELECT 'mine' AS note")
    assert '"photo" already exists' in cli("status", fails=True)
    assert execute(url, RELATIONS, "r") == ["photo"]


@pytest.mark.parametrize(
    ("name", "least", "said"),
    [("LEAST_POSTGRES", 99, "needs 99 or"), ("LEAST_PGVECTOR", (9, 9), "needs 9.9 or")],
)
def test_a_server_that_is_too_old_is_refused_untouched(url, monkeypatch, name, least, said):
    monkeypatch.setattr(requirements, name, least)
    assert said in cli("status", fails=True)
    assert execute(url, "SELECT to_regnamespace('cbir')") == [None]


@pytest.mark.parametrize("mode", ["session", "transaction"])
def test_only_a_pooler_that_keeps_sessions_is_accepted(url, monkeypatch, mode):
    program = shutil.which("pgbouncer") or pytest.skip("needs pgbouncer")
    server, cluster = conninfo_to_dict(url), find_cluster(open_home())
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = cluster.folder / "pgbouncer.ini"
    settings.write_text(
        "[databases]\n"
        + "pooled = host={host} port={port} dbname={dbname} user={user} password='{password}'\n".format(
            **server
        )
        + f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        + f"auth_type = any\npool_mode = {mode}\n"
    )
    cluster.hand_over(settings)
    monkeypatch.setenv("CBIR_DATABASE_URL", pooled := f"postgresql://anyone@127.0.0.1:{port}/pooled")

    def answers():
        with suppress(psycopg.OperationalError):
            return execute(pooled, "SELECT 1")

    with subprocess.Popen([program, settings], stderr=subprocess.DEVNULL, **cluster.identity) as pooler:
        try:
            eventually(answers)
            said = cli("status", fails=mode == "transaction")
        finally:
            pooler.kill()
    assert ("transaction pooler" in said) == (mode == "transaction")
