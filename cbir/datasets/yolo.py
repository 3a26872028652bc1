"""YOLO: a text file for each image, with a box or a polygon on each line, in fractions."""

from pathlib import Path

import yaml

from ..errors import BadInput
from .files import Files, text_of
from .shapes import Entry, Shape, rectangle

NAME_FILES = ("classes.txt", "labels.txt", "_darknet.labels")
MARGIN = 0.5  # Boxes run a little over the frame. Further out, the numbers are pixels.


def label_files(files: Files) -> dict[Path, Path]:
    """By image. One lies beside its image, or where the last "images" in its path says "labels"."""
    texts, found = set(files.ending(".txt")), dict[Path, Path]()
    for image in files.images:
        parts = list(image.with_suffix(".txt").parts)
        places = [n for n, part in enumerate(parts) if part in ("images", "JPEGImages")][-1:]
        for candidate in *(Path(*parts[:n], "labels", *parts[n + 1 :]) for n in places), Path(*parts):
            if candidate in texts:
                found.setdefault(image, candidate)
    return found


def name_files(files: Files) -> list[Path]:
    """In the set, or else in one of the two folders above it, as when one split is named."""
    above = [
        path
        for folder in files.root.parents[:2]
        for path in (folder / "data.yaml", folder / "classes.txt")
        if path.is_file()
    ]
    configs = [path for path in files.ending(".yaml", ".yml") if "names" in text_of(path)]
    return (
        configs
        or [path for path in files.all if path.name in NAME_FILES or path.suffix == ".names"]
        or above[:1]
    )


def read_yolo(files: Files, named_in: list[Path]) -> list[Entry]:
    """An image with no label file shows none of the classes."""
    if not named_in:
        raise BadInput(
            f"{files.root} has YOLO labels, but no data.yaml or classes.txt that names their classes."
        )
    (names, has_keypoints), *others = map(_config, named_in)
    if differing := [path for path, (other, _) in zip(named_in[1:], others, strict=True) if other != names]:
        raise BadInput(
            f"{named_in[0]} and {differing[0]} name different classes. Name the one to use, or remove the other."
        )
    labels = label_files(files)
    folders = {image.parent for image in labels}
    images = files.of_split([image for image in files.images if image.parent in folders])
    return [
        Entry(image, _shapes(labels[image], names, has_keypoints) if image in labels else [], (1, 1))
        for image in images
    ]


def _config(path: Path) -> tuple[dict[int, str], bool]:
    """The names by number, and whether lines end in a pose's keypoints."""
    if path.suffix not in (".yaml", ".yml"):
        return dict(enumerate(line.strip() for line in text_of(path).rstrip().splitlines())), False
    try:
        config = yaml.load(text_of(path), yaml.BaseLoader)  # It leaves "no" and "007" as text.
        names = config["names"]
        pairs = (
            names.items() if isinstance(names, dict) else enumerate(names if isinstance(names, list) else ())
        )
        return {int(number): str(name) for number, name in pairs}, "kpt_shape" in config
    except (yaml.YAMLError, KeyError, TypeError, ValueError) as error:
        raise BadInput(f"Can't read the names of the classes in {path}: {error}") from error


def _shapes(path: Path, names: dict[int, str], has_keypoints: bool) -> list[Shape]:
    shapes = []
    for number, line in enumerate(text_of(path).splitlines(), 1):
        if not line.strip():
            continue
        where = f"Line {number} of {path}, {line.strip()[:60]!r},"
        try:
            kind, *values = map(float, line.split())
            x, y, width, height = values[:4]
        except ValueError:
            raise BadInput(f"{where} is not a class's number with a box or a polygon.") from None
        if kind not in names:
            raise BadInput(
                f"{where} has a class that isn't named. The {len(names)} names are counted from 0."
            )
        is_box = len(values) < 6 or has_keypoints
        corners = (
            values[:4] if is_box else values[: len(values) // 2 * 2]
        )  # A detector's output ends in a confidence.
        if not all(-MARGIN <= value <= 1 + MARGIN for value in corners):
            raise BadInput(f"{where} seems to be in pixels. YOLO has fractions of the image's sides.")
        box = rectangle(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
        shapes.append(Shape(names[int(kind)], box if is_box else [corners]))
    return shapes
