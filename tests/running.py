"""Run cbir as its users do."""

import json
import os
import re
import signal
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

from cbir.cli import main

ROOT = Path(__file__).resolve().parent.parent
CBIR = [sys.executable, "-P", "-m", "cbir"]


def cli(*arguments, fails=False):
    """What a command prints, or its error. It runs in this process, which saves starting Python."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    for pair in handlers.items():
        signal.signal(*pair)
    assert (result.exit_code != 0) == fails, result.output
    return result.stderr if fails else result.stdout


def cli_json(*arguments):
    return json.loads(cli(*arguments, "--json"))


def names(hits):
    return [Path(hit["path"] if isinstance(hit, dict) else hit.path).stem for hit in hits]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return result


def alive(processes, look=psutil.Process.name):
    """What `look` sees of each that is still alive. Any may end at any moment, as a database connection's does."""
    seen = []
    for process in processes:
        with suppress(psutil.NoSuchProcess, psutil.AccessDenied):  # Linux may say either of one that ends.
            sight = look(process)
            if process.status() != psutil.STATUS_ZOMBIE:
                seen.append(sight)
    return seen


def public_data(name):
    """A path among the public sets, which are no part of the project."""
    path = Path(os.environ.get("CBIR_TEST_DATA", ROOT.parent / "shared/data")) / name
    if not path.exists():
        pytest.skip(f"needs the public data ({name}); CBIR_TEST_DATA says where it is")
    return path


@dataclass
class Server:
    process: subprocess.Popen
    link: str

    @property
    def address(self):
        return self.link.partition("/?")[0]

    def family(self):
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]

    def call(self, path, body=None):
        headers = {
            "Authorization": f"Bearer {self.link.partition('token=')[2]}",
            "Content-Type": "application/json",
        }
        request = urllib.request.Request(self.address + path, body and json.dumps(body).encode(), headers)
        try:
            return json.load(urllib.request.urlopen(request, timeout=60))
        except urllib.error.HTTPError as error:
            return json.load(error)

    def wait_for(self, **counts):
        eventually(
            lambda: (
                (counts | {"pending": 0, "metadata_pending": 0}).items() <= self.call("/api/status").items()
            )
        )


@contextmanager
def serving(*arguments, command=CBIR, **options):
    command = [*command, "serve", "--no-browser", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, start_new_session=True, **options
    ) as process:
        try:
            yield Server(process, re.search(r"http://\S+", process.stdout.readline())[0])
        finally:
            process.terminate()
            process.wait(60)
