"""Nothing that a command prints can take over the terminal."""

import os
import pty
import subprocess
import sys

import pytest
from pictures import encoded, sample
from running import CBIR, cli
from tqdm import tqdm

from cbir.commands.escaping import escape_output

NAME = "a\x1b]0;title\x07\x9b2J\r\u202e.jpg"
SHOWN = r"a\x1b]0;title\x07\x9b2J\r\u202e.jpg"


@pytest.mark.parametrize(
    "arguments",
    [["describe", NAME], ["sources", "add", NAME], ["status", NAME], [NAME], ["search", "--top", NAME]],
    ids=["a file", "a source", "an extra argument", "a command", "an option's value"],
)
def test_errors_show_escapes_as_text(empty, arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert SHOWN in cli(*arguments, fails=True)


@pytest.mark.parametrize("encoding", ["ascii", "latin-1"])
def test_escapes_are_shown_as_text_in_any_encoding(encoding):
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    assert (
        SHOWN.encode() in subprocess.run([*CBIR, "status", NAME], env=environment, capture_output=True).stderr
    )


def test_a_file_name_cant_add_a_line_to_an_error(empty):
    assert len(cli("describe", "a\nDone.", fails=True).splitlines()) == 1


def test_any_module_may_print_and_progress_bars_still_redraw(capsys, monkeypatch):
    with monkeypatch.context() as patch:
        for name in "stdout", "stderr":
            patch.setattr(sys, name, getattr(sys, name))  # So that they are put back.
        escape_output()
        print(NAME, "é\udcff")
        with tqdm(desc="upper"), tqdm(desc=NAME):
            pass
    out, err = capsys.readouterr()
    assert out == SHOWN + " é\\udcff\n"
    assert "\rupper" in err and f"\r{SHOWN}" in err and "\x1b[A" in err


def test_bare_paths_are_exact_in_a_pipe_and_escaped_on_a_terminal(empty, tmp_path):
    (path := tmp_path / NAME).write_bytes(encoded(sample("cat")))
    cli("ingest", path)
    command = [*CBIR, "search", "--folder", tmp_path, "--paths"]
    assert subprocess.check_output(command) == os.fsencode(path) + b"\n"

    screen, terminal = pty.openpty()
    subprocess.run(command, stdout=terminal, check=True)
    shown = b""
    while not shown.endswith(b"\n"):
        shown += os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)
    assert shown.decode().rstrip() == f"{tmp_path}/{SHOWN}"
