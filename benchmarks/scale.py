"""Search through HTTP in large collections, beside the plain pgvector recipe; and what they take of disk and memory."""

import re
import statistics
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import psutil
from harness import heading, machine, parser, row, serving, timed
from pgvector import Vector
from queries import filtered, queries
from synthetic import large

from cbir.storage.vectors import load_signatures

MOST_PLAIN = 100_000  # Photos. At a million its table would take 8 GB.
RECIPE = "SELECT photo_id FROM plain ORDER BY vector <=> %s LIMIT 20"
SIZES = """
SELECT sum(pg_total_relation_size(oid)) FROM pg_class
WHERE relnamespace = 'cbir'::regnamespace AND relkind = 'r' AND relname <> 'thumbnail'
"""


def spread(times):
    return f"{1000 * statistics.median(times):.0f} ({1000 * np.percentile(times, 95):.0f})"


def plain_recipe(photos, width):
    """An exact scan of `vector` rows: the signatures, or their first components, as a smaller model would give."""
    with photos.database.transaction() as session:
        execute = session.connection.execute
        rows = f"SELECT photo_id, subvector(vector, 1, {width})::vector FROM signature"
        execute(f"CREATE UNLOGGED TABLE public.plain AS {rows}")
        execute("ALTER TABLE plain RENAME subvector TO vector; ANALYZE plain")
        times = [
            timed(execute, RECIPE, [Vector(one[:width])]) for one in load_signatures(session, range(1, 8))
        ]
        execute("DROP TABLE plain")
    return times[2:]


def in_turn(figures, name, calls, bodies):
    """Each size takes each query in turn, so that the machine's moods fall on all alike."""
    times = [[timed(call, "search", body) for call in calls] for body in bodies]
    figures[name] = [spread(column) for column in zip(*times[1:], strict=True)]


@contextmanager
def servers(collections, body):
    """Their processes and calls, once each has loaded its index."""
    with ExitStack() as stack:
        started = []
        for photos in collections:
            server, call = stack.enter_context(serving(photos, "--no-daemon"))
            while psutil.Process(server.pid).cpu_percent(2) > 2:
                pass
            call("search", body)
            started.append((server, call))
        yield zip(*started, strict=True)


def peak_megabytes(server):
    return round(
        int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]) * 1024 / 1e6
    )


def kilobytes(photos):
    with photos.database.transaction() as session:
        return float(session.connection.execute(SIZES).fetchone()[0]) / 1000


def measure(collections):
    figures, (kinds, others) = {}, (queries(collections[0], options.data, seed) for seed in (0, 1))
    with servers(collections, kinds["object"][0]) as (processes, calls):
        for kind, bodies in kinds.items():
            in_turn(figures, kind, calls, bodies)
            in_turn(figures, f"{kind}, with a filter", calls, filtered(others[kind]))
        memory = [peak_megabytes(server) for server in processes]
    for photos in collections:
        photos.words.disable()
    with servers(collections, kinds["object"][0]) as (_, calls):
        for kind in "example", "upload":
            in_turn(figures, f"{kind}, words off", calls, kinds[kind])
    for photos in collections:
        photos.words.enable()
    sized = list(zip(collections, options.sizes, strict=True))
    for width in 944, 384:
        figures[f"The plain recipe, {width} components"] = [
            spread(plain_recipe(photos, width)) if size <= MOST_PLAIN else "" for photos, size in sized
        ]
    figures["The web process's peak memory, MB"] = memory
    figures["Database, kB a photo"] = [kilobytes(photos) / size for photos, size in sized]
    return figures


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    options = arguments.parse_args()
    print(machine())
    with ExitStack() as opened:
        figures = measure([opened.enter_context(large(options, size)) for size in options.sizes])
    heading("Median ms (95th percentile)", *(f"{size:,} photos" for size in options.sizes))
    for name, cells in figures.items():
        row(name, *cells)
