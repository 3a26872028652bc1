"""Relabelling beside ingestion, on the Corel photos."""

import statistics
import time

from harness import heading, machine, parser, row, run, temporary_home

from cbir import Collection

if __name__ == "__main__":
    options = parser(__doc__).parse_args()
    print(machine())
    with temporary_home() as home:
        start = time.perf_counter()
        run(home, "ingest", options.data / "corel1k")
        ingesting, times = time.perf_counter() - start, []
        with Collection(home) as photos:
            patterns, count = photos.patterns, photos.status().photos
            for names in (
                ("cow", "ox"),
                ("ox", "cow"),
                ("cow", "ox"),
            ):  # Any change to the library relabels every photo.
                start = time.perf_counter()
                patterns.rename(*names)
                times.append(time.perf_counter() - start)
    relabelling = statistics.median(times)
    heading("Ingesting, photos/s", "Relabelling, photos/s", "Ratio")
    row(count / ingesting, round(count / relabelling), round(ingesting / relabelling))
