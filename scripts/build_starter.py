"""Rebuild the fitted numbers in cbir/starter from public photos.

    python scripts/build_starter.py DATA

DATA holds stanford-background, msrc-v2 and labelmefacade, each with a labelled set in train/,
and ade20k-landscapes. No set has masks for snow, sand or bare ground, so a model looked at some of
those landscapes and drew the boxes in model_labelled_landscapes.tsv. The wider names also draw on half of
corel1k, holidays and open-photos; see wider_names.py.
"""

import csv
import dataclasses
import gzip
import sys
from collections.abc import Iterator
from itertools import chain, groupby
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace
from public_photos import STARTER, all_photos, is_fitted_on, see
from wider_names import Name, read_names, widened, with_named_regions

from cbir.analysis.decode import decode
from cbir.analysis.descriptor import COLOUR, colour_histogram
from cbir.analysis.lab import to_lab
from cbir.analysis.recipe import Recipe
from cbir.analysis.regions import Regions
from cbir.executors.tasks import Analyse
from cbir.executors.workers import Workers, in_order
from cbir.recognition.labelled_set import Labelled, open_set
from cbir.recognition.learning import Evidence, gather, learn, learn_patterns
from cbir.recognition.library import Library, Method
from cbir.recognition.parts import box_mask
from cbir.recognition.pattern import Pattern

SETS = ["stanford-background", "msrc-v2", "labelmefacade"]

# One name per idea.
SAME = {"vegetation": "tree", "pavement": "road", "face": "person", "body": "person"}
SYNONYMS = {
    "aeroplane": ("airplane", "plane", "aircraft"),
    "bicycle": ("bike",),
    "boat": ("ship",),
    "building": ("house",),
    "cow": ("cattle",),
    "grass": ("lawn", "meadow"),
    "ground": ("soil", "dirt", "earth"),
    "mountain": ("hill",),
    "person": ("face", "body", "human"),
    "road": ("street", "pavement", "sidewalk"),
    "sand": ("beach", "dune"),
    "snow": ("ice", "glacier"),
    "tree": ("vegetation", "forest", "bush"),
    "water": ("sea", "lake", "river", "ocean"),
}
PARENTS = {
    **dict.fromkeys(["bird", "cat", "cow", "dog", "horse", "sheep"], "animal"),
    **dict.fromkeys(["aeroplane", "bicycle", "boat", "car"], "vehicle"),
    "road": "ground",
    "chair": "furniture",
    **dict.fromkeys(["door", "window"], "building"),
}
SCENERY = ["building", "grass", "ground", "mountain", "road", "sand", "sky", "snow", "tree", "water"]
MAY_BE = {
    "road": "ground",
    "mountain": "snow",
}  # A region of the first kind is no evidence against the second.


def photos(data: Path) -> Iterator[Labelled]:
    for name in SETS:
        for photo in open_set(data / name / "train"):
            yield dataclasses.replace(photo, names=tuple(SAME.get(name, name) for name in photo.names))


def landscapes(data: Path) -> Iterator[Labelled]:
    with Path(__file__).with_name("model_labelled_landscapes.tsv").open() as file:
        rows = list(csv.reader(file, delimiter="\t"))[1:]
    for photo, boxes in groupby(rows, lambda row: row[0]):
        mask = np.zeros((100, 100), np.uint8)
        for _, label, *box in boxes:
            mask[box_mask([float(edge) for edge in box], mask.shape)] = 1 + SCENERY.index(label)
        yield Labelled(
            photo, (data / f"ade20k-landscapes/images/{photo}.jpg").read_bytes(), mask, ("", *SCENERY)
        )


def fit_colours(data: Path) -> None:
    histograms = np.stack(
        [colour_histogram(to_lab(np.asarray(decode(photo.data, 105).pixels))) for photo in photos(data)]
    )
    variances, axes = np.linalg.eigh(np.cov(histograms.T))
    kept = slice(-(COLOUR.stop - COLOUR.start), None)
    whitening = (axes / np.sqrt(variances + 0.1 * variances.mean()))[:, kept].T
    np.save(STARTER / "colours.npy", np.vstack([histograms.mean(axis=0), whitening]).astype(np.float16))


def without_foreground(evidence: Evidence) -> Evidence:
    """Stanford's "foreground" is any thing at all: it is not scenery, and says nothing of cows or cars."""
    column = 1 + evidence.names.index("foreground")
    shares = np.delete(evidence.shares, column, axis=2)
    shares[..., 0] = evidence.shares[..., column]
    names = [name for name in evidence.names if name != "foreground"]
    exempt = (shares[..., :1] > 0.2 * shares.sum(axis=2, keepdims=True)) & ~np.isin(names, SCENERY)
    for kind, other in MAY_BE.items():
        exempt[..., names.index(other)] |= shares.argmax(axis=2) == 1 + names.index(kind)
    return Evidence(evidence.regions, shares, names, exempt)


def fit_patterns(data: Path, recipe: Recipe) -> None:
    with Workers() as workers:
        jobs = ((photo, photo.data) for photo in chain(photos(data), landscapes(data)))
        analysed = in_order(workers, jobs, Analyse(recipe))
        evidence = without_foreground(gather((photo, future.result()) for photo, future in analysed))
    if recipe.encoder == "none":  # Histograms can't tell the wider names apart.
        write_libraries(recipe, evidence, [], evidence.regions)
    else:
        paths = list(filter(is_fitted_on, all_photos(data)))
        seen = see(paths)
        write_libraries(recipe, evidence, read_names(paths, seen.maps, data), seen.regions)


def write_libraries(recipe: Recipe, evidence: Evidence, wider: list[Name], regions: Regions) -> None:
    taken = {word for name in wider for word in (name.pattern.name, *name.pattern.synonyms)}
    narrow = [
        Pattern(
            name,
            synonyms=tuple(s for s in SYNONYMS.get(name, ()) if s not in taken),
            parent=PARENTS.get(name),
        )
        for name in evidence.names
    ]
    bare = Library(recipe.encoder).with_patterns(narrow)
    named = bare.with_patterns(name.pattern for name in wider)
    more = widened(bare, named, wider, regions).patterns[len(narrow) :] if wider else ()
    for recogniser in "patterns", "svm":
        # Rules need whole masks, so they are learnt before the named regions join.
        library = learn(replace(bare, method=Method(recogniser)), evidence, "starter")
        if wider:
            library = learn_patterns(library, with_named_regions(evidence, named, wider, regions), "starter")
        packed = gzip.compress(msgspec.json.encode(library.with_patterns(more)), mtime=0)
        (STARTER / f"{recipe.encoder}-{recogniser}.json.gz").write_bytes(packed)
        print(recipe.encoder, recogniser, f"{len(narrow) + len(more)} patterns in {len(packed):,} bytes")


if __name__ == "__main__":
    if not (STARTER / "colours.npy").exists():  # Stored descriptors depend on it.
        fit_colours(Path(sys.argv[1]))
    for encoder in "dinov2", "none":
        fit_patterns(Path(sys.argv[1]), Recipe(encoder))
