"""COCO JSON: boxes, polygons and run-length masks."""

from functools import partial
from pathlib import Path

import msgspec
from pycocotools import mask as rle

from ..arrays import Array
from ..errors import BadInput
from .files import Files
from .shapes import Entry, Shape, Side, rectangle

Id = int | str


class Picture(msgspec.Struct):
    id: Id
    file_name: str
    width: Side | None = None
    height: Side | None = None


class RunLengths(msgspec.Struct):
    size: tuple[int, int]
    counts: list[int] | str


class Annotation(msgspec.Struct):
    image_id: Id
    category_id: Id
    bbox: list[float] | None = None
    segmentation: list[list[float]] | RunLengths | None = None


class Category(msgspec.Struct):
    id: Id
    name: str


class Coco(msgspec.Struct):
    images: list[Picture]
    annotations: list[Annotation]
    categories: list[Category]


def read_coco(files: Files, path: Path, said: Coco) -> list[Entry]:
    names = {str(category.id): category.name for category in said.categories}
    shapes: dict[str, list[Shape]] = {str(image.id): [] for image in said.images}
    for one in said.annotations:
        if str(one.category_id) not in names or str(one.image_id) not in shapes:
            raise BadInput(
                f"{path} uses category {one.category_id} in image {one.image_id}, and doesn't list both."
            )
        shapes[str(one.image_id)].append(_shape(names[str(one.category_id)], one, path))
    return [
        Entry(
            files.image_of(path, one.file_name),
            shapes[str(one.id)],
            (one.width, one.height) if one.width and one.height else None,
        )
        for one in said.images
    ]


def _shape(name: str, said: Annotation, path: Path) -> Shape:
    if isinstance(said.segmentation, RunLengths):
        return Shape(name, mask=partial(_decoded, said.segmentation, path))
    if polygons := [one for one in said.segmentation or () if len(one) >= 6]:
        return Shape(name, polygons)
    if not said.bbox or len(said.bbox) != 4:
        raise BadInput(
            f"{path} has an object in image {said.image_id} with no outline, and no box of four numbers."
        )
    x, y, width, height = said.bbox
    return Shape(name, rectangle(x, y, x + width, y + height))


def _decoded(said: RunLengths, path: Path) -> Array:
    encoded = {"size": list(said.size), "counts": said.counts}
    try:
        mask: Array = rle.decode(
            encoded if isinstance(said.counts, str) else rle.frPyObjects(encoded, *said.size)
        )
    except (ValueError, OverflowError, MemoryError) as error:
        raise BadInput(f"{path} has a damaged run-length mask: {error}") from error
    return mask
