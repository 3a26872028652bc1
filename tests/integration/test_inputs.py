"""No file is lost in silence, or blamed for a fault of ours."""

import os
import shutil
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from cbir.ingest import watcher
from pictures import encoded, sample, write_samples
from running import cli, eventually, names

from cbir.executors import workers
from cbir.models.cache import cached_file
from cbir.models.dinov2 import graph_file, positions_file
from cbir.places import cache_folder
from cbir.storage.migrate import migrations

CAT = encoded(sample("cat"))


def test_an_upgrade_reads_archives_and_refused_files_again(empty, tmp_path):
    (folder := tmp_path / "pics").mkdir()
    (folder / "panorama.jpg").write_bytes(CAT[:-2])
    with tarfile.open(folder / "old.tar", "w") as tar:
        tar.add(write_samples(tmp_path / "packed", ["rocket", "coffee"]), ".")
    cli("ingest", folder)
    rocket = empty.search(image=tmp_path / "packed/rocket.jpg", top=1)[0]
    with empty.database.transaction() as session:
        for as_before in [
            "UPDATE location SET state = 'skipped', photo_id = NULL WHERE path LIKE '%panorama.jpg'",
            "DELETE FROM location WHERE path LIKE '%coffee.jpg'",
            "UPDATE location SET path = path || '-misnamed' WHERE path LIKE '%rocket.jpg'",
            migrations()[9],
        ]:
            session.connection.execute(as_before.encode())
    assert "collection: 3\nSkipped: 0" in cli("ingest")
    assert {hit.id: hit.paths for hit in empty.search()}[rocket.id] == rocket.paths


def test_other_programs_thumbnails_and_snapshots_are_left_out(empty, tmp_path):
    folder = write_samples(tmp_path / "pics", ["rocket"])
    for name in ".photoprism", "@Recently-Snapshot":
        write_samples(folder / name, ["cat"])
    assert "collection: 1\n" in cli("ingest", folder)


@pytest.mark.parametrize("damage", [os.unlink, lambda path: os.truncate(path, 999)])
def test_a_cached_file_that_is_lost_or_damaged_is_built_again(empty, tmp_path, monkeypatch, damage):
    table, own = positions_file().read_bytes(), tmp_path / "cache" / "cbir" / graph_file().parent.name
    own.mkdir(parents=True)
    (own / graph_file().name).symlink_to(graph_file())
    damage(cached_file(own / "positions.npy", lambda: table))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    if cache_folder() != own.parent:
        pytest.skip("needs a cache that XDG_CACHE_HOME moves")
    monkeypatch.setattr("cbir.models.dinov2._weights", dict)
    monkeypatch.setattr("cbir.models.dinov2._positions", lambda _: table)
    assert "collection: 1\nSkipped: 0" in cli("ingest", write_samples(tmp_path / "pics", ["cat"]))


def test_a_cached_file_is_built_once_unless_its_content_changes(tmp_path):
    path, builds = tmp_path / "model", []
    for change in Path.exists, Path.touch, lambda path: path.write_bytes(b"weighs!"), Path.exists:
        change(path)
        assert cached_file(path, lambda: builds.append(1) or b"weights").read_bytes() == b"weights"
    assert len(builds) == 2


def break_workers(monkeypatch, statement):
    script = f"""
import os
from cbir.analysis import analyse
from cbir.executors import worker
def faulty(data, recipe, real=analyse.analyse):
    {statement}
    return real(data, recipe)
analyse.analyse = faulty
worker.work()
"""
    monkeypatch.setattr(workers, "COMMAND", [sys.executable, "-c", script])
    monkeypatch.setattr(workers, "TRIES", 1)


@pytest.mark.parametrize(
    "fault", ["1 / 0", "os.kill(os.getpid(), 9)", "os.kill(os.getpid(), 14)", "data = b''"]
)
def test_a_fault_that_any_photo_would_meet_is_recorded_against_none(empty, tmp_path, monkeypatch, fault):
    folder = write_samples(tmp_path / "pics", ["cat"])
    with monkeypatch.context() as patch:
        break_workers(patch, fault)
        assert "own test picture" in cli("ingest", folder, "--workers", 1, fails=True)
    assert not empty.skipped() and "collection: 1\nSkipped: 0" in cli("ingest", "--workers", 1)


def test_a_fault_that_one_photo_meets_is_owned_up_to_and_stalls_nothing(empty, tmp_path, monkeypatch):
    break_workers(monkeypatch, "assert not data.endswith(b'odd')")
    folder = write_samples(tmp_path / "pics", ["rocket"])
    (folder / "odd.jpg").write_bytes(CAT + b"odd")
    cli("ingest", folder, "--workers", 1)
    assert names(empty.search()) == ["rocket"] and "cbir itself failed" in empty.skipped()[0].reason


@pytest.fixture
def watching(empty, tmp_path):
    """Starts watching a folder, with no scans. Gives the paths that have had events so far."""
    thread, seen = watcher.Watcher(empty, empty.sources.all), set()

    def follow(batches):
        for batch in batches:
            seen.update(map(os.fsdecode, batch))

    def start(folder):
        batches = thread._changes(empty.sources.add([folder]))
        next(batches)
        pool.submit(follow, batches)
        return seen

    with ThreadPoolExecutor(1) as pool:
        yield start
        thread.stopping.set()


def touch_until_seen(path, seen):
    eventually(lambda: path.touch() or str(path) in seen)


@pytest.mark.skipif(watcher.WATCHES_TREES, reason="macOS watches whole trees")
def test_the_watcher_enters_the_folders_that_a_scan_enters(watching, tmp_path, monkeypatch):
    folder = tmp_path / "pics"
    for name in "a", "locked", "z/deep", ".photoprism", "old/caf\udce9", "../outside":
        (folder / name).mkdir(parents=True)
    (folder / "link").symlink_to(tmp_path / "outside")

    def scandir(path, real=os.scandir):  # Root could read a folder whatever its mode.
        if path == str(folder / "locked"):
            raise PermissionError
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    seen = watching(folder)
    for name in "link", ".photoprism", "a", "z/deep":
        (folder / name / "1.jpg").touch()
    eventually(lambda: str(folder / "z/deep/1.jpg") in seen)
    assert seen == {str(folder / "a/1.jpg"), str(folder / "z/deep/1.jpg")}


def test_the_watcher_follows_folders_that_are_made_moved_and_made_again(watching, tmp_path):
    (folder := tmp_path / "pics").mkdir()
    seen = watching(folder)
    (folder / "new/deep").mkdir(parents=True)
    touch_until_seen(folder / "new/deep/1.jpg", seen)
    (folder / "new").rename(folder / "moved")
    touch_until_seen(folder / "moved/deep/2.jpg", seen)
    shutil.rmtree(folder / "moved")
    (folder / "moved/deep").mkdir(parents=True)
    touch_until_seen(folder / "moved/deep/3.jpg", seen)
