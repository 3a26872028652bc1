"""The daemon, through changes, kills and a full disk."""

import os
import shutil
import subprocess
import sys
import time

import psutil
import psycopg
import pytest
from cbir.ingest import watcher
from pictures import SAMPLES, encoded, sample, write_samples
from running import CBIR, alive, cli, eventually, names, serving

from cbir import Collection, doctor
from cbir.places import open_home
from cbir.storage.cluster import find_cluster

COUNT = 70
# Ingests in small batches, and stops itself after the first. However quick the machine, work is then left.
HALTING = """
import functools, os, signal
from cbir.cli import main
from cbir.ingest import batch, pipeline
halt_once = functools.cache(lambda: os.kill(os.getpid(), signal.SIGSTOP))
batch.BATCH, pipeline.Pipeline._report = 4, lambda *_: halt_once()
main()
"""


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    folder = tmp_path_factory.mktemp("many")
    for number in range(COUNT):
        (folder / f"{number}.jpg").write_bytes(
            encoded(sample(list(SAMPLES)[number % 7]).resize((300 + number, 200)))
        )
    return folder


def assert_whole(photos):
    assert sorted((int(*names([hit])), hit.width) for hit in photos.search(top=999)) == [
        (n, 300 + n) for n in range(COUNT)
    ]
    assert (photos.status().photos, photos.status().skipped, photos.status().pending) == (COUNT, 0, 0)
    assert all(finding.ok for finding in doctor.examine(photos) if finding.check != "disk")


def ingesting(*arguments, command=CBIR):
    return psutil.Popen(
        [*command, "ingest", *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )


def kill_postgres(home):
    os.kill(int((find_cluster(home).data / "postmaster.pid").read_text().split()[0]), 9)


@pytest.mark.parametrize("victim", ["ingest", "worker", "postgres"])
def test_a_kill_ends_in_the_same_collection(many, home, victim):
    with Collection() as photos:
        process = ingesting(many, "--workers", 2, command=[sys.executable, "-P", "-c", HALTING])
        eventually(lambda: process.status() == psutil.STATUS_STOPPED)
        assert 0 < photos.status().photos < COUNT
        if victim == "postgres":
            kill_postgres(home)
        else:
            (process if victim == "ingest" else process.children()[0]).kill()
        process.resume()
        process.communicate(timeout=120)
        assert process.returncode == (-9 if victim == "ingest" else 0)
        if victim == "ingest":
            cli("ingest", many)
        assert_whole(photos)


def test_two_ingests_at_once_from_the_very_start(many):
    processes = [ingesting(many, "--workers", 1) for _ in range(2)]
    assert [(process.communicate(timeout=120)[1], process.returncode)[1] for process in processes] == [0, 0]
    with Collection() as photos:
        assert_whole(photos)


def test_a_full_disk_loses_nothing(many, home, mount):
    cluster = find_cluster(open_home())
    disk = mount(cluster.folder, "size=200m,mode=700")
    cluster.hand_over(disk)
    with Collection() as photos:
        (disk / "ballast").write_bytes(bytes(shutil.disk_usage(disk).free - 500_000))
        said = cli("ingest", many, fails=True)
        assert "full" in said or "No space" in said
        (disk / "ballast").unlink()
        cli("ingest", many)
        assert_whole(photos)


def niceness_of_workers(server):
    seen = alive(server.family(), lambda process: (process.cmdline(), process.nice()))
    return [nice for command, nice in seen if "cbir.executors.worker" in command]


def test_the_daemon_follows_changes_pauses_and_outlives_its_database(tmp_path, home):
    folder, data = write_samples(tmp_path / "photos", ["cat"]), encoded(sample("rocket"))
    with serving(folder) as server:
        server.wait_for(photos=1)
        eventually(
            lambda: min(niceness_of_workers(server), default=-20) > os.nice(0)
        )  # One may still be starting.
        with (folder / "slow.jpg").open("wb", buffering=0) as slow:
            slow.write(data[:5000])
            time.sleep(1.5)
            assert server.call("/api/status")["photos"] == 1
            slow.write(data[5000:])
        server.wait_for(photos=2, skipped=0)

        cli("pause")
        (folder / os.fsdecode(b"caf\xe9.jpg")).write_bytes(encoded(sample("coffee")))
        eventually(lambda: server.call("/api/status")["pending"])
        time.sleep(1.5)
        assert server.call("/api/status").items() >= {"photos": 2, "paused": True}.items()
        cli("resume")
        server.wait_for(photos=3)

        kill_postgres(home)
        (folder / "cat.jpg").unlink()
        cli("sources", "add", write_samples(tmp_path / "more", ["flower", "pagoda"]))
        server.wait_for(photos=4)


def test_a_mount_that_sends_no_events_is_scanned_again(empty, tmp_path, monkeypatch):
    monkeypatch.setattr(watcher, "RESCAN_SECONDS", 0.5)
    monkeypatch.setattr(watcher.watchfiles, "watch", lambda *_, **__: iter(()))
    empty.sources.add([write_samples(tmp_path / "nas", ["cat"])])
    thread = watcher.Watcher(empty, empty.sources.all)
    thread.start()
    eventually(lambda: empty.status().pending == 1)
    write_samples(tmp_path / "nas", ["rocket"])
    eventually(lambda: empty.status().pending == 2)
    thread.stopping.set()
    thread.join()


def test_the_web_app_says_when_the_database_is_away(server, new_database):
    name = os.environ["CBIR_DATABASE_URL"].rpartition("/")[2]
    with psycopg.connect(new_database(), autocommit=True) as admin:
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        admin.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s", [name]
        )
        assert "The database is away" in server.call("/api/status")["error"]
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    server.wait_for(photos=14)
