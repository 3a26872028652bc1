"""The GPU beside the processor on one machine: whether their vectors agree, and whole commands' speed."""

import os
import statistics
import tempfile
from pathlib import Path

import numpy as np
from harness import heading, machine, parser, row, run, temporary_home, timed

from cbir import Collection
from cbir.arrays import unit
from cbir.storage.vectors import load_vectors

COPIES = 5  # Of Corel's photos, each ending in bytes of its own, so that starting up doesn't hide the speed.


def one_run(folder, device):
    """Seconds to ingest and to read for words, and the vectors in order of path."""
    os.environ["CUDA_VISIBLE_DEVICES"] = device
    with temporary_home() as home:
        seconds = timed(run, home, "ingest", folder), timed(run, home, "words", "enable")
        with Collection(home) as photos:
            ids = [photo.id for photo in sorted(photos.search(top=10_000), key=lambda photo: photo.path)]
            with photos.database.transaction() as session:
                return (
                    *seconds,
                    unit(load_vectors(session, "descriptor", ids)[:, :768]),
                    unit(load_vectors(session, "image_embedding", ids)),
                )


if __name__ == "__main__":
    data = parser(__doc__).parse_args().data
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        files = [file.read_bytes() for file in sorted((data / "corel1k/images").iterdir())] * COPIES
        for number, content in enumerate(files):
            (Path(scratch) / f"{number}.jpg").write_bytes(content + b"%d" % number)
        runs = {
            name: [one_run(scratch, device) for _ in range(3)] for name, device in (("CPU", ""), ("GPU", "0"))
        }
    heading(f"{len(files):,} small JPEGs", "Ingested, photos/s", "Read for words, photos/s")
    for name, results in runs.items():
        row(name, *(len(files) / statistics.median(result[step] for result in results) for step in (0, 1)))
    heading("Cosine of the GPU's vector with the processor's", "Mean", "Least")
    for name, column in ("DINOv2", 2), ("SigLIP 2", 3):
        cosines = np.einsum("ij,ij->i", runs["CPU"][0][column], runs["GPU"][0][column])
        row(name, f"{cosines.mean():.4f}", f"{cosines.min():.4f}")
