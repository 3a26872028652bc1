"""Search through HTTP in large collections, beside the plain pgvector recipe; and what they take of disk and memory."""

import re
import statistics
import time
from pathlib import Path

import numpy as np
from harness import heading, machine, parser, row, serving, timed
from pgvector import Vector
from queries import filtered, queries
from synthetic import large

from cbir.storage.vectors import load_signatures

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


def measure(size):
    figures = {}
    with large(options, size) as photos:
        kinds = queries(photos, options.data)
        others = queries(photos, options.data, seed=1)
        with serving(photos, "--no-daemon") as (server, call):
            for kind, bodies in kinds.items():
                call("search", bodies[0])
                figures[kind] = spread([timed(call, "search", body) for body in bodies[1:]])
                figures[f"{kind}, with a filter"] = spread(
                    [timed(call, "search", b) for b in filtered(others[kind][1:])]
                )
            memory = 1024 * int(
                re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]
            )
        photos.words.disable()
        with serving(photos, "--no-daemon") as (server, call):
            call("search", kinds["object"][0])
            time.sleep(size / 50_000)  # The rest of the index is still loading.
            for kind in "example", "upload":
                figures[f"{kind}, words off"] = spread(
                    [timed(call, "search", body) for body in kinds[kind][1:]]
                )
        photos.words.enable()
        for width in 944, 384:
            figures[f"The plain recipe, {width} components"] = spread(plain_recipe(photos, width))
        figures["The web process's peak memory, MB"] = round(memory / 1e6)
        with photos.database.transaction() as session:
            figures["Database, kB a photo"] = (
                float(session.connection.execute(SIZES).fetchone()[0]) / size / 1000
            )
    return figures


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    options = arguments.parse_args()
    print(machine())
    columns = [measure(size) for size in options.sizes]
    heading("Median ms (95th percentile)", *(f"{size:,} photos" for size in options.sizes))
    for name in columns[0]:
        row(name, *(column[name] for column in columns))
