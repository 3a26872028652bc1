"""What the benchmarks share: the data folder, throwaway collections, and tables."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from cbir import Collection
from cbir.analysis.workers import cores
from cbir.storage.cluster import RECORD

LABELLED = {"Stanford": "stanford-background", "MSRC": "msrc-v2", "LabelMeFacade": "labelmefacade"}
CBIR = [sys.executable, "-P", "-m", "cbir"]


def parser(description):
    options = argparse.ArgumentParser(description=description)
    options.add_argument(
        "data", type=lambda text: Path(text).resolve(), help="the folder with the public sets"
    )
    options.add_argument(
        "--keep", type=Path, help="keep collections in this folder, and use those that are there"
    )
    return options


def machine():
    info = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    name = next(
        (line.partition(": ")[2] for line in info.splitlines() if "model name" in line), platform.machine()
    )
    return f"{name}, {cores()} cores, {'VNNI' if 'vnni' in info else 'no VNNI'}"


def run(home, *arguments):
    command = [*CBIR, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | {"CBIR_HOME": str(home)}, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


@contextmanager
def temporary_home():
    with tempfile.TemporaryDirectory() as folder:
        try:
            yield Path(folder)
        finally:
            if (Path(folder) / RECORD).exists():
                shutil.rmtree((Path(folder) / RECORD).read_text().strip())


@contextmanager
def collection(options, name, *commands):
    """A collection after some `cbir` commands, each a list of arguments."""
    with temporary_home() as home:
        home = options.keep / name if options.keep else home
        is_new = not (home / "built").exists()
        with Collection(home) as photos:
            if is_new:
                for command in commands:
                    run(home, *command)
                (home / "built").touch()
            yield photos


def taught(options, name):
    """Taught from a set's training photos, and holding its test photos."""
    folder = options.data / LABELLED[name]
    teach = ["patterns", "teach", folder / "train", "--replace"]
    return collection(options, name, teach, ["ingest", folder / "test/images"])


def row(*cells):
    print(
        "|",
        " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells),
        "|",
        flush=True,
    )


def heading(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
