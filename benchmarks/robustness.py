"""The daemon under strain: random kills, the wait for a new file, a rescan, and memory over a long import."""

import os
import random
import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from harness import CBIR, heading, machine, parser, row, run, temporary_home

from cbir import Collection, doctor
from cbir.storage.cluster import find_cluster

KILLS, FILES, IMPORTED = 50, 100_000, 10_000


def start(home, *arguments):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return psutil.Popen(
        [*CBIR, "ingest", *map(str, arguments)], env=os.environ | {"CBIR_HOME": str(home)}, **quiet
    )


@contextmanager
def distinct_copies(count):
    with tempfile.TemporaryDirectory() as folder:
        for number in range(count):
            (Path(folder) / f"{number}.jpg").write_bytes(
                corel[number % len(corel)].read_bytes() + b"%d" % number
            )
        yield Path(folder)


def contents(home):
    with Collection(home) as photos:
        assert all(finding.ok for finding in doctor.examine(photos))
        return sorted(
            (tuple(hit.paths), photos.describe(hit.id).region_map.tobytes())
            for hit in photos.search(top=10_000)
        )


def kills():
    chance, done = random.Random(0), []
    with distinct_copies(600) as folder, temporary_home() as clean, temporary_home() as home:
        run(clean, "ingest", folder)
        process = start(home, folder)
        while len(done) < KILLS:
            time.sleep(chance.uniform(0.2, 2.2))
            if process.poll() == 0:  # It finished between kills, so it gets the work to do again.
                run(home, "sources", "remove", folder)
            if process.poll() is not None:
                process = start(home, folder)
                continue
            with suppress(psutil.Error, FileNotFoundError, IndexError):
                victim = chance.choice(["ingest", "worker", "Postgres"])
                if victim == "Postgres":
                    psutil.Process(
                        int((find_cluster(home).data / "postmaster.pid").read_text().split()[0])
                    ).kill()
                elif victim == "worker":
                    chance.choice([child for child in process.children() if "python" in child.name()]).kill()
                else:
                    process.kill()
                    process.wait()
                    process = start(home, folder)
                done.append(victim)
        process.wait()
        run(home, "ingest", folder)
        wanted, found = contents(clean), contents(home)
    counts = ", ".join(f"{done.count(victim)} of {victim}" for victim in sorted(set(done)))
    row(
        f"{KILLS} kills ({counts}): photos lost, doubled or different",
        f"{len(set(wanted) ^ set(found)) + len(found) - len(set(found))} of {len(wanted)}",
    )


def landing():
    with distinct_copies(20) as folder, temporary_home() as home, Collection(home) as photos:
        process, waits = start(home, "--watch", folder), []
        for number, photo in enumerate(corel[100:110], 20):
            while photos.status().photos < number:
                time.sleep(0.05)
            time.sleep(random.random())
            (folder / f"new-{number}.jpg").write_bytes(photo.read_bytes())
            landed = time.perf_counter()
            while len(photos.search(top=99)) <= number:
                time.sleep(0.02)
            waits.append(time.perf_counter() - landed)
        process.terminate()
        process.wait()
    row(
        "Seconds until a new file is searchable: median, worst of 10",
        f"{statistics.median(waits):.2f}, {max(waits):.2f}",
    )


def seconds(work):
    begun = time.perf_counter()
    work()
    return time.perf_counter() - begun


def rescan():
    """The files are hard links to one small photo's copies. A scan sees only paths and stamps."""
    with distinct_copies(1) as folder, temporary_home() as home, Collection(home):
        for number in range(FILES):
            place = folder / str(number // 100)
            if number % 100 == 0:
                place.mkdir()
                (place / "0.jpg").write_bytes(tiny)
            else:
                (place / f"{number}.jpg").hardlink_to(place / "0.jpg")
        run(home, "ingest", folder)
        find = ["find", folder, "-type", "f", "-exec", "stat", "-c", "%n %s %Y", "{}", "+"]
        runs = [
            (
                seconds(lambda: run(home, "ingest", folder)),
                seconds(lambda: subprocess.run(find, stdout=subprocess.DEVNULL)),
            )
            for _ in range(3)
        ]
    ours, theirs = map(statistics.median, zip(*runs, strict=True))
    row(
        f"`cbir ingest` of {FILES:,} unchanged files, over `find` with `stat`",
        f"{ours / theirs:.1f} ({ours:.2f} s, {theirs:.2f} s)",
    )


def memory():
    with distinct_copies(IMPORTED) as folder, temporary_home() as home, Collection(home) as photos:
        process, peaks = start(home, folder), {IMPORTED // 10: 0, IMPORTED: 0}
        while process.poll() is None:
            with suppress(psutil.Error):
                used, count = (
                    sum(p.memory_info().rss for p in [process, *process.children()]),
                    photos.status().photos,
                )
                peaks = {limit: max(peak, used * (count <= limit)) for limit, peak in peaks.items()}
            time.sleep(0.5)
    for limit, peak in peaks.items():
        row(f"Peak MB of the ingest and its workers, up to {limit:,} photos", round(peak / 1e6))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (kills, landing, rescan, memory)}
    arguments = parser(__doc__)
    arguments.add_argument("--only", choices=parts, action="append")
    options = arguments.parse_args()
    corel = sorted((options.data / "corel1k/images").iterdir())
    tiny = (options.data / "formats/jpeg/testorig.jpg").read_bytes()
    print(machine())
    heading("What", "Measured")
    for name in options.only or parts:
        parts[name]()
