"""Once the downloads are cached, nothing leaves the computer."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pictures import write_samples
from running import CBIR

from cbir.analysis.recipe import Recipe
from cbir.executors.tasks import Analyse
from cbir.models import siglip
from cbir.places import cache_folder


@pytest.fixture
def user(empty, tmp_path):
    """The environment of a new user, who has cbir's cache and no setting that would turn telemetry off."""
    Analyse(Recipe()).prepare()
    home = tmp_path / "user"
    cache = home / ("Library/Caches" if sys.platform == "darwin" else ".cache")
    cache.mkdir(parents=True)
    (cache / "cbir").symlink_to(cache_folder())
    kept = "PATH", "PYTHONPATH", "CBIR_HOME", "CBIR_DATABASE_URL"
    return {name: os.environ[name] for name in kept if name in os.environ} | {"HOME": str(home)}


@pytest.fixture
def commands(tmp_path):
    folder = write_samples(tmp_path / "pics", ["cat"])
    uses = [["ingest", folder, "--workers", "1"], ["search", "--image", folder / "cat.jpg"]]
    if siglip.is_prepared():
        uses += [["words", "enable"], ["search", "--text", "a cat"]]
    return [[*CBIR, *use] for use in uses]


def test_no_library_leaves_an_identifier_behind(user, commands):
    before = set(Path(user["HOME"]).rglob("*"))
    for command in commands[:2]:
        subprocess.run(command, env=user, check=True)
    assert set(Path(user["HOME"]).rglob("*")) == before


def test_ingesting_and_searching_connect_to_the_database_only(user, commands, tmp_path):
    """strace sees workers and native code too. Looking up a name would show, as a connection to a resolver."""
    trace = [
        "strace",
        "-f",
        "-e",
        "trace=connect,sendto,sendmsg,sendmmsg",
        "-s",
        "0",
        "-o",
        tmp_path / "calls",
    ]
    if not shutil.which("strace") or subprocess.run([*trace, "true"]).returncode:
        pytest.skip("needs strace, and the right to use it")
    port = re.search(r":(\d+)/", user["CBIR_DATABASE_URL"])[1]
    for command in commands:
        subprocess.run([*trace, *command], env=user, check=True)
        addresses = re.findall(r"\{sa_family=AF_INET6?, (.*?)\}", (tmp_path / "calls").read_text())
        assert set(addresses) == {f'sin_port=htons({port}), sin_addr=inet_addr("127.0.0.1")'}


def test_the_hub_client_reports_nothing_while_it_downloads(user):
    script = "import cbir, huggingface_hub.constants as hub; assert hub.HF_HUB_DISABLE_TELEMETRY"
    subprocess.run([sys.executable, "-P", "-c", script], env=user, check=True)
