"""Ingestion speed beside rclip's, as whole commands into an empty index, and peak memory."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from harness import CBIR, heading, machine, rclip_parser, row, run, temporary_home

CAMERA_COPIES = 300


def timed(command, environment, folder):
    """Seconds, and the peak of the summed resident memory of the command and all it starts, in MB."""
    start, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen(command, env=os.environ | environment, cwd=folder, **quiet)
    while True:
        try:
            assert process.wait(0.5) == 0, command
            return time.perf_counter() - start, peak / 1e6
        except psutil.TimeoutExpired:
            with suppress(psutil.Error):
                peak = max(
                    peak, sum(p.memory_info().rss for p in [process, *process.children(recursive=True)])
                )


def time_cbir(folder, words=False):
    with temporary_home() as home:
        if words:
            run(home, "words", "enable")
        return timed([*CBIR, "ingest", folder], {"CBIR_HOME": str(home)}, folder)


def time_rclip(folder, options):
    with tempfile.TemporaryDirectory() as scratch:
        data = shutil.copytree(
            options.rclip_data, Path(scratch) / "data", ignore=shutil.ignore_patterns("db.*")
        )
        return timed(
            [options.rclip, f"./{min(folder.iterdir()).name}"], {"RCLIP_DATADIR": str(data)}, folder
        )[0]


def copy_cameras(data, folder):
    """Both programs skip identical content, so each copy ends in bytes of its own."""
    originals = sorted((data / "camera").glob("*.jpg"))
    for number in range(CAMERA_COPIES):
        (folder / f"{number}.jpg").write_bytes(
            originals[number % len(originals)].read_bytes() + b"%d" % number
        )
    return folder


if __name__ == "__main__":
    options = rclip_parser(__doc__).parse_args()
    print(machine())
    heading(
        "Photos",
        "cbir, photos/s",
        "rclip, photos/s",
        "Ratio",
        "cbir's peak memory, MB",
        "With words on, photos/s",
    )
    with tempfile.TemporaryDirectory() as scratch:
        folders = {
            "small": options.data / "corel1k/images",
            "camera": copy_cameras(options.data, Path(scratch)),
        }
        for name, folder in folders.items():
            count = len(list(folder.iterdir()))
            runs = [(*time_cbir(folder), time_rclip(folder, options)) for _ in range(3)]
            ours, _, theirs = map(statistics.median, zip(*runs, strict=True))
            peak = round(max(memory for _, memory, _ in runs))
            row(
                f"{count:,} {name} JPEGs",
                count / ours,
                count / theirs,
                f"{theirs / ours:.2f}",
                peak,
                count / time_cbir(folder, words=True)[0],
            )
