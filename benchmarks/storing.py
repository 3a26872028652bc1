"""How fast one ingest can be with the analysis taken out, as it nearly is on a GPU or a cluster."""

import statistics
import tempfile
from concurrent.futures import Future
from pathlib import Path

from cbir.ingest.daemon import update
from harness import heading, machine, parser, row, temporary_home, timed

from cbir import Collection
from cbir.analysis.recipe import Recipe
from cbir.executors.tasks import Analyse
from cbir.executors.workers import Workers, in_order

REAL, FILES = 200, 10_000
TAIL = 8  # Bytes that make each copy of a file another photo.


class Instant:
    """An executor that has the answers ready."""

    size = 16

    def __init__(self, analyses):
        self._analyses = analyses

    def submit(self, task, data):
        (future := Future()).set_result(self._analyses[data[:-TAIL]])
        return future


def speed(folder, executor):
    with temporary_home() as home, Collection(home) as photos:
        seconds = timed(update, photos, photos.sources.add([folder]), executor)
        assert photos.status().photos == FILES
    return FILES / seconds


def prepared(data, folder):
    originals = [path.read_bytes() for path in sorted(data.glob("coco/train/images/*.jpg"))[:REAL]]
    for number in range(FILES):
        (folder / f"{number}.jpg").write_bytes(originals[number % REAL] + number.to_bytes(TAIL))
    with Workers() as workers:
        return {
            file: one.result()
            for file, one in in_order(workers, zip(originals, originals, strict=True), Analyse(Recipe()))
        }


if __name__ == "__main__":
    options = parser(__doc__).parse_args()
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        executor = Instant(prepared(options.data, Path(scratch)))
        heading("With no analysis", "Photos/s")
        row(f"{FILES:,} small JPEGs", statistics.median(speed(scratch, executor) for _ in range(3)))
