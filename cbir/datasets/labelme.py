"""LabelMe's JSON: one file for each image."""

import io
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np
from PIL import Image

from ..arrays import Array
from ..errors import BadInput
from .files import Files
from .shapes import Entry, Shape, rectangle

Kind = Literal[
    "polygon",
    "rectangle",
    "oriented_rectangle",
    "rotation",
    "circle",
    "mask",
    "line",
    "linestrip",
    "point",
    "points",
]


class Drawn(msgspec.Struct):
    label: str
    points: list[tuple[float, float]]
    shape_type: Kind | None = None
    group_id: int | None = None  # The parts of one object share it.
    mask: bytes | None = None  # A PNG, between the two points.


class LabelMe(msgspec.Struct, rename="camel"):
    shapes: list[Drawn]
    image_path: str = ""
    image_data: bytes | None = None
    image_width: int | None = None
    image_height: int | None = None


def read_labelme(files: Files, path: Path, load: Callable[[Path], LabelMe]) -> Entry:
    said = load(path)
    size = (said.image_width, said.image_height) if said.image_width and said.image_height else None
    groups: dict[tuple[str, object], list[list[float]]] = {}
    shapes = []
    for number, one in enumerate(said.shapes):
        if one.mask and size:
            shapes.append(Shape(one.label, mask=partial(_placed, one, size, path)))
        elif polygons := _polygons(one):
            groups.setdefault((one.label, f"#{number}" if one.group_id is None else one.group_id), []).extend(
                polygons
            )
    shapes += [Shape(label, polygons) for (label, _), polygons in groups.items()]
    if said.image_data:
        return Entry(path, shapes, size, lambda: load(path).image_data or b"")
    return Entry(files.image_of(path, said.image_path, path.stem), shapes, size)


def _polygons(one: Drawn) -> list[list[float]]:
    """None for points and lines, which have no area."""
    flat = [value for point in one.points for value in point]
    if one.shape_type == "circle" and len(one.points) == 2:
        turns = np.linspace(0, 2 * np.pi, 32, endpoint=False)
        return [
            (one.points[0] + math.dist(*one.points) * np.c_[np.cos(turns), np.sin(turns)]).ravel().tolist()
        ]
    if one.shape_type in ("rectangle", "mask") and len(one.points) == 2:
        return rectangle(*flat)
    return [] if one.shape_type in ("point", "points", "line", "linestrip") else [flat]


def _placed(one: Drawn, size: tuple[int, int], path: Path) -> Array:
    try:
        canvas, (x, y) = Image.new("L", size), one.points[0]
        canvas.paste(Image.open(io.BytesIO(one.mask or b"")).convert("L"), (int(x), int(y)))
    except (OSError, ValueError, IndexError, OverflowError) as error:
        raise BadInput(f"{path} has a damaged mask of {one.label!r}: {error}") from error
    return np.asarray(canvas)
