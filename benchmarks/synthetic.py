"""Large collections, made from real analysed photos with noise on their vectors, boxes and colours.

Labels follow from the noisy vectors. Thumbnails are 96 pixels, to spare the disk. Every 30th public
photo is kept out of the originals, for queries.
"""

import hashlib
import multiprocessing
import os
from contextlib import contextmanager
from datetime import datetime, timedelta

import numpy as np
from harness import collection, linked
from msgspec.structs import replace
from pgvector import HalfVector

from cbir import Collection
from cbir.analysis.decode import decode, to_jpeg
from cbir.analysis.detections import Detections
from cbir.analysis.features import AREA, BOX, CENTRE, COLOUR
from cbir.analysis.regions import Regions
from cbir.arrays import unit
from cbir.cataloguing import label_photos
from cbir.index import BLOCK
from cbir.metadata.record import Metadata
from cbir.scoring.examples import BLOCKS
from cbir.storage.metadata import store_metadata
from cbir.storage.photos import load_detections, sample_photos
from cbir.storage.vectors import load_vectors
from cbir.threads import cores

MIX, GRAIN = 0.25, 0.2  # How much of the difference of two other vectors is added, and of plain noise.
BATCH, IN_FOLDER = 128, 5000
PEOPLE = ["Anna", "Bo", "Carla", "Dev", "Emeka"]
ADD_SOURCE = "INSERT INTO source (id, path, excludes) OVERRIDING SYSTEM VALUE VALUES (0, '/photos', '{}')"


def public_photos(data):
    """The originals, and the photos for queries."""
    found = [*data.rglob("images/*.jpg"), *data.glob("open-photos/*/*.jpg")]
    paths = sorted(path for path in found if not path.is_relative_to(data / "coco/test"))
    return [path for n, path in enumerate(paths) if n % 30], paths[::30]


def as_codes(vectors):
    return (127 * vectors / (np.abs(vectors).max(axis=2, keepdims=True) + 1e-9)).round().astype(np.int8)


class Originals:
    def __init__(self, photos):
        with photos.database.transaction() as session:
            ids, self.regions, _ = sample_photos(session, photos.states.get(session), 10**6)
            self.detections = load_detections(session, ids)
            self.descriptors, self.embeddings = (
                load_vectors(session, kind, ids) for kind in ("descriptor", "image_embedding")
            )
            rows = session.connection.execute(
                "SELECT width, height, region_map, jpeg FROM photo JOIN analysis ON photo_id = id "
                "JOIN thumbnail USING (photo_id) ORDER BY id"
            )
            self.rows = [(*row[:3], to_jpeg(decode(row[3], 96).pixels)) for row in rows]
        self.looks = self.regions.embeddings[self.regions.area > 0]
        self.things = self.detections.embeddings[self.detections.used]
        self.grain = np.random.default_rng(0).standard_normal((4096, 1024), np.float32)

    def noisy(self, vectors, among, random):
        one, other = among[random.integers(len(among), size=(2, *vectors.shape[:-1]))]
        start, width = random.integers(200), vectors.shape[-1]
        grain = self.grain[random.integers(len(self.grain), size=vectors.shape[:-1]), start : start + width]
        return unit(vectors + MIX * (one - other) + GRAIN / width**0.5 * grain)

    def moved(self, detections, powers, mirrored, random):
        records, boxes = detections.records.copy(), detections.boxes ** np.tile(powers, 2)
        boxes[mirrored] = np.abs(boxes[mirrored][..., [2, 1, 0, 3]] - [1, 0, 1, 0])
        records["box"] = np.concatenate(
            [np.floor(254 * boxes[..., :2]), np.ceil(255 * boxes[..., 2:])], axis=2
        )
        if detections.used.any():
            records["code"] = as_codes(self.noisy(detections.embeddings, self.things, random))
        return Detections(records)

    def altered(self, chosen, random):
        regions, count = self.regions[chosen], len(chosen)
        features, geometry, used = regions.features.copy(), regions.geometry.copy(), regions.area > 0
        powers, mirrored = np.exp(random.normal(0, 0.2, (count, 1, 2))), random.random(count) < 0.5
        boxes = regions.boxes ** np.tile(powers, 2)
        area = regions.area * np.prod(boxes[..., 2:] - boxes[..., :2], axis=2)
        area /= np.prod(regions.boxes[..., 2:] - regions.boxes[..., :2], axis=2) + 1e-9
        boxes[mirrored] = np.abs(boxes[mirrored][..., [2, 1, 0, 3]] - [1, 0, 1, 0])
        features[..., CENTRE] **= powers
        features[mirrored, :, CENTRE.start] = 1 - features[mirrored, :, CENTRE.start]
        geometry["right"][mirrored] = geometry["right"][mirrored].swapaxes(1, 2)
        features[..., BOX], features[..., AREA] = (
            boxes,
            np.maximum(area / area.sum(axis=1, keepdims=True), 1e-4),
        )
        features[..., COLOUR] *= np.exp(random.normal(0, 0.08, (count, 1, 3)))
        geometry["features"] = features.clip(0, 1) * used[..., None]
        looks = self.noisy(regions.embeddings, self.looks, random) * used[..., None]
        descriptors = [
            self.noisy(self.descriptors[chosen, b], self.descriptors[:, b], random) for b in BLOCKS.values()
        ]
        return (
            Regions(geometry, as_codes(looks)),
            self.moved(self.detections[chosen], powers, mirrored, random),
            np.hstack(descriptors),
            self.noisy(self.embeddings[chosen], self.embeddings, random),
        )


