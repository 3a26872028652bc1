"""Backups, versions and the doctor."""

import pytest
from pictures import HIGH, write_samples
from running import cli, cli_json

from cbir import Collection
from cbir.storage import backup, migrate


def execute(photos, statement):
    with photos.database.transaction() as session:
        cursor = session.connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def snapshot(photos):
    return photos.search(relations="sky above grass"), photos.search(photo=1), photos.patterns.export()


def test_a_backup_goes_from_an_outside_server_to_the_embedded_one_and_back(
    photos, ids, tmp_path, monkeypatch
):
    photos.patterns.correct({"photo": ids["meadow"], "box": HIGH}, "gravel")
    wanted = snapshot(photos)
    cli("backup", tmp_path / "one")
    assert (tmp_path / "one").stat().st_mode & 0o777 == 0o600
    with monkeypatch.context() as patch:
        patch.delenv("CBIR_DATABASE_URL")
        with Collection(tmp_path / "embedded") as other:
            other.restore(tmp_path / "one")
            assert snapshot(other) == wanted
            other.backup(tmp_path / "two")
    photos.patterns.delete("sky")
    assert "not empty" in cli("restore", tmp_path / "two", fails=True)
    cli("restore", tmp_path / "two", "--replace")
    assert snapshot(photos) == wanted
    (write_samples(tmp_path / "new", []) / "new.jpg").write_bytes(photos.thumbnail(1))
    assert "collection: 15" in cli("ingest", tmp_path / "new")


def test_a_damaged_backup_changes_nothing_and_a_photo_is_never_overwritten(photos, samples, tmp_path):
    cli("backup", tmp_path / "backup")
    data, wanted = bytearray((tmp_path / "backup").read_bytes()), snapshot(photos)
    data[len(data) // 2] ^= 1
    (tmp_path / "backup").write_bytes(data)
    for file in tmp_path / "backup", samples / "cat.jpg":
        assert "Nothing was changed" in cli("restore", file, "--replace", fails=True)
    assert "not a cbir backup" in cli("backup", samples / "cat.jpg", fails=True)
    assert snapshot(photos) == wanted


def test_an_older_backup_is_migrated_and_newer_things_are_refused_untouched(photos, tmp_path, monkeypatch):
    cli("backup", tmp_path / "old")
    with monkeypatch.context() as patch:
        known = migrate.migrations() | {999: "ALTER TABLE photo ADD stars integer DEFAULT 5"}
        for module in migrate, backup:
            patch.setattr(module, "migrations", lambda: known)
        cli("restore", tmp_path / "old", "--replace")
        cli("backup", tmp_path / "new")
    assert "newer cbir" in cli("status", fails=True)
    with pytest.raises(ValueError, match="newer cbir"):
        photos.restore(tmp_path / "new", replace=True)
    assert execute(photos, "SELECT sum(stars) FROM photo") == [(70,)]


def test_the_doctor_finds_and_mends_a_half_stored_photo(photos):
    assert all(finding["ok"] for finding in cli_json("doctor"))
    wanted = photos.search(photo=1)
    execute(photos, "DELETE FROM descriptor WHERE photo_id = 2")
    cli("doctor", fails=True)
    cli("doctor", "--repair")
    cli("ingest")
    assert photos.search(photo=1) == wanted
