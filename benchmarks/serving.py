"""A running server at 10,000 photos: the search command beside rclip's, and memory with words on."""

import os
import shutil
import sqlite3
import statistics
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
from harness import heading, linked, machine, rclip_parser, row, run, serving, timed
from queries import queries
from synthetic import large, public_photos

SIZE = 10_000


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
