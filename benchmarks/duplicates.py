"""Copies, similar shots and other pictures: what is called a copy, and which copy goes first."""

import io
import tempfile
from pathlib import Path

from harness import collection, heading, parser, row, run, temporary_home
from PIL import Image, ImageFilter

from cbir import Collection


def jpeg(picture, quality):
    picture.save(file := io.BytesIO(), "JPEG", quality=quality)
    return file.getvalue()


def scaled(picture, factor, method=Image.Resampling.LANCZOS):
    return picture.resize((round(picture.width * factor), round(picture.height * factor)), method)


CHANGES = {
    "quality 40": lambda p: jpeg(p, 40),
    "quality 40, saved again at 95": lambda p: jpeg(Image.open(io.BytesIO(jpeg(p, 40))), 95),
    "shrunk to 0.6": lambda p: jpeg(scaled(p, 0.6), 90),
    "shrunk and sharpened": lambda p: jpeg(scaled(p, 0.6).filter(ImageFilter.UnsharpMask(1, 80, 0)), 90),
    "enlarged 2 times": lambda p: jpeg(scaled(p, 2), 92),
    "enlarged 1.5 times, bicubic": lambda p: jpeg(scaled(p, 1.5, Image.Resampling.BICUBIC), 85),
}


def best_copies(originals):
    """Each copy is the older file, so that only its pixels can put it second."""
    heading(f"Copy of {len(originals)} photos", "Grouped", "Called a copy", "Original first, of those")
    for kind, change in CHANGES.items():
        with tempfile.TemporaryDirectory() as folder, temporary_home() as home, Collection(home) as photos:
            for number, path in enumerate(originals):
                Path(folder, f"{number}-copy.jpg").write_bytes(change(Image.open(path).convert("RGB")))
                Path(folder, f"{number}-original.jpg").write_bytes(path.read_bytes())
            run(home, "ingest", folder)
            groups = photos.duplicates()
        copies = [group for group in groups if group[1].relation == "copy"]
        row(kind, len(groups), len(copies), sum("original" in Path(group[0].path).name for group in copies))


def false_copies(photos):
    """No photo of Holidays is a copy of another, though many are second shots of one scene."""
    queries = sorted(photos.search(top=10_000), key=lambda photo: photo.path)[1::4]
    heading("Holidays", "Wrongly called a copy")
    wrong = sum(any(hit.id != one.id for hit in photos.search(photo=one.id, copies=True)) for one in queries)
    row(f"{len(queries)} photos, with `copies`", wrong)
    wrong = 0
    for one in queries:
        picture = Image.open(one.path)
        corner = jpeg(picture.crop((0, 0, picture.width // 2, picture.height // 4)), 85)
        wrong += any(hit.why.copy and hit.id != one.id for hit in photos.search(image=corner))
    row("Their top left corners, often plain sky", wrong)
    relations = [photo.relation for group in photos.duplicates() for photo in group[1:]]
    row(f"{len(relations)} photos grouped with another", relations.count("copy"))


if __name__ == "__main__":
    options = parser(__doc__).parse_args()
    # Thresholds were chosen on the even-numbered photos.
    varied, corel = (
        sorted((options.data / name).rglob("*.[jJ][pP][gG]")) for name in ("open-photos", "corel1k")
    )
    best_copies(varied[1::6] + corel[1::50])
    with collection(options, "holidays", ["ingest", options.data / "holidays"]) as photos:
        false_copies(photos)
