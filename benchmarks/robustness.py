"""The daemon under strain: random kills, the wait for a new file, a rescan, and memory over a long import."""

import multiprocessing
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from harness import CBIR, heading, machine, parser, row, run, temporary_home

from cbir import CbirError, Collection, doctor
from cbir.storage.cluster import find_cluster

KILLS, FILES, IMPORTED = 300, 100_000, 10_000
KILLED_PHOTOS, KILLS_A_ROUND = 60, 15  # After a round, the ingest must finish, and its photos are compared.
HANG = 90  # Seconds. Whatever takes longer has hung, and ends the benchmark.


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


def server_state(data):
    """The postmaster of a data folder and its status, or None for both."""
    with suppress(psutil.Error, FileNotFoundError, IndexError, ValueError):
        lines = (data / "postmaster.pid").read_text().splitlines()
        server = psutil.Process(int(lines[0]))
        if str(data) in server.cmdline():
            return server, lines[7].strip() if len(lines) > 7 else "starting"
    return None, None


def add_source(home, folder, committed):
    with suppress(CbirError), Collection(home) as photos:
        photos.sources.add([folder])
        committed.value = True


class Trial:
    """One collection under fire. Short commands each add a source, and all that they committed must last."""

    def __init__(self, home, scratch):
        self.home, self.scratch, self.data = home, scratch, find_cluster(home).data
        self.chance, self.kills = random.Random(0), Counter()
        self.committed, self.failed, self.slowest = set(), 0, 0

    @contextmanager
    def command(self):
        """It is forked, so that it spends its time on the database and not on imports."""
        forking, folder = multiprocessing.get_context("fork"), tempfile.mkdtemp(dir=self.scratch)
        committed, begun = forking.RawValue("b"), time.perf_counter()
        process = forking.Process(target=add_source, args=(self.home, folder, committed), daemon=True)
        process.start()
        yield process, committed
        process.join(HANG)
        assert process.exitcode is not None, "a command hung"
        self.slowest = max(self.slowest, time.perf_counter() - begun)
        if committed.value:
            self.committed.add(folder)

    def killed(self, moment, victim):
        """Count a kill, and see that the next command works."""
        self.kills[moment, victim] += 1
        with self.command() as (process, committed):
            pass
        self.failed += bool(process.exitcode) or not committed.value

    def kill_in(self, server, victim):
        """Backends serve connections. The other children are the checkpointer, the startup process and so on."""
        if victim == "postmaster":
            server.kill()
            return
        is_wanted = victim == "backend"
        children = [c for c in server.children() if ("[local]" in " ".join(c.cmdline())) == is_wanted]
        self.chance.choice(children).kill()

    def kill_during_ingest(self, folder, count):
        """Up to `count` kills. Then the ingest is left to finish."""
        process, goal = start(self.home, folder), self.kills.total() + count
        while self.kills.total() < goal:
            time.sleep(self.chance.uniform(0, 0.7))
            if process.poll() == 0:
                return
            if process.poll() is not None:  # It was killed, or lost its database three times in a row.
                process = start(self.home, folder)
                continue
            victim = self.chance.choice(["ingest", *2 * ["worker", "postmaster", "backend", "other child"]])
            with suppress(psutil.Error, IndexError):
                if victim == "ingest":
                    process.kill()
                elif victim == "worker":
                    self.chance.choice([c for c in process.children() if "python" in c.name()]).kill()
                elif server := server_state(self.data)[0]:
                    self.kill_in(server, victim)
                else:
                    continue
                self.killed("ingesting", victim)
        if process.wait(HANG) != 0:
            assert start(self.home, folder).wait(HANG) == 0

    def kill_during(self, moment):
        """One kill, if the moment can be caught. "leaving" is between the last commit and the shutdown."""
        victims = ["backend"] if moment == "leaving" else ["command", "postmaster", "other child"]
        victim, is_done = self.chance.choice(victims), False
        with self.command() as (process, committed):
            deadline = time.monotonic() + HANG
            while process.is_alive() and not is_done and time.monotonic() < deadline:
                time.sleep(0.0005)
                server, status = server_state(self.data)
                if ("leaving" if status == "ready" and committed.value else status) == moment:
                    with suppress(psutil.Error, IndexError):
                        process.kill() if victim == "command" else self.kill_in(server, victim)
                        is_done = True
        if is_done:
            self.killed(moment, victim)

    def count(self, moment):
        return sum(count for (when, _), count in self.kills.items() if when == moment)


def kills():
    """Half of the kills fall in ingests. There is no encoder, since loading it would fill the time between them."""
    with (
        distinct_copies(KILLED_PHOTOS) as folder,
        temporary_home() as clean,
        temporary_home() as home,
        tempfile.TemporaryDirectory() as scratch,
    ):
        for place in clean, home:
            run(place, "ingest", folder, "--encoder", "none")
        wanted, trial, wrong = Counter(contents(clean)), Trial(home, Path(scratch).resolve()), []

        def compare():
            found = Counter(contents(home))
            wrong.append(((wanted - found) + (found - wanted)).total())

        for moment in "starting", "leaving", "stopping":
            while trial.count(moment) < KILLS // 6:
                trial.kill_during(moment)
            compare()
        while (left := KILLS - trial.kills.total()) > 0:
            with Collection(home) as photos:
                photos.sources.remove(folder)
            trial.kill_during_ingest(folder, min(left, KILLS_A_ROUND))
            compare()
        with Collection(home) as photos:
            lost = trial.committed - {source.path for source in photos.sources.states()}
        is_left_running = server_state(trial.data)[0] is not None
    for moment in "starting", "leaving", "stopping", "ingesting":
        victims = [f"{n} of {victim}" for (when, victim), n in sorted(trial.kills.items()) if when == moment]
        row(f"Kills while {moment}", f"{trial.count(moment)} ({', '.join(victims)})")
    row(f"Photos lost, doubled or different, in {len(wrong)} comparisons of {wanted.total()}", sum(wrong))
    row("Commits lost", f"{len(lost)} of {len(trial.committed)}")
    row("Commands that failed just after a kill", f"{trial.failed} of {trial.kills.total()}")
    row("Seconds of the slowest short command", trial.slowest)
    row("Servers left running", int(is_left_running))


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
