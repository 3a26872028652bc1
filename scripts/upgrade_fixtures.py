"""Remake tests/released/0.4.0: a collection's dump and backup, and what cbir 0.4.0 answered about it.

Run it with the Python of a 0.4.0 installation, as a user who may create /photos:

    /path/to/0.4.0/bin/python scripts/upgrade_fixtures.py

The files record where the photos were, so they are put in that neutral place, which is removed afterwards.
"""

import json
import lzma
import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from cbir.web.access import Access
from cbir.web.app import create_app

from cbir import Collection
from cbir.storage.cluster import find_cluster
from cbir.storage.programs import postgres_programs

TESTS = Path(__file__).resolve().parent.parent / "tests"
sys.path.insert(0, str(TESTS))
from pictures import HIGH, LOW, SCENES, encoded, sample, scene  # noqa: E402

TARGET = TESTS / "released/0.4.0"
FOLDER = Path("/photos")
HOME = FOLDER / ".cbir"
SIZE = 160, 120  # Small, since thumbnails are most of a collection.
LEFT, RIGHT = [0.05, 0.25, 0.35, 0.75], [0.65, 0.25, 0.95, 0.75]


def cbir(*arguments: str) -> None:
    subprocess.run([sys.executable, "-P", "-m", "cbir", *arguments], check=True)


def ingest() -> None:
    pictures = {name: sample(name) for name in ("coffee", "cat")}
    for seed, name in enumerate(["desert", "meadow", "wall-left", "wall-right"]):
        pictures[name] = scene(*SCENES[name], seed=seed)[0]
    for name, picture in pictures.items():
        (FOLDER / f"{name}.jpg").write_bytes(encoded(picture.resize(SIZE)))
    (FOLDER / "broken.jpg").write_bytes(b"")
    cbir("ingest", str(FOLDER), "--workers", "1")
    cbir("words", "enable", "--workers", "1")


def use(photos: Collection) -> dict[str, object]:
    """Store one of each thing that users store, and return what the collection then answers."""
    ids = {Path(photo.path).stem: photo.id for photo in photos.search()}
    photos.patterns.teach("kiln", [{"photo": ids["wall-left"], "box": LEFT}])
    photos.patterns.correct({"photo": ids["desert"], "box": LOW}, "snow")
    client = create_app(photos, Access("token")).test_client()
    client.get("/?token=token")
    upload = client.post("/api/uploads", data=encoded(sample("cat").resize((96, 72)))).json
    saved = {
        "my cat": ("/example", {"image": upload["image"]}),
        "kilns": ("/sketch", {"sketch": [{"label": "kiln", "box": RIGHT}]}),
    }
    for name, (page, query) in saved.items():
        assert (
            client.post("/api/searches", json={"name": name, "page": page, "query": query}).status_code == 200
        )
    queries = {
        "example": {"photo": ids["wall-left"]},
        "object": {"photo": ids["wall-left"], "box": LEFT},
        "taught, left": {"sketch": [{"label": "kiln", "box": LEFT}]},
        "taught, right": {"sketch": [{"label": "kiln", "box": RIGHT}]},
        "corrected": {"relations": "sky above snow"},
        "colour": {"sketch": [{"colour": "blue", "box": HIGH}, {"colour": "grey", "box": LOW}]},
        "filter": {"filters": {"present": ["snow"]}},
    }
    return {
        "ids": ids,
        "regions": {
            name: [[region.label, region.corrected] for region in photos.describe(photo).regions]
            for name, photo in ids.items()
        },
        "patterns": [label.name for label in photos.labels() if label.origin],
        "searches": client.get("/api/searches").json,
        "best": {name: [query, photos.search(**query)[0].id] for name, query in queries.items()},
    }


def main() -> None:
    if version("cbir") != "0.4.0":
        raise SystemExit("Run this with the Python of a cbir 0.4.0 installation.")
    os.environ.update(CBIR_HOME=str(HOME), CBIR_DATABASE_URL="")
    FOLDER.mkdir()
    try:
        ingest()
        with Collection() as photos:
            answers = use(photos)
            photos.backup(FOLDER / "backup")
            pg_dump = postgres_programs(find_cluster(HOME).programs) / "pg_dump"
            dump = subprocess.check_output([pg_dump, "--inserts", "--no-owner", photos.database._conninfo()])
        TARGET.mkdir(parents=True, exist_ok=True)
        (TARGET / "dump.sql.xz").write_bytes(lzma.compress(dump))
        (TARGET / "backup.xz").write_bytes(lzma.compress((FOLDER / "backup").read_bytes()))
        (TARGET / "answers.json").write_text(json.dumps(answers, sort_keys=True) + "\n")
    finally:
        if HOME.exists():
            shutil.rmtree(find_cluster(HOME).folder)  # Under root, it may be outside the home.
        shutil.rmtree(FOLDER)


if __name__ == "__main__":
    main()
