"""A running server at 10,000 photos: the search command beside rclip's, memory with words on, and many clients."""

import itertools
import os
import shutil
import sqlite3
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
from harness import CBIR, heading, linked, machine, rclip_parser, row, run, serving, timed
from queries import filtered, queries
from synthetic import large, public_photos

SIZE, CLIENTS, SECONDS = 10_000, 8, 120


def beside_rclip(photos, examples):
    """rclip indexes one photo, and its row is repeated with random vectors."""
    with tempfile.TemporaryDirectory() as scratch:
        data = shutil.copytree(
            options.rclip_data, Path(scratch) / "data", ignore=shutil.ignore_patterns("db.*")
        )
        (folder := Path(scratch) / "photos").mkdir()
        shutil.copy(examples[0], folder)

        def rclip(*arguments):
            environment = os.environ | {"RCLIP_DATADIR": str(data)}
            subprocess.run(
                [options.rclip, *arguments], cwd=folder, env=environment, check=True, capture_output=True
            )

        rclip(examples[0])
        with closing(sqlite3.connect(data / "db.sqlite3")) as index, index:
            ((vector,),) = index.execute("SELECT vector FROM images")
            index.executemany(
                "INSERT INTO images (filepath, modified_at, size, vector) VALUES (?, 0, 0, ?)",
                (
                    (f"{folder}/{n}.jpg", np.random.rand(len(vector) // 4).astype("f4").tobytes())
                    for n in range(1, SIZE)
                ),
            )
        pairs = [
            (timed(run, photos.home, "search", "--image", one), timed(rclip, "-n", one)) for one in examples
        ]
    ours, theirs = (statistics.median(times[1:]) for times in zip(*pairs, strict=True))
    return f"{ours:.2f} s against {theirs:.2f} s: {theirs / ours:.1f} times"


def memory(server):
    """Of the web process, the daemon and its workers. Pages that they share count once."""
    family = [psutil.Process(server.pid), *psutil.Process(server.pid).children(recursive=True)]
    return sum(process.memory_full_info().pss for process in family if process.name() != "postgres") / 1e6


def many_clients(photos, call, bodies):
    folders = [options.data / name for name in ("corel1k", "ade20k-landscapes", "holidays")]
    deadline, turns = time.monotonic() + SECONDS, itertools.cycle(bodies)

    def client(_):
        return [timed(call, "search", next(turns)) for _ in iter(lambda: time.monotonic() < deadline, False)]

    environment = os.environ | {"CBIR_HOME": str(photos.home)}
    with subprocess.Popen([*CBIR, "ingest", *folders], env=environment, stderr=subprocess.DEVNULL) as ingest:
        try:
            with ThreadPoolExecutor(CLIENTS) as clients:
                times = np.concatenate(
                    list(clients.map(client, range(CLIENTS)))
                )  # An error ends the benchmark.
            added = photos.status().photos - SIZE
            assert ingest.poll() is None
        finally:
            ingest.terminate()
    for folder in folders:
        photos.sources.remove(folder)
    median, worse = 1000 * np.percentile(times, [50, 95])
    return f"{len(times):,} answers, no error, {added} ingested; median {median:.0f} ms, 95th percentile {worse:.0f}"


if __name__ == "__main__":
    options = rclip_parser(__doc__).parse_args()
    print(machine())
    heading("At 10,000 photos", "Measured")
    fresh = public_photos(options.data)[1][1::2]
    with large(options, SIZE) as photos:
        kinds, used = queries(photos, options.data), {}
        for words, new in ("off", fresh[10:30]), ("on", fresh[30:50]):
            run(photos.home, "words", "enable" if words == "on" else "disable")
            with linked(options, f"new {words}", new) as files, serving(photos.home, files) as (server, call):
                while photos.status().photos < SIZE + len(new) or photos.status().words_pending:
                    time.sleep(0.2)
                for kind in [kind for kind in kinds if words == "on" or not kind.endswith(("text", "word"))]:
                    for body in kinds[kind][:5]:
                        call("search", body)
                used[words] = memory(server)
                row(
                    f"`cbir search --image` against `rclip -n`, words {words}",
                    beside_rclip(photos, fresh[:8]),
                )
                photos.sources.remove(files)
        row(
            "Memory of all of `cbir serve` but Postgres, MB: words off; on",
            f"{used['off']:.0f}; {used['on']:.0f}",
        )
        bodies = [body for group in zip(*kinds.values(), strict=False) for body in group]
        with serving(photos.home, "--no-daemon") as (_, call):
            row(
                f"{CLIENTS} clients, all kinds of query, while ingesting",
                many_clients(photos, call, bodies + filtered(bodies)),
            )
