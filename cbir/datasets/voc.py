"""Pascal VOC's XML, with its masks where it has them. The first LabelMe wrote nearly the same, with polygons."""

from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, parse

from ..arrays import Array
from ..errors import BadInput
from ..recognition.labelled_set import read_mask
from .files import Files, text_of
from .shapes import Entry, Shape, rectangle

LISTS = {"train": ["train", "trainval"], "test": ["test", "val"]}


def read_voc(files: Files, paths: list[Path]) -> list[Entry]:
    paths = files.of_split(paths)
    lists = {path.stem: path for path in files.ending(".txt") if path.parent.match("ImageSets/Main")}
    if listed := next((lists[name] for name in LISTS[files.purpose] if name in lists), None):
        stems = set(map(str.strip, text_of(listed).splitlines()))
        paths = [path for path in paths if path.stem in stems]
    return [_entry(files, path) for path in paths]


def _entry(files: Files, path: Path) -> Entry:
    masks = path.parent.parent / f"SegmentationObject/{path.stem}.png"
    try:
        root = parse(path).getroot()
        objects = [one for one in root.iterfind("object") if _text(one, "deleted") != "1"]
        shapes = [
            Shape(
                _text(one, "name"),
                _polygons(one),
                partial(_instance, masks, number) if masks.is_file() else None,
            )
            for number, one in enumerate(objects, 1)
        ]
        width, height = (float(_text(root, f"size/{side}") or 0) for side in ("width", "height"))
    except (ParseError, ValueError, LookupError) as error:
        raise BadInput(f"Can't read {path}: {error}.") from error
    image = files.image_of(path, path.stem, _text(root, "filename"))
    return Entry(image, shapes, (width, height) if width and height else None)


def _polygons(one: Element) -> list[list[float]]:
    if points := one.findall("polygon/pt"):
        return [[float(_text(point, axis)) for point in points for axis in "xy"]]
    if one.find("bndbox") is None:
        raise ValueError(f"its object {_text(one, 'name')!r} has no bndbox")
    return rectangle(*(float(_text(one, f"bndbox/{edge}")) for edge in ("xmin", "ymin", "xmax", "ymax")))


def _instance(path: Path, number: int) -> Array:
    try:
        return read_mask(path.read_bytes()) == number  # type: ignore[no-any-return]
    except (OSError, ValueError) as error:
        raise BadInput(f"Can't read the mask {path}: {error}") from error


def _text(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()
