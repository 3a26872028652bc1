"""The embedded database, and the life of `cbir serve`."""

import os
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import psutil
import pytest
from pictures import write_samples
from running import CBIR, ROOT, alive, cli, cli_json, eventually, serving

from cbir import Collection
from cbir.storage.cluster import find_cluster


def postmaster(home):
    return psutil.Process(int((find_cluster(home).data / "postmaster.pid").read_text().split()[0]))


@pytest.mark.parametrize(
    "number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda number: number.name
)
def test_serve_ingests_a_folder_and_leaves_no_process_behind(samples, number):
    with serving(samples) as server:
        server.wait_for(photos=7)
        family = server.family()
        assert "postgres" in alive(family)
        os.killpg(server.process.pid, number)
        server.process.wait(60)
        assert alive(family) == []


def test_the_daemon_and_the_database_follow_a_killed_server(samples):
    with serving(samples) as server:
        server.wait_for(photos=7)
        family = server.family()
        server.process.kill()
        eventually(lambda: not alive(family))


SLOW_MODEL = """
import time
from cbir import Collection, cli
Collection.describe = lambda *_: (print("loading", flush=True), time.sleep(2), print("loaded"))
cli.main()
"""


def test_a_server_that_is_stopped_at_once_lets_its_model_finish_loading(empty):
    """ONNX Runtime aborts the process if Python exits while it is at work."""
    with serving("--no-daemon", command=[sys.executable, "-P", "-c", SLOW_MODEL]) as server:
        assert "loading\n" in server.process.stdout
        server.process.terminate()
        assert server.process.stdout.read().endswith("loaded\n")


def test_serve_listens_on_loopback_only_and_takes_in_new_files(tmp_path):
    with serving(write_samples(tmp_path / "photos", ["cat"])) as server:
        server.wait_for(photos=1)
        write_samples(tmp_path / "photos/later", ["rocket"])
        server.wait_for(photos=2)
        sockets = [c for own in alive(server.family(), psutil.Process.net_connections) for c in own]
        assert [c.laddr.ip for c in sockets if c.status == psutil.CONN_LISTEN] == ["127.0.0.1"]


def test_the_server_is_shared_private_and_stopped_by_the_last_to_leave(home):
    with Collection() as first:
        server = postmaster(home)
        subprocess.run([*CBIR, "status"], check=True)
        with Collection():
            first.close()
            assert alive([server])
            sockets = server.cmdline()[server.cmdline().index("-k") + 1]
            assert {
                Path(path).stat().st_mode & 0o777 for path in (home, sockets, find_cluster(home).folder)
            } == {0o700}
            assert server.uids().real != 0
    assert not alive([server])


def test_a_stale_lock_that_names_a_living_process_is_recovered_from(home):
    with Collection():
        server, lock = postmaster(home), find_cluster(home).data / "postmaster.pid"
        family = [server, *server.children()]
        server.kill()
        eventually(lambda: not alive(family))
    lock.write_text(f"{os.getpid()}\n" + lock.read_text().partition("\n")[2])
    assert cli_json("status")["photos"] == 0


def test_a_long_home_among_other_files_works_and_keeps_its_permissions(tmp_path):
    folder = tmp_path / ("long ü name " * 12).strip()
    folder.mkdir()
    folder.chmod(0o755)
    (folder / "notes.txt").touch()
    with Collection(folder) as photos:
        assert photos.status().photos == 0
    assert folder.stat().st_mode & 0o777 == 0o755


def test_a_wrong_database_url_is_explained_without_its_password(monkeypatch, new_database):
    monkeypatch.setenv("CBIR_DATABASE_URL", new_database().replace("p%40ss", "secret"))
    assert "password authentication failed" in (said := cli("status", fails=True))
    monkeypatch.setenv("CBIR_DATABASE_URL", "postgres:/me:secret@host")
    assert "secret" not in said + cli("status", fails=True)


def test_a_model_that_cant_be_had_is_an_error_that_names_the_ways_out(empty, samples, tmp_path):
    environment = os.environ | {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    environment |= {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path)}
    done = subprocess.run([*CBIR, "ingest", samples], env=environment, capture_output=True, text=True)
    assert done.returncode == 1
    assert "--encoder none" in done.stderr and "CBIR_MODEL_FOLDER" in done.stderr
    assert empty.status().skipped == 0


def test_the_wheel_has_one_import_name_and_every_file(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(
        ROOT,
        source,
        ignore=shutil.ignore_patterns(".*", "node_modules", "build", "*.egg-info", "__pycache__"),
    )
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source], check=True
    )
    packed = {
        name for name in zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist() if ".dist-info" not in name
    }
    wanted = {
        ("" if folder == "cbir" else "cbir/") + str(path.relative_to(source))
        for folder in ("cbir", "ingest", "sql", "web")
        for path in (source / folder).rglob("*")
        if path.is_file()
    }
    assert packed == wanted
