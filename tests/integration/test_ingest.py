"""Files, and what can't be read."""

import io
import os
import shutil
import sys
import tarfile
import zipfile
from concurrent.futures import wait

import pytest
from cbir.ingest.pipeline import Pipeline
from pictures import encoded, sample, write_samples
from running import cli, cli_json, names

from cbir.executors import workers

CAT, ROCKET = encoded(sample("cat")), encoded(sample("rocket"))


@pytest.fixture
def folder(empty, tmp_path):
    return write_samples(tmp_path / "photos", [])


def paths(photos, folder):
    return sorted(os.path.relpath(path, folder) for hit in photos.search(top=100) for path in hit.paths)


def reasons():
    return {entry["path"].rpartition("/")[2]: entry["reason"] for entry in cli_json("skipped")}


def test_what_cant_be_read_is_listed_counted_and_tried_again_when_it_changes(empty, folder):
    for name, data in {
        "page.jpg": b"<!DOCTYPE html>404",
        "empty.png": b"",
        "cut.jpg": CAT[:9000],
        "good.jpg": ROCKET,
    }.items():
        (folder / name).write_bytes(data)
    assert "collection: 1\nSkipped: 3" in cli("ingest", folder)
    assert (
        "web page" in (said := reasons())["page.jpg"]
        and "empty" in said["empty.png"]
        and "cut off" in said["cut.jpg"]
    )
    (folder / "cut.jpg").write_bytes(CAT)
    cli("ingest")
    assert cli_json("status").items() >= {"photos": 2, "skipped": 2, "pending": 0}.items()
    cli("skipped", "--retry")
    assert empty.status().pending == 2


def test_content_decides_and_other_files_are_only_counted(empty, folder):
    (folder / "no-suffix").write_bytes(CAT)
    (folder / "really-jpeg.zip").write_bytes(CAT)
    (folder / "really-png.jpg").write_bytes(encoded(sample("rocket"), "PNG"))
    (folder / "notes.xmp").write_text("BM is not a bitmap")
    with (folder / "film.mp4").open("wb") as film:
        film.write(b"\0\0\0\x18ftypmp42")
        film.truncate(2**40)  # Sparse. Reading it all would never end.
    assert "collection: 3\nSkipped: 0\nFiles that aren't images: 2, of which 1 video," in cli(
        "ingest", folder
    )


def test_a_second_run_reads_nothing_that_is_unchanged(empty, folder, monkeypatch):
    cli("ingest", write_samples(folder, ["cat"]))
    monkeypatch.delattr("cbir.ingest.pipeline.Pipeline._take")
    assert "collection: 1" in cli("ingest", folder)


def test_identical_content_is_analysed_once_and_all_its_paths_are_kept(empty, folder, monkeypatch):
    submitted, submit = [], workers.Workers.submit
    monkeypatch.setattr(workers.Workers, "submit", lambda *job: submitted.append(job) or submit(*job))
    for name in "ab":
        (folder / name).write_bytes(CAT)
    cli("ingest", folder)
    shutil.copy(folder / "a", folder / "c")
    cli("ingest", folder)
    assert (
        len(submitted) == len(empty.search()) == 1
        and paths(empty, folder) == list("abc")
        and empty.status().photos == 3
    )


@pytest.mark.skipif(sys.platform == "darwin", reason="its file system takes only UTF-8 names")
def test_any_name_works_everywhere(empty, folder):
    odd = [
        "caf\udce9.jpg",
        "line\nbreak\x1b[2J.jpg",
        "-'\"; DROP %s \\.jpg",
        "/".join(["写真" * 40] * 14) + "/x.jpg",
    ]
    for number, name in enumerate(odd):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(CAT + bytes([number]))
    cli("ingest", folder)
    assert paths(empty, folder) == sorted(odd)
    assert {hit["path"] for hit in cli_json("search", "--photo", 1)["results"]} == {
        f"{folder}/{name}" for name in odd
    }
    assert len((table := cli("search", "--photo", 1)).splitlines()) == 5 and "\x1b" not in table
    assert all(empty.original(hit.id).startswith(CAT) for hit in empty.search())


