"""Many clients send every kind of query without a pause, while photos are ingested. Any error ends the run."""

import itertools
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from harness import CBIR, heading, machine, parser, row, serving, timed
from queries import filtered, queries
from synthetic import large

SIZE, CLIENTS, SECONDS = 100_000, 64, 120
FOLDERS = "corel1k", "ade20k-landscapes", "holidays", "open-photos", "stanford-background", "msrc-v2"


def answer_times(call, bodies):
    deadline, turns = time.monotonic() + SECONDS, itertools.cycle(bodies)

    def client(_):
        return [timed(call, "search", next(turns)) for _ in iter(lambda: time.monotonic() < deadline, False)]

    with ThreadPoolExecutor(CLIENTS) as clients:
        return np.concatenate(list(clients.map(client, range(CLIENTS))))


if __name__ == "__main__":
    options = parser(__doc__).parse_args()
    folders = [options.data / name for name in FOLDERS]
    print(machine())
    heading(f"{CLIENTS} clients: answers", "Photos ingested", "Median, s", "95th percentile, s")
    with large(options, SIZE) as photos, serving(photos.home, "--no-daemon") as (_, call):
        bodies = [
            body for group in zip(*queries(photos, options.data).values(), strict=False) for body in group
        ]
        environment = os.environ | {"CBIR_HOME": str(photos.home)}
        with subprocess.Popen(
            [*CBIR, "ingest", *folders], env=environment, stderr=subprocess.DEVNULL
        ) as ingest:
            try:
                times = answer_times(call, bodies + filtered(bodies))
                added = photos.status().photos - SIZE
                assert ingest.poll() is None
            finally:
                ingest.terminate()
        for folder in folders:
            photos.sources.remove(folder)
    row(len(times), added, *np.percentile(times, [50, 95]))
