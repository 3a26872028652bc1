"""A collection and a backup that cbir 0.4.0 wrote. scripts/upgrade_fixtures.py makes them."""

import json
import lzma
import subprocess
import zipfile
from pathlib import Path

import psycopg
import pytest
from cbir.web.access import Access
from cbir.web.app import create_app
from pictures import LOW
from running import ROOT, cli, cli_json, names, serving

from cbir import Collection, cataloguing
from cbir.storage import backup, migrate
from cbir.storage.cluster import find_cluster
from cbir.storage.programs import postgres_programs
from cbir.storage.session import Session

RELEASED = ROOT / "tests/released/0.4.0"
ANSWERS = json.loads((RELEASED / "answers.json").read_text())

# Tables whose rows an upgrade must not touch, by their names then and now.
KEPT = {
    "analysis": "analysis",
    "appearance": "region_embedding",
    "lesson": "annotation",
    "meaning": "image_embedding",
    "saved_search": "saved_search",
    "signature": "descriptor",
    "thumbnail": "thumbnail",
    "upload": "upload",
    "words": "words",
}


def execute(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement.encode())
        return cursor.fetchall() if cursor.description else None


def contents(url, tables):
    rows = "SELECT (to_jsonb(one) - 'is_thing' - 'change_id')::text FROM cbir.{} AS one"
    return [sorted(execute(url, rows.format(table))) for table in tables]


def without_psql_commands(dump):
    return "\n".join(line for line in dump.decode().splitlines() if not line.startswith("\\"))


@pytest.fixture
def pg_dump(tmp_path):
    (folder := tmp_path / "programs").mkdir()
    program = postgres_programs(find_cluster(folder).programs) / "pg_dump"
    return lambda *arguments: without_psql_commands(subprocess.check_output([program, *arguments]))


@pytest.fixture(scope="module")
def released(new_database):
    """0.4.0's database, rebuilt from its own dump. Tests open only copies of it."""
    url = new_database()
    execute(url, without_psql_commands(lzma.decompress((RELEASED / "dump.sql.xz").read_bytes())))
    assert execute(url, "SELECT array_agg(number ORDER BY number) FROM cbir.migration") == [([*range(1, 8)],)]
    return url


@pytest.fixture
def url(new_database, released, monkeypatch):
    monkeypatch.setenv("CBIR_DATABASE_URL", url := new_database(released))
    return url


@pytest.fixture
def old_backup(tmp_path):
    (file := tmp_path / "backup").write_bytes(lzma.decompress((RELEASED / "backup.xz").read_bytes()))
    return file


@pytest.fixture(params=["collection", "backup"])
def upgraded_url(request, new_database, url, old_backup, monkeypatch):
    if request.param == "backup":
        monkeypatch.setenv("CBIR_DATABASE_URL", url := new_database())
        cli("restore", old_backup)
    return url


def best_hits(photos):
    return {name: [query, photos.search(**query)[0].id] for name, (query, _) in ANSWERS["best"].items()}


def test_all_that_was_stored_survives(upgraded_url, released):
    with Collection() as photos:
        ids = {Path(photo.path).stem: photo.id for photo in photos.search()}
        assert ids == ANSWERS["ids"]
        assert {label.name for label in photos.labels() if label.origin} > set(ANSWERS["patterns"])
        assert {
            name: [[region.label, region.corrected] for region in photos.describe(photo).regions]
            for name, photo in ids.items()
        } == ANSWERS["regions"]
        status = photos.status()
        assert (status.photos, status.things_pending, status.words, status.words_pending) == (6, 6, "on", 0)
        assert status.metadata_pending == 6
        assert len(photos.sql("SELECT DISTINCT path FROM photos JOIN objects ON photo_id = id")) > 0
    before = contents(released, KEPT)
    assert all(before) and contents(upgraded_url, KEPT.values()) == before
    assert [finding for finding in cli_json("doctor") if not finding["ok"]] == []


