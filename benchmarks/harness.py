"""What the benchmarks share: the data folder, throwaway collections, and tables."""

import argparse
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from cbir import Collection
from cbir.storage.cluster import RECORD
from cbir.threads import cores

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


def rclip_parser(description):
    options = parser(description)
    options.add_argument("rclip", help="the rclip command, in an environment of its own")
    options.add_argument("rclip_data", help="a data folder for rclip that holds its model")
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


@contextmanager
def linked(options, name, paths):
    """A folder of links to these files."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)) / f"{name} files"
        if not folder.exists():
            folder.mkdir(parents=True)
            for number, path in enumerate(paths):
                (folder / f"{number}.jpg").symlink_to(path)
        yield folder


@contextmanager
def serving(home, *arguments, cbir=CBIR):
    """The server's process, and a function that calls its API."""
    environment = os.environ | {"CBIR_HOME": str(home), "CBIR_TOKEN": "token"}
    command = [*cbir, "serve", "--no-browser", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:

        def call(path, body=None):
            data, headers = (
                None if body is None else json.dumps(body).encode(),
                {"Authorization": "Bearer token"},
            )
            return urllib.request.urlopen(
                urllib.request.Request(f"{address}api/{path}", data, headers)
            ).read()

        try:
            call.address = address = re.search(r"http://[^?]+", server.stdout.readline())[0]
            yield server, call
        finally:
            server.terminate()


def taught(options, name):
    """Taught from a set's training photos, and holding its test photos."""
    folder = options.data / LABELLED[name]
    teach = ["patterns", "teach", folder / "train", "--replace"]
    return collection(options, name, teach, ["ingest", folder / "test/images"])


def timed(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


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
