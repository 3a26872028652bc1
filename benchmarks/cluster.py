"""What Dask costs: whole ingests through a cluster on this machine's cores, beside local ones."""

import statistics
import time

from distributed import LocalCluster
from harness import heading, machine, parser, row, run, temporary_home, timed

from cbir.threads import cores


def seconds(*arguments):
    with temporary_home() as home:
        return timed(run, home, "ingest", *arguments)


if __name__ == "__main__":
    folder = parser(__doc__).parse_args().data / "corel1k/images"
    print(machine())
    with LocalCluster(
        n_workers=cores(), threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as dask:
        start = time.process_time()  # The scheduler runs in this process.
        runs = [(seconds(folder), seconds(folder, "--cluster", dask.scheduler_address)) for _ in range(3)]
        scheduling = (time.process_time() - start) / len(runs)
    (local, clustered), count = map(statistics.median, zip(*runs, strict=True)), len(list(folder.iterdir()))
    heading("Local, photos/s", "Through Dask, photos/s", "Ratio", "The scheduler's ms a photo")
    row(count / local, count / clustered, f"{local / clustered:.2f}", 1000 * scheduling / count)