def test_queries_and_saved_searches_find_what_they_did(upgraded_url):
    with Collection() as photos:
        assert best_hits(photos) == ANSWERS["best"]
        client = create_app(photos, Access("token")).test_client()
        client.get("/?token=token")
        saved = client.get("/api/searches").json
        assert saved == ANSWERS["searches"]
        assert {
            search["name"]: names(client.post("/api/search", json=search["query"]).json["results"])[0]
            for search in saved["searches"]
        } == {"kilns": "wall-right", "my cat": "cat"}


@pytest.mark.parametrize("by_daemon", [False, True])
def test_photos_gain_their_things_from_thumbnails_and_keep_what_was_taught(
    words_model, upgraded_url, by_daemon
):
    with Collection() as photos:
        assert not photos.search(filters={"present": "cup"}) and photos.search(relations="kiln")
        if by_daemon:
            with serving() as server:
                server.wait_for(things_pending=0, stale_labels=0)
        else:
            cli("ingest")
        assert photos.status().things_pending == 0 and all(photo.offline for photo in photos.search())
        assert names(photos.search(filters={"present": "cup"})) == ["coffee"]
        assert best_hits(photos) == ANSWERS["best"]


def test_teaching_goes_on_from_the_old_annotations(upgraded_url):
    ids = ANSWERS["ids"]
    with Collection() as photos:
        photos.patterns.correct({"photo": ids["meadow"], "box": LOW}, "lawn")
        photos.patterns.rename("snow", "frost")
        assert names(photos.search(filters={"present": ["frost"]})) == ["desert"]
        assert names(photos.search(filters={"present": ["lawn"]})) == ["meadow"]
        assert {"wall-left", "wall-right"} == set(names(photos.search(filters={"present": ["kiln"]})))


def test_an_upgrade_that_is_cut_short_goes_on_at_the_next_opening(url, monkeypatch):
    unfilled, stored, store = (
        "SELECT count(*) FROM cbir.object WHERE salience IS NULL",
        [],
        cataloguing.store_objects,
    )

    def store_then_fail(session, table):
        store(session, table)
        stored.extend(table.ids)
        if len(stored) > 2:
            raise RuntimeError("cut short")

    with monkeypatch.context() as patch:
        patch.setattr(cataloguing, "REGIONS_AT_ONCE", 40)  # Two photos to a transaction.
        patch.setattr(cataloguing, "threads", lambda: 1)
        patch.setattr(cataloguing, "store_objects", store_then_fail)
        with pytest.raises(RuntimeError, match="cut short"):
            Collection()
    assert execute(url, unfilled) == [(4,)]
    with Collection() as photos:
        assert execute(url, unfilled) == [(0,)]
        assert best_hits(photos) == ANSWERS["best"]


def test_the_baseline_is_the_released_schema(new_database, released, pg_dump, monkeypatch):
    baseline = {7: migrate.migrations()[7]}
    monkeypatch.setattr(migrate, "migrations", lambda: baseline)
    with psycopg.connect(url := new_database(), autocommit=True) as connection:
        migrate.migrate(Session(connection))
    assert pg_dump("--schema-only", url) == pg_dump("--schema-only", released)


def test_the_upgraded_schema_is_that_of_a_new_collection(url, new_database, pg_dump, monkeypatch):
    cli("status")
    monkeypatch.setenv("CBIR_DATABASE_URL", new := new_database())
    cli("status")
    assert pg_dump("--schema-only", url) == pg_dump("--schema-only", new)


def test_a_collection_from_before_the_baseline_is_refused_untouched(url, pg_dump):
    execute(url, "DELETE FROM cbir.migration WHERE number = 7")
    before = pg_dump(url)
    assert "Open it with cbir 0.4.0 first" in cli("status", fails=True)
    assert pg_dump(url) == before


def test_a_backup_from_before_the_baseline_is_refused_untouched(url, pg_dump, tmp_path):
    with zipfile.ZipFile(tmp_path / "older", "w") as file:
        file.writestr(backup.MANIFEST, json.dumps({"schema": 6, "downloads": ""}))
    cli("status")
    before = pg_dump(url)
    assert "Restore it with cbir 0.4.0 first" in cli("restore", tmp_path / "older", "--replace", fails=True)
    assert pg_dump(url) == before
