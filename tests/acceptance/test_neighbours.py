"""The embedded server beside other containers, copies of its folder, and what older versions left."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from running import CBIR, alive, cli, cli_json, eventually

from cbir import CbirError, Collection
from cbir.places import open_home
from cbir.storage import embedded, postmaster
from cbir.storage.cluster import RECORD, find_cluster

CONTAINER = ["unshare", "--pid", "--ipc", "--fork", "--mount-proc"]
IMPATIENT = "from cbir import cli; from cbir.storage import embedded; embedded.SILENCE = 0; cli.main()"


@pytest.fixture
def container():
    if not shutil.which("unshare") or subprocess.run([*CONTAINER, "true"], capture_output=True).returncode:
        pytest.skip("needs the right to make namespaces")
    return lambda *command: subprocess.run([*CONTAINER, *command], capture_output=True, text=True)


def pid_file(home):
    return find_cluster(home).data / "postmaster.pid"


def server_of(home):
    return psutil.Process(int(pid_file(home).read_text().split()[0]))


def sockets_of(home):
    return Path(pid_file(home).read_text().splitlines()[4])


def checkpointer_of(server):
    children = alive(server.children(), lambda child: (child, " ".join(child.cmdline())))
    return next(child for child, title in children if "checkpointer" in title)


def kill(server):
    family = [server, *server.children()]
    server.kill()
    eventually(lambda: not alive(family))


def copy_of(home, copy):
    """`cp -a`, of the database too if that is kept elsewhere."""
    subprocess.run(["cp", "-a", home, copy], check=True)
    if (copy / RECORD).exists():
        (copy / RECORD).unlink()
        database = find_cluster(open_home(copy)).folder
        subprocess.run(["cp", "-a", find_cluster(home).data, database], check=True)
    return copy


@contextmanager
def lockless_server(home):
    """A server as cbir 0.4.0 starts it, and a user of it."""
    with pytest.MonkeyPatch.context() as patch:
        start = subprocess.Popen
        patch.setattr(postmaster, "SOCKET_PREFIX", postmaster.LOCKLESS_PREFIX)
        patch.setattr(subprocess, "Popen", lambda *given, **named: start(*given, **named | {"pass_fds": ()}))
        patch.setitem(embedded.SETTINGS, "restart_after_crash", "on")
        user = embedded.EmbeddedServer(open_home(home))
        # No lock shows that it is starting, so wait as 0.4.0 does.
        begin = user._start
        patch.setattr(user, "_start", lambda *given: (begin(*given), eventually(lambda: is_ready(user))))
        user.conninfo()
    try:
        yield
    finally:
        user.leave()


def is_ready(user):
    return postmaster.read_pid_file(user._cluster.data).status == "ready"


@pytest.fixture(params=["current", "0.4.0"])
def running(request, home):
    with Collection() if request.param == "current" else lockless_server(home):
        yield server_of(home)


def test_another_container_uses_the_running_server_or_says_why_it_cant(running, home, container):
    before = pid_file(home).read_text()
    assert container(*CBIR, "pause").returncode == 0
    without_socket = ["sh", "-c", 'mount -t tmpfs tmpfs "$0" && exec "$@"', sockets_of(home)]
    refused = container(*without_socket, sys.executable, "-P", "-c", IMPATIENT, "status")
    assert refused.returncode == 1 and "another container" in refused.stderr
    assert pid_file(home).read_text() == before and alive([running])
    assert cli_json("status")["paused"]


def test_a_copy_of_a_running_home_gets_a_server_of_its_own(running, home, tmp_path):
    assert not cli_json("status")["paused"]
    with Collection(copy_of(home, tmp_path / "copy")) as copy:
        copy.sources.pause()
        assert server_of(copy.home) != running
    assert not cli_json("status")["paused"]
    assert server_of(home) == running and alive([running])


def test_a_killed_server_is_replaced_and_its_socket_folder_removed(running, home):
    sockets = sockets_of(home)
    with Collection() as photos:
        photos.sources.pause()
        kill(running)
        assert photos.status().paused
    assert not sockets.exists()


def test_the_files_of_a_killed_lockless_server_are_recovered_from(home):
    with lockless_server(home):
        cli("pause")
        kill(server_of(home))
    assert pid_file(home).exists() and cli_json("status")["paused"]


def test_no_second_server_starts_while_a_child_of_a_killed_one_lives(home, monkeypatch):
    with Collection():
        server, before = server_of(home), pid_file(home).read_text()
        child = checkpointer_of(server)
        child.suspend()
        try:
            server.kill()
            with monkeypatch.context() as patch:
                patch.setattr(embedded, "SILENCE", 0)
                eventually(lambda: not alive([server]))
                assert "in use" in cli("status", fails=True)
            assert pid_file(home).read_text() == before
        finally:
            child.kill()
        assert cli_json("status")["photos"] == 0


def test_a_backend_that_is_killed_before_the_last_user_leaves_wedges_nothing(home):
    with Collection() as photos:
        photos.sources.pause()
        server = server_of(home)
        with photos.database.transaction() as session:
            backend = session.value("backend")
        os.kill(backend, signal.SIGKILL)
    eventually(lambda: not alive([server]))
    assert cli_json("status")["paused"]


def test_a_server_that_is_stuck_in_its_shutdown_is_replaced(running, home, monkeypatch):
    cli("pause")
    monkeypatch.setattr(postmaster, "SHUTDOWNS", postmaster.SHUTDOWNS | {signal.SIGINT: 0, signal.SIGQUIT: 0})
    checkpointer_of(running).suspend()
    running.send_signal(signal.SIGINT)
    eventually(lambda: "stopping" in pid_file(home).read_text())
    assert cli_json("status")["paused"]
    assert not alive([running])


def test_a_home_whose_database_is_elsewhere_can_be_moved_but_its_copy_is_refused(tmp_path):
    (database := tmp_path / "database").mkdir()
    (first := tmp_path / "first").mkdir()
    (first / RECORD).write_text(f"{database}\n")
    assert find_cluster(first).folder == database
    with pytest.raises(CbirError, match="copies that name one database"):
        find_cluster(shutil.copytree(first, tmp_path / "copy"))
    assert find_cluster(first.rename(tmp_path / "moved")).folder == database
