"""Paths as users type them."""

import os

import pytest

from cbir.errors import BadInput
from cbir.files import read_file, whole_path


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "me"))
    (tmp_path / "loop").symlink_to("loop")


@pytest.mark.parametrize("use", [whole_path, lambda path: read_file(path, 1)])
@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("", "empty"),
        ("~nosuch/photos", "no user 'nosuch'"),
        ("a\0b", "NUL"),
        ("~a\0b", "NUL"),
        ("\ud800", "no file name can"),
        ("x" * 300, "too long"),
        ("x/" * 3000, "too long"),
        ("loop", "symbolic links"),
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_a_bad_path_is_refused_with_its_cause(use, path, cause):
    with pytest.raises(BadInput, match=cause):
        use(path)


def test_a_path_is_made_whole_whether_or_not_it_exists(tmp_path):
    (tmp_path / "~draft").mkdir()
    (tmp_path / "link").symlink_to("target")
    typed = {"~/a": "me/a", "~draft/a": "~draft/a", "./~b": "~b", "link/a": "target/a", "\udcff": "\udcff"}
    assert [whole_path(path) for path in typed] == [tmp_path / path for path in typed.values()]


def test_a_working_folder_that_is_gone_is_named_as_the_cause(tmp_path):
    (tmp_path / "gone").mkdir()
    os.chdir("gone")
    (tmp_path / "gone").rmdir()
    with pytest.raises(BadInput, match="working folder"):
        whole_path("photos")


def test_a_pipe_can_be_read():
    reader, writer = os.pipe()
    os.write(writer, b"text")
    os.close(writer)
    assert read_file(f"/dev/fd/{reader}", 10) == b"text"
    os.close(reader)
