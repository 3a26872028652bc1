"""Search through HTTP in large collections, and what they take of disk and memory.

With --baseline, another installation of cbir answers each query too, on collections that its own synthetic.py made.
"""

import itertools
import re
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import psutil
from harness import CBIR, heading, machine, parser, row, serving, timed
from queries import KINDS, WITH_A_MODEL, filtered, queries
from synthetic import large

CLIENTS, SECONDS, CROWDED_SIZE = 8, 20, 100_000
SIZES = """
SELECT sum(pg_total_relation_size(oid)) FROM pg_class
WHERE relnamespace = 'cbir'::regnamespace AND relkind = 'r' AND relname <> 'thumbnail'
"""


def spreads(columns):
    """Each server's median and 95th percentile, and then the baseline's over ours."""
    figures = [1000 * np.percentile(times, [50, 95]) for times in columns]
    ratios = [f"{a:.1f} ({b:.1f})" for a, b in (other / figures[0] for other in figures[1:])]
    return [*(f"{a:.0f} ({b:.0f})" for a, b in figures), *ratios]


def in_turn(name, calls, bodies):
    """Each server takes each query in turn, so that the machine's moods fall on all alike."""
    times = [[timed(call, "search", body) for call in calls] for body in bodies]
    row(name, *spreads(zip(*times[1:], strict=True)))


def answers_a_second(call, bodies):
    turns, deadline = itertools.cycle(bodies), time.monotonic() + SECONDS / 3

    def client(_):
        return sum(
            bool(call("search", next(turns))) for _ in iter(lambda: time.monotonic() < deadline, False)
        )

    start = time.monotonic()
    with ThreadPoolExecutor(CLIENTS) as clients:
        return sum(clients.map(client, range(CLIENTS))) / (time.monotonic() - start)


def crowded(name, calls, kinds):
    bodies = [body for group in zip(*kinds, strict=False) for body in group]
    bodies = [body for pair in zip(bodies, filtered(bodies[1:] + bodies[:1]), strict=True) for body in pair]
    runs = [[answers_a_second(call, bodies[start::3]) for call in calls] for start in range(3)]
    rates = [statistics.median(column) for column in zip(*runs, strict=True)]
    row(f"Answers a second to {CLIENTS} clients, {name}", *rates, *(rates[0] / other for other in rates[1:]))


@contextmanager
def servers(homes, body):
    """Their processes and calls, once each has loaded its index."""
    with ExitStack() as stack:
        started = []
        for command, home in homes:
            server, call = stack.enter_context(serving(home, "--no-daemon", cbir=command))
            call("search", body)
            while psutil.Process(server.pid).cpu_percent(2) > 2:
                pass
            started.append((server, call))
        yield zip(*started, strict=True)


def peak_megabytes(server):
    status = Path(f"/proc/{server.pid}/status").read_text()
    return round(int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6)


def measure(photos, size):
    homes = [(CBIR, photos.home)]
    if options.baseline:
        homes.append(([options.baseline[0]], Path(options.baseline[1]) / photos.home.name))
    heading(
        f"{size:,} photos: median ms (95th percentile)",
        "cbir",
        *["Baseline", "Ratio"] * bool(options.baseline),
    )
    kinds, others = (queries(photos, options.data, seed) for seed in (0, 1))
    with servers(homes, kinds["object"][0]) as (processes, calls):
        for kind in options.kinds:
            in_turn(kind, calls, kinds[kind])
            in_turn(f"{kind}, with a filter", calls, filtered(others[kind]))
        row("The web process's peak memory, MB", *map(peak_megabytes, processes))
        if size == CROWDED_SIZE:
            fresh = queries(photos, options.data, 2)
            crowded("all kinds", calls, fresh.values())
            crowded(
                "the kinds that run no model",
                calls,
                [fresh[kind] for kind in KINDS if kind not in WITH_A_MODEL],
            )
    with photos.database.transaction() as session:
        row("Database, kB a photo", float(session.connection.execute(SIZES).fetchone()[0]) / 1000 / size)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--sizes", type=int, nargs="+", default=[100_000, 1_000_000])
    arguments.add_argument("--kinds", nargs="+", default=KINDS)
    arguments.add_argument(
        "--baseline", nargs=2, metavar=("COMMAND", "KEPT"), help="its `cbir`, and its --keep folder"
    )
    options = arguments.parse_args()
    print(machine())
    for size in options.sizes:
        with large(options, size) as photos:
            measure(photos, size)
