"""Batches for a GPU, here on the CPU provider; and a real Dask cluster, as separate processes on 127.0.0.1."""

import json
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack

import numpy as np
import psutil
import pytest
from pictures import encoded, sample, scene, write_samples
from running import cli, cli_json, eventually

from cbir import Collection
from cbir.analysis.analyse import analyse
from cbir.analysis.recipe import Recipe
from cbir.arrays import unit
from cbir.errors import CbirError
from cbir.executors import accelerator
from cbir.executors.cluster import Cluster
from cbir.executors.tasks import Analyse
from cbir.executors.workers import Workers
from cbir.models import runtime
from cbir.models.dinov2 import graph_file


def test_requests_that_wait_together_run_as_one_batch_for_each_shape(monkeypatch):
    real, sizes, go = runtime.session(graph_file(False), runtime.CPU), [], threading.Event()

    class Held:
        def run(self, _, inputs):
            go.wait()
            sizes.append(len(inputs["patches"]))
            return real.run(None, inputs)

    monkeypatch.setattr(accelerator, "session", lambda *_: Held())
    random, device = np.random.default_rng(0), accelerator.Accelerator(runtime.CPU)
    inputs = [
        {
            name: random.normal(size=(1, tokens, n)).astype(np.float32)
            for name, n in (("patches", 588), ("positions", 384))
        }
        for tokens in (5, 9, 7, 9, 9, 7)
    ]
    futures = [device.submit(accelerator.Request(graph_file(False), one)) for one in inputs]
    go.set()
    for one, future in zip(inputs, futures, strict=True):
        np.testing.assert_allclose(future.result(), real.run(None, one)[0], atol=1e-3)
    device.close()
    assert sum(sizes) == 6 and max(sizes) >= 2


def test_workers_that_share_an_accelerator_agree_with_the_processor(monkeypatch):
    monkeypatch.setattr("cbir.executors.workers.find_gpu", lambda: accelerator.Accelerator(runtime.CPU))
    files = [encoded(sample(name)) for name in ("cat", "rocket", "coffee", "astronaut")]
    with Workers(3) as workers:
        for data, future in [(data, workers.submit(Analyse(Recipe()), data)) for data in files]:
            cosine = unit(future.result().descriptor[:768]) @ unit(analyse(data, Recipe()).descriptor[:768])
            assert 0.99 < cosine < 0.9999  # The accelerator's weights aren't rounded to 8 bits.
        monkeypatch.setattr(accelerator, "session", lambda *_: 1 / 0)
        with pytest.raises(CbirError, match="The GPU failed") as failure:
            workers.submit(Analyse(Recipe()), files[0]).result()
    assert type(failure.value) is CbirError  # So the file isn't skipped as unreadable.


@pytest.fixture
def dask(tmp_path):
    """The scheduler's address, its process, and two workers' processes."""
    with ExitStack() as stack:

        def start(program, *options):
            command = [
                sys.executable,
                "-m",
                f"distributed.cli.dask_{program}",
                "--host",
                "127.0.0.1",
                "--no-dashboard",
            ]
            command += [
                "--dashboard-address",
                "127.0.0.1:0",
                "--scheduler-file",
                tmp_path / "dask.json",
                *options,
            ]
            process = stack.enter_context(psutil.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))
            stack.callback(lambda: process.poll() is None and process.kill())
            return process

        scheduler = start("scheduler", "--port", "0")
        workers = [
            start("worker", "--no-nanny", "--nthreads", "1", "--local-directory", tmp_path) for _ in range(2)
        ]
        eventually(
            lambda: (tmp_path / "dask.json").exists() and (tmp_path / "dask.json").read_text().endswith("}")
        )
        yield json.loads((tmp_path / "dask.json").read_text())["address"], scheduler, workers


def contents(photos):
    """All but the candidates' degrees, whose last bit depends on the batch that they were worked out in."""
    found = {}
    for photo in photos.search(top=100):
        seen = photos.describe(photo.id)
        regions = [(region.label, region.features) for region in seen.regions]
        found[photo.path] = regions, seen.region_map.tolist(), photos.thumbnail(photo.id)
    with photos.database.transaction() as session:
        rows = "SELECT vector::text, codes FROM region_embedding JOIN descriptor USING (photo_id)"
        return found, photos.skipped(), sorted(session.connection.execute(rows))


@pytest.fixture
def pile(tmp_path):
    folder = write_samples(tmp_path / "pile")
    for seed in range(33):
        (folder / f"{seed}.jpg").write_bytes(
            encoded(scene("sky", ("grass", [0, 0.3 + seed / 100, 1, 1]), seed=seed)[0])
        )
    (folder / "cut.jpg").write_bytes(encoded(sample("cat"))[:900])
    return folder


def test_a_cluster_that_loses_a_worker_gives_the_same_collection_as_a_local_run(
    empty, dask, pile, new_database, monkeypatch
):
    address, _, workers = dask
    futures, in_flight, submit = [], [], Cluster.submit

    def watched(*job):
        futures.append(submit(*job))
        in_flight.append(sum(not future.done() for future in futures))
        if len(futures) == 20:
            workers[0].kill()
        return futures[-1]

    monkeypatch.setattr(Cluster, "submit", watched)
    cli("ingest", pile, "--cluster", address)
    assert len(futures) == 41 and max(in_flight) <= 16 and cli_json("status")["photos"] == 40
    monkeypatch.setenv("CBIR_DATABASE_URL", new_database())
    cli("ingest", pile)
    with Collection() as local:
        assert contents(empty) == contents(local)


def test_a_cluster_that_goes_away_is_an_error_and_loses_nothing(empty, dask, pile, monkeypatch):
    address, scheduler, _ = dask
    submit = Cluster.submit
    monkeypatch.setattr(
        Cluster, "submit", lambda *job: (submit(*job), scheduler.poll() is None and scheduler.kill())[0]
    )
    assert "The cluster failed" in cli("ingest", pile, "--cluster", address, fails=True)
    assert cli_json("status")["skipped"] == 0 and "collection: 40" in cli("ingest")


def test_a_wrong_address_is_named(empty, pile, monkeypatch):
    monkeypatch.setattr("cbir.executors.cluster.CONNECT_SECONDS", 0.5)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        for address in f"127.0.0.1:{unanswered.getsockname()[1]}", "pigeon://127.0.0.1:1":
            assert address in cli("ingest", pile, "--cluster", address, fails=True)
    assert "--workers" in cli("ingest", "--cluster", "127.0.0.1", "--workers", 2, fails=True)