def test_links_special_files_and_unreadable_folders_stop_nothing(empty, folder, monkeypatch):
    write_samples(folder / "locked", ["rocket"])
    (folder / "cat.jpg").write_bytes(CAT)
    for name, target in {
        "loop": ".",
        "self.jpg": "self.jpg",
        "broken.jpg": "nowhere",
        "zero.jpg": "/dev/zero",
        "link.jpg": "cat.jpg",
    }.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.jpg")
    cli("ingest", folder)
    assert paths(empty, folder) == ["cat.jpg", "link.jpg", "locked/rocket.jpg"]
    assert reasons().keys() == {"loop", "self.jpg", "broken.jpg"}
    assert "leads nowhere" in reasons()["broken.jpg"] and "link to a folder" in reasons()["loop"]
    cli("skipped", "--retry")
    (folder / "loop").unlink()
    (folder / "nowhere").write_text("found")
    cli("ingest", folder)
    assert reasons().keys() == {"self.jpg", "broken.jpg"} and "not an image" in reasons()["broken.jpg"]

    def refuse(path, scandir=os.scandir):  # Root can read any folder, so a mode wouldn't do.
        if os.fsdecode(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    assert "collection: 3, of which 1 offline" in cli("ingest", folder)
    assert "Permission denied" in reasons()["locked"]


def test_other_programs_thumbnails_and_patterns_are_left_out(empty, folder):
    for place in "keep", "@eaDir/x", ".Trash-1000", ".local/share/Trash", "Old", "2019/raw", "2020/raw":
        write_samples(folder / place, ["cat"])
    (folder / "keep/._cat.jpg").write_text("resource fork")
    cli("ingest", folder, "--exclude", "old", "--exclude", "2019/raw")
    assert paths(empty, folder) == ["2020/raw/cat.jpg", "keep/cat.jpg"] and not reasons()
    cli("ingest", folder)
    assert cli_json("sources", "list")[0]["excludes"] == ["old", "2019/raw"]
    cli("sources", "add", folder, "--exclude", "20*")
    cli("ingest")
    assert paths(empty, folder) == ["Old/cat.jpg", "keep/cat.jpg"]


def test_sources_nest_and_are_removed_without_touching_files(empty, folder):
    cli("ingest", write_samples(folder, ["cat"]), write_samples(folder / "inner", ["rocket"]) / "rocket.jpg")
    cli("ingest", folder / "inner")
    assert [source["photos"] for source in cli_json("sources", "list")] == [1, 0, 1]
    cli("sources", "remove", folder)
    assert names(empty.search()) == ["rocket"] and (folder / "cat.jpg").exists()
    assert "not a source" in cli("sources", "remove", folder, fails=True)
    assert "no-such" in cli("ingest", folder / "no-such", fails=True)


def write_tar(path, mode, files):
    with tarfile.open(path, mode) as tar:
        for name, data in files.items():
            header = tarfile.TarInfo(name)
            header.size = len(data)
            tar.addfile(header, io.BytesIO(data))


def test_archives_are_read_as_streams(empty, folder):
    write_tar(
        folder / "00000.tar",
        "w",
        {"000.jpg": CAT, "000.json": b"{}", "000.txt": b"a cat", "001.jpg": b"oops"},
    )
    write_tar(folder / "more.tar.gz", "w:gz", {"../../up.jpg": ROCKET})
    for name in "trip.zip", "letter.docx":
        with zipfile.ZipFile(folder / name, "w", zipfile.ZIP_DEFLATED) as zipped:
            zipped.writestr("day 1/coffee.jpg", encoded(sample("coffee")))
            zipped.writestr("__MACOSX/._coffee.jpg", "fork")
    assert cli("ingest", folder).endswith("images: 3\n") and reasons().keys() == {"001.jpg"}
    assert paths(empty, folder) == [
        "00000.tar/000.jpg",
        "more.tar.gz/__/__/up.jpg",
        "trip.zip/day 1/coffee.jpg",
    ]
    assert {empty.original(hit.id) for hit in empty.search()} > {CAT, ROCKET} and len(
        list(folder.iterdir())
    ) == 4

    write_tar(folder / "00000.tar", "w", {"002.jpg": ROCKET})
    (folder / "trip.zip").unlink()
    cli("ingest", "--segmenter", "layers")
    assert paths(empty, folder) == ["00000.tar/002.jpg", "more.tar.gz/__/__/up.jpg"] and not reasons()


def test_a_cut_off_archive_gives_what_it_has(empty, folder):
    write_tar(folder / "shard.tar", "w", {"cat.jpg": CAT, "rocket.jpg": ROCKET})
    os.truncate(folder / "shard.tar", len(CAT) + 9000)
    (folder / "page.zip").write_text("<html>")
    cli("ingest", folder)
    assert names(empty.search()) == ["cat"] and reasons().keys() == {"shard.tar", "rocket.jpg", "page.zip"}


FAULTY_WORKER = """
import ctypes, signal, time
from cbir.analysis import analyse
from cbir.executors import worker
def faulty(data, recipe, real=analyse.analyse):
    if data.endswith(b"crash"):
        ctypes.string_at(0)
    if data.endswith(b"hang"):
        signal.alarm(min(signal.alarm(0), 1))  # Brings the worker's alarm forward, if it has set one.
        time.sleep(200)
    return real(data, recipe)
analyse.analyse = faulty
worker.work()
"""


def test_a_file_that_crashes_or_hangs_a_worker_costs_that_file_only(empty, folder, monkeypatch):
    monkeypatch.setattr(workers, "COMMAND", [sys.executable, "-c", FAULTY_WORKER])
    write_samples(folder)
    for fault in "crash", "hang":
        (folder / f"{fault}.jpg").write_bytes(CAT + fault.encode())
    cli("ingest", folder, "--workers", 2)
    assert (
        "SIGSEGV" in (said := reasons())["crash.jpg"]
        and "after 120 seconds" in said["hang.jpg"]
        and len(said) == 2
    )
    assert len(hits := empty.search()) == 7
    assert all(empty.search(image=hit.path, top=1)[0].id == hit.id for hit in hits)


def test_the_newest_files_come_first(empty, folder):
    for year, path in enumerate(sorted(write_samples(folder).iterdir())):
        os.utime(path, (year * 3e7,) * 2)
    cli("ingest", folder, "--workers", 1)
    assert names(sorted(empty.search(), key=lambda hit: hit.id)) == sorted(
        names(empty.search()), reverse=True
    )


def test_a_long_run_of_copies_is_stored_as_it_goes(empty, folder, monkeypatch):
    (folder / "0.jpg").write_bytes(CAT)
    for number in range(1, 60):
        (folder / f"{number}.jpg").hardlink_to(folder / "0.jpg")
    stored, take = [], Pipeline._take

    def one_by_one(pipeline, *file):
        wait([*pipeline._batcher._running, *pipeline._batcher._storing])
        stored.append(empty.status().photos)
        take(pipeline, *file)

    monkeypatch.setattr(Pipeline, "_take", one_by_one)
    monkeypatch.setattr("cbir.ingest.batch.MOST_OUTCOMES", 10)
    cli("ingest", folder)
    assert stored[-1] >= 45
