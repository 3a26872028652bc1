import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import pytest
from hypothesis import settings
from pictures import write_labelled_set, write_pairs, write_samples, write_scenes
from running import cli, eventually

from cbir import CbirError, Collection
from cbir.models import owl, siglip
from cbir.storage.cluster import RECORD, find_cluster
from cbir.storage.programs import postgres_programs

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

for name in [name for name in os.environ if name.startswith("CBIR_") and name != "CBIR_TEST_DATA"]:
    del os.environ[name]  # The tests must never touch the collection of whoever runs them.


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "my collection"
    monkeypatch.setenv("CBIR_HOME", str(folder))
    yield folder
    for record in tmp_path.rglob(RECORD):
        shutil.rmtree(record.read_text().strip(), ignore_errors=True)


@pytest.fixture(scope="session")
def new_database():
    """Makes databases on a real outside server: a Postgres of its own, on a port, with a password."""
    with tempfile.TemporaryDirectory() as scratch, socket.socket() as probe:
        cluster = find_cluster(Path(scratch))
        programs = postgres_programs(cluster.programs)
        secret = cluster.folder / "password"
        secret.write_text("p@ss word")
        cluster.hand_over(secret)
        options = [
            "-U",
            "owner",
            "--auth=scram-sha-256",
            f"--pwfile={secret}",
            "--encoding=UTF8",
            "--no-sync",
        ]
        subprocess.run(
            [programs / "initdb", *options, cluster.data], check=True, capture_output=True, **cluster.identity
        )
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        command = [
            programs / "postgres",
            "-D",
            cluster.data,
            "-h",
            "127.0.0.1",
            "-p",
            str(port),
            "-k",
            "",
            "-F",
        ]
        server = subprocess.Popen(command, stderr=subprocess.DEVNULL, **cluster.identity)
        url, numbers = f"postgresql://owner:p%40ss%20word@127.0.0.1:{port}", itertools.count()

        def connect():
            with suppress(psycopg.OperationalError):
                return psycopg.connect(f"{url}/postgres", autocommit=True)

        def create(like=None):
            name = f"test{next(numbers)}"
            admin.execute(
                f"CREATE DATABASE {name} TEMPLATE {like.rpartition('/')[2] if like else 'template1'}"
            )
            return f"{url}/{name}"

        try:
            with eventually(connect) as admin:
                yield create
        finally:
            server.send_signal(signal.SIGINT)
            server.wait()
            shutil.rmtree(cluster.folder)


@contextmanager
def opened(url, home):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CBIR_DATABASE_URL", url)
        patch.setenv("CBIR_HOME", str(home))
        with Collection() as photos:
            yield photos


@pytest.fixture
def empty(new_database, home):
    """A new collection, which commands use too."""
    with opened(new_database(), home) as photos:
        yield photos


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    return write_samples(tmp_path_factory.mktemp("sample photos"))


@pytest.fixture(scope="session")
def scenes(tmp_path_factory):
    return write_scenes(tmp_path_factory.mktemp("scenes"))


@pytest.fixture(scope="session")
def labelled_set(tmp_path_factory):
    return write_labelled_set(tmp_path_factory.mktemp("labelled"))


@pytest.fixture(scope="session")
def filled_database(new_database, samples, scenes, labelled_set, tmp_path_factory):
    url = new_database()
    with opened(url, tmp_path_factory.mktemp("home")):
        cli("ingest", samples, scenes)
        cli("patterns", "teach", labelled_set, "--replace")
    return url


@pytest.fixture
def photos(new_database, filled_database, home):
    """A copy of a collection of the samples and the scenes, which knows sky, grass, brick and gravel."""
    with opened(new_database(filled_database), home) as collection:
        yield collection


@pytest.fixture(scope="session")
def everyday_database(new_database, samples, tmp_path_factory):
    url = new_database()
    with opened(url, tmp_path_factory.mktemp("home")):
        cli("ingest", samples, write_pairs(tmp_path_factory.mktemp("pairs")))
    return url


@pytest.fixture
def everyday(new_database, everyday_database, home):
    """A copy of a collection of the samples and of pairs of them, with the library as it ships."""
    with opened(new_database(everyday_database), home) as collection:
        yield collection


@pytest.fixture
def everyday_ids(everyday):
    return {Path(photo.path).stem: photo.id for photo in everyday.search(top=10_000)}


@pytest.fixture(scope="session")
def words_model():
    try:
        siglip.prepare()
        owl.graph_file()
    except CbirError as error:
        if not str(error).startswith("Can't get the model"):
            raise
        pytest.skip(
            f"needs {siglip.REPOSITORY.name} and {owl.REPOSITORY.name}, which can't be downloaded here"
        )


@pytest.fixture(scope="session")
def worded_database(words_model, new_database, filled_database, tmp_path_factory):
    url = new_database(filled_database)
    with opened(url, tmp_path_factory.mktemp("home")):
        cli("words", "enable")
    return url


@pytest.fixture
def words_on(new_database, worded_database, home):
    """As `photos`, with words on."""
    with opened(new_database(worded_database), home) as collection:
        yield collection


@pytest.fixture
def ids(photos):
    return {Path(photo.path).stem: photo.id for photo in photos.search(top=10_000)}


@pytest.fixture
def mount(home):
    """Mounts a small disk in memory, where the system lets us."""
    places = []

    def at(place, options="size=10m"):
        place.mkdir(exist_ok=True)
        if subprocess.run(
            ["mount", "-t", "tmpfs", "-o", options, "tmpfs", place], capture_output=True
        ).returncode:
            pytest.skip("needs the right to mount")
        places.append(place)
        return place

    yield at
    for place in places:
        subprocess.run(["umount", "--lazy", place], capture_output=True)