def said(taken, random):
    """A third of the photos have a keyword, a person, stars and a place."""
    one = Metadata({"EXIF": taken}, camera=f"Camera {random.integers(20)}")
    if random.random() < 1 / 3:
        tags = {"keywords": [f"topic{random.integers(500)}"], "people": [random.choice(PEOPLE).item()]}
        return replace(
            one, rating=int(random.integers(6)), place=tuple(random.uniform(40, 50, 2).tolist()), **tags
        )
    return one


def add_batch(session, state, originals, ids):
    random = np.random.default_rng(ids[0])
    chosen = random.integers(len(originals.rows), size=len(ids))
    regions, detections, descriptors, embeddings = originals.altered(chosen, random)
    widths, heights, maps, jpegs = zip(*(originals.rows[n] for n in chosen), strict=True)
    hashes, ones = [hashlib.sha256(b"%d" % i).digest() for i in ids], [1] * len(ids)
    taken = [datetime(2005, 1, 1) + timedelta(days) for days in random.uniform(0, 7300, len(ids))]
    paths = [b"/photos/%d/%d.jpg" % (i // IN_FOLDER, i) for i in ids]

    def copy(table, types, *columns):
        with session.connection.cursor().copy(f"COPY {table} FROM STDIN (FORMAT BINARY)") as stream:
            stream.set_types(["int8", *types.split()])
            for row in zip(ids, *columns, strict=True):
                stream.write_row(row)

    copy(
        "photo (id, hash, size, width, height, taken)",
        "bytea int8 int4 int4 timestamp",
        hashes,
        ones,
        widths,
        heights,
        taken,
    )
    columns = "location (photo_id, path, state, source_id, size, modified, changed)"
    copy(columns, "bytea text int4 int8 int8 int8", paths, ["photo"] * len(ids), [0] * len(ids), *[ones] * 3)
    copy("thumbnail", "bytea", jpegs)
    copy("analysis", "bytea bytea", [one.tobytes() for one in regions.geometry], maps)
    copy("region_embedding", "bytea", [one.tobytes() for one in regions.codes])
    copy("descriptor", "halfvec", map(HalfVector, descriptors))
    copy("image_embedding", "halfvec", map(HalfVector, embeddings))
    copy("detection (photo_id, records)", "bytea", detections.pack())
    label_photos(session, state, ids, regions, detections)
    store_metadata(
        session,
        {
            photo: (said(date, random), [os.fsdecode(path[1:])])
            for photo, date, path in zip(ids, taken, paths, strict=True)
        },
    )
    session.run("restamp", kinds=["descriptor", "image_embedding"], ids=ids)


def add_block(job):
    home, ids = job
    with Collection(home) as photos, photos.database.transaction() as session:
        for start in range(0, len(ids), BATCH):
            add_batch(session, photos.states.get(session), originals, list(ids[start : start + BATCH]))


@contextmanager
def large(options, size, encoder="dinov2"):
    """It holds half of the query photos themselves, as ids 1 and up, and they are its only files."""

    def filled(name, folder):
        if encoder == "none":
            return collection(options, f"{name} none", ["ingest", folder, "--encoder", encoder])
        return collection(options, name, ["ingest", folder], ["words", "enable"])

    global originals
    sources, fresh = public_photos(options.data)
    with (
        linked(options, "asked", fresh[::2]) as folder,
        filled(f"{size} photos", folder) as photos,
    ):
        if (first := photos.status().photos) < size:
            with (
                linked(options, "sources", sources) as files,
                filled("originals", files) as real,
            ):
                originals = Originals(real)
            with photos.database.transaction() as session:
                session.connection.execute(ADD_SOURCE)
            ids = range(first + 1, size + 1)
            jobs = [
                (os.fspath(photos.home), ids[start : start + BLOCK]) for start in range(0, len(ids), BLOCK)
            ]
            with multiprocessing.get_context("fork").Pool(cores()) as pool:
                pool.map(add_block, jobs, 1)
            with photos.database.own_session() as session:
                session.run("continue_sequences")
                session.connection.execute("VACUUM")
        yield photos
