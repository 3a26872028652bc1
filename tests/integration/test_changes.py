"""Files that move, change, vanish and come back."""

import os
import shutil
import subprocess

import pytest
from pictures import encoded, sample, write_samples
from running import cli, names

from cbir import Collection


@pytest.fixture
def folder(empty, tmp_path):
    cli("ingest", write_samples(tmp_path / "disk", ["cat", "rocket"]))
    return tmp_path / "disk"


def test_a_moved_file_keeps_its_analysis_and_corrections(empty, folder, tmp_path, monkeypatch):
    cat = next(hit.id for hit in empty.search() if "cat" in hit.path)
    empty.patterns.correct({"photo": cat, "regions": [0]}, "boat")
    monkeypatch.delattr("cbir.executors.workers.Workers.submit")
    (tmp_path / "other").mkdir()
    (folder / "cat.jpg").rename(tmp_path / "other/kitten.jpg")
    cli("ingest", folder, tmp_path / "other")
    assert (
        empty.photo(cat).paths == [f"{tmp_path}/other/kitten.jpg"]
        and empty.describe(cat).regions[0].label == "boat"
    )
    assert len(empty.search(photo=cat)) == 2


def test_an_edited_file_is_analysed_again_even_with_its_size_and_date_kept(empty, folder):
    before = (folder / "cat.jpg").stat()
    (folder / "cat.jpg").write_bytes(
        encoded(sample("flower").reduce(2), quality=50).ljust(before.st_size, b"\0")
    )
    os.utime(folder / "cat.jpg", ns=(before.st_atime_ns, before.st_mtime_ns))
    cli("ingest")
    hits = empty.search(image=encoded(sample("flower")))
    assert names(hits) == ["cat", "rocket"] and hits[0].score > 0.9


def test_deleted_files_leave_the_results(empty, folder):
    for name, left in ("cat", ["rocket"]), ("rocket", []):
        (folder / f"{name}.jpg").unlink()
        cli("ingest")
        assert names(empty.search()) == left


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_an_unplugged_disk_deletes_nothing(empty, folder, monkeypatch, leaves_mount_point):
    away = folder.rename(folder.with_name("away"))
    if leaves_mount_point:
        folder.mkdir()
    assert "2, of which 2 offline" in cli("ingest", folder)
    hit = empty.search(image=away / "cat.jpg")[0]
    assert hit.offline and names([hit]) == ["cat"] and empty.thumbnail(hit.id)
    monkeypatch.delattr("cbir.ingest.pipeline.Pipeline._take")
    away.rename(folder)
    cli("ingest")
    assert [hit.offline for hit in empty.search()] == [False, False]


def test_a_disk_mounted_inside_a_source_deletes_nothing(empty, folder, mount):
    write_samples(mount(folder / "card"), ["coffee"])
    cli("ingest")
    subprocess.run(["umount", folder / "card"], check=True)
    (folder / "cat.jpg").unlink()
    for _ in range(2):
        cli("ingest")
        assert {(*names([hit]), hit.offline) for hit in empty.search()} == {
            ("coffee", True),
            ("rocket", False),
        }


def test_offline_photos_outlive_a_change_of_encoder(empty, folder, samples):
    shutil.make_archive(folder / "more", "zip", samples, "coffee.jpg")
    cli("ingest")
    away = folder.rename(folder.with_name("away"))
    cli("ingest", "--encoder", "none")
    assert names(empty.search(image=away / "cat.jpg"))[0] == "cat" and empty.status().offline == 3
    away.rename(folder)
    assert "collection: 3\n" in cli("ingest")


def test_an_original_that_was_replaced_is_not_handed_out(empty, folder):
    for path in folder.iterdir():
        path.write_text("secret")
    with pytest.raises(ValueError, match="not where it was"):
        empty.original(1)


@pytest.mark.parametrize("moves", ["the folder", "its files"])
def test_a_source_that_was_moved_leaves_no_offline_twins(empty, folder, moves):
    before, new = {hit.id for hit in empty.search()}, folder.with_name("disk2")
    if moves == "the folder":
        folder.rename(new)
    else:
        shutil.copytree(folder, new)
        for path in folder.iterdir():
            path.unlink()
    for paths in [new], []:
        assert "collection: 2\n" in cli("ingest", *paths)
        assert {hit.id for hit in empty.search()} == before and not empty.duplicates()


def test_a_file_that_moved_to_another_source_leaves_its_old_one(empty, folder, tmp_path):
    (folder / "cat.jpg").rename(write_samples(tmp_path / "other", []) / "cat.jpg")
    assert "collection: 2\n" in cli("ingest", tmp_path / "other")


def test_copies_on_an_unplugged_disk_stay_listed(empty, tmp_path, mount):
    cli("ingest", card := write_samples(mount(tmp_path / "card"), ["cat", "rocket"]))
    shutil.copytree(card, tmp_path / "copied")
    subprocess.run(["umount", card], check=True)
    assert "collection: 4, of which 2 offline" in cli("ingest", tmp_path / "copied")


def test_a_bind_mount_that_goes_deletes_nothing(empty, folder, tmp_path, mount):
    write_samples(tmp_path / "elsewhere", ["coffee"])
    subprocess.run(["umount", mount(folder / "bound")], check=True)
    subprocess.run(["mount", "--bind", tmp_path / "elsewhere", folder / "bound"], check=True)
    cli("ingest")
    subprocess.run(["umount", folder / "bound"], check=True)
    assert "collection: 3, of which 1 offline" in cli("ingest")


def test_removing_a_source_inside_another_keeps_its_photos(empty, folder):
    cli("ingest", write_samples(folder / "inner", ["coffee"]))
    before = empty.search()
    assert empty.sources.remove(folder / "inner").path == str(folder) and empty.search() == before
    cli("ingest")
    assert empty.search() == before and len(empty.sources.all()) == 1


def test_dropped_photos_move_with_the_collections_folder(empty, home, tmp_path):
    dropped = write_samples(home / "downloads/dropped", ["cat"])
    cli("ingest", dropped.parent, write_samples(tmp_path / "mine/downloads", ["rocket"]))
    before = [hit.id for hit in empty.search()]
    with Collection(home.rename(tmp_path / "moved")) as moved:
        hits = moved.search()
        assert [hit.id for hit in hits] == before and all(moved.original(hit.id) for hit in hits)
        assert {hit.path for hit in hits} == {
            f"{tmp_path}/moved/downloads/dropped/cat.jpg",
            f"{tmp_path}/mine/downloads/rocket.jpg",
        }
