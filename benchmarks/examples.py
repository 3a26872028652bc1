"""Search by example: Holidays and Corel, feedback, altered copies, and objects."""

import io
from pathlib import Path

import numpy as np
from grid_baselines import parts
from harness import collection, heading, parser, row, taught
from PIL import Image, ImageOps

from cbir.recognition.labelled_set import open_set

SCENERY = {"building", "grass", "tree", "sky", "mountain", "water", "road"}


def average_precision(relevant):
    """`relevant` marks the whole ranking."""
    ranks = np.flatnonzero(relevant) + 1
    return 100 * float(np.mean(np.arange(1, len(ranks) + 1) / ranks))


def group(photo):
    """Photos whose numbers share their hundreds are relevant to each other."""
    return int(Path(photo.path).stem) // 100


def everything(photos, **query):
    return photos.search(top=10_000, **query)


def precision(hits, query, marked=()):
    return average_precision(
        [group(hit) == group(query) for hit in hits if hit.id != query.id and hit.id not in marked]
    )


def mean_precision(photos, queries):
    return float(np.mean([precision(everything(photos, photo=query.id), query) for query in queries]))


def holidays_precision(photos):
    return mean_precision(
        photos, [photo for photo in everything(photos) if Path(photo.path).stem.endswith("00")]
    )


def landscapes_precision(photos, folder):
    """Photos of one scene are relevant. Those whose scene has no name, or no other photo, are no queries."""
    scenes = dict(line.split("\t") for line in (folder / "scenes.tsv").read_text().splitlines())
    found = []
    for query in everything(photos):
        if (scene := scenes[Path(query.path).stem]) not in ("unknown", "misc"):
            hits = (hit for hit in everything(photos, photo=query.id) if hit.id != query.id)
            found.append([scenes[Path(hit.path).stem] == scene for hit in hits])
    return float(np.mean([average_precision(one) for one in found if any(one)]))


def corel_precision(photos):
    return mean_precision(photos, everything(photos))


def feedback(photos):
    queries, figures = sorted(everything(photos), key=lambda photo: photo.path), []
    for query in queries[:: options.step]:
        first = everything(photos, photo=query.id)
        marked = {hit.id: group(hit) == group(query) for hit in first[:21] if hit.id != query.id}
        right, wrong = ([photo for photo in marked if marked[photo] == mark] for mark in (True, False))
        second = everything(photos, photo=query.id, right=right, wrong=wrong)
        figures.append([precision(first, query, marked), precision(second, query, marked)])
    before, after = map(float, np.mean(figures, axis=0))
    row("Corel, unmarked photos, before feedback on the top 20", before)
    row("The same, after", f"{after:.1f} ({1 - (100 - after) / (100 - before):.0%} less error)")


def half_of(picture, random):
    across = random.uniform(0.5, 1)
    width, height = round(picture.width * across), round(picture.height * 0.5 / across)
    left, top = random.integers(picture.width - width + 1), random.integers(picture.height - height + 1)
    return picture.crop((left, top, left + width, top + height))


def copies(photos):
    random = np.random.default_rng(0)
    changes = {
        "recompressed and halved": lambda picture: picture.reduce(2),
        "mirrored": ImageOps.mirror,
        "turned by 90°": lambda picture: picture.rotate(90, expand=True),
        "cropped to half its area": lambda picture: half_of(picture, random),
    }
    heading("Copy", "Original first, %")
    for kind, change in changes.items():
        firsts = []
        for photo in everything(photos)[:: options.step]:
            change(Image.open(photo.path)).save(
                file := io.BytesIO(), "JPEG", quality=40 if "halved" in kind else 85
            )
            firsts.append(photos.search(image=file.getvalue(), top=1)[0].id == photo.id)
        row(kind, 100 * float(np.mean(firsts)))


def objects(photos, folder):
    """Each test photo's largest part of each kind of thing is a query, if it covers 1% and another photo has one."""
    labelled, ids = open_set(folder), {photo.path: photo.id for photo in everything(photos)}
    masks = {ids[photo.title]: photo.mask for photo in labelled}
    held, figures = {photo: set(np.unique(mask)) for photo, mask in masks.items()}, []
    for photo, mask in masks.items():
        for kind, (area, box) in {
            k: (a, b) for a, k, b in sorted(parts(mask), key=lambda part: part[0])
        }.items():
            if (
                labelled.names[kind] not in SCENERY
                and area >= 0.01
                and sum(kind in h for h in held.values()) > 1
            ):
                rankings = everything(photos, photo=photo, box=box), everything(photos, photo=photo)
                figures.append(
                    [average_precision([kind in held[h.id] for h in r if h.id != photo]) for r in rankings]
                )
    heading(f"MSRC, {len(figures)} things", "mAP")
    for name, figure in zip(["The thing's box", "The whole photo"], np.mean(figures, axis=0), strict=True):
        row(name, float(figure))


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument(
        "--step", type=int, default=4, help="feedback and copies use every STEPth Corel photo"
    )
    options = arguments.parse_args()
    heading("Set", "mAP")
    with collection(options, "holidays", ["ingest", options.data / "holidays"]) as photos:
        row("Holidays", holidays_precision(photos))
    with collection(
        options, "landscapes", ["ingest", folder := options.data / "ade20k-landscapes"]
    ) as photos:
        row("Landscapes", landscapes_precision(photos, folder))
    with collection(options, "corel", ["ingest", options.data / "corel1k"]) as photos:
        row("Corel", corel_precision(photos))
        feedback(photos)
        copies(photos)
    with taught(options, "MSRC") as photos:
        objects(photos, options.data / "msrc-v2/test")
