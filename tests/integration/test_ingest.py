import shutil

from pictures import write_samples
from running import cli, cli_json, names


def test_a_bad_file_is_recorded_and_stops_nothing(empty, tmp_path):
    folder = write_samples(tmp_path / "photos", ["cat", "rocket"])
    (folder / "page.jpg").write_text("Not found")
    assert "2 photos" in cli("ingest", folder)
    assert cli_json("status").items() >= {"photos": 2, "skipped": 1, "pending": 0}.items()
    ((path, reason),) = [entry.values() for entry in cli_json("skipped")]
    assert path == str(folder / "page.jpg") and "not an image" in reason


def test_a_second_run_reads_nothing_that_is_unchanged(empty, tmp_path, monkeypatch):
    cli("ingest", write_samples(tmp_path / "photos", ["cat"]))
    monkeypatch.delattr("cbir.ingest.pipeline.Pipeline._begin")
    assert "1 photo" in cli("ingest", tmp_path / "photos")


def test_copies_are_one_photo_with_two_paths(empty, tmp_path):
    folder = write_samples(tmp_path / "photos", ["cat"])
    shutil.copy(folder / "cat.jpg", folder / "twin.jpg")
    cli("ingest", folder)
    (hit,) = empty.search(image=folder / "cat.jpg")
    assert names([hit]) == ["cat"] and len(hit.paths) == 2
    assert empty.status().photos == 2


def test_a_missing_folder_is_named(empty, tmp_path):
    assert "no-such" in cli("ingest", tmp_path / "no-such", fails=True)
