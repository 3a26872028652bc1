"""What every format comes down to: images, each with the shapes of its objects."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta
from PIL import Image, ImageDraw

from ..analysis.decode import TURNS, orientation_of
from ..analysis.readers import open_image
from ..arrays import Array
from ..errors import BadInput, Unreadable
from ..files import naming, read_image
from ..recognition import names
from ..recognition.labelled_set import Labelled

SIDE = 512  # Of the masks that shapes are drawn on.
NO_CLASS = {"background", "ignore", "void"}

Side = Annotated[float, Meta(ge=0, le=10**6)]
Size = tuple[float, float]


@dataclass(frozen=True)
class Shape:
    """One object. `mask` is called only when its image's turn comes, since a whole set's would fill the memory."""

    name: str
    polygons: Sequence[Sequence[float]] = ()  # Each runs x, y, x, y...
    mask: Callable[[], Array] | None = None  # Over the whole image.


@dataclass(frozen=True)
class Entry:
    image: Path
    shapes: list[Shape]
    size: Size | None  # In the unit of its polygons. None for pixels of the upright image.
    data: Callable[[], bytes] | None = None  # For an image that is inside its annotation's file.


def rectangle(x0: float, y0: float, x1: float, y1: float) -> list[list[float]]:
    return [[x0, y0, x1, y0, x1, y1, x0, y1]]


@dataclass(frozen=True)
class ShapeSet:
    entries: list[Entry]

    def __len__(self) -> int:
        return len(self.entries)

    def __iter__(self) -> Iterator[Labelled]:
        for entry in self.entries:
            data = entry.data() if entry.data else read_image(entry.image)
            with naming(entry.image):
                mask, shapes = _painted(entry, data)
            yield Labelled(
                str(entry.image),
                data,
                mask,
                ("", *(class_name(one.name) for one in shapes)),
                is_instances=True,
            )


def class_name(written: str) -> str:
    """Empty for a tool's name for what has no class."""
    return "" if names.folded(written) in NO_CLASS else names.valid(written)


def _painted(entry: Entry, data: bytes) -> tuple[Array, list[Shape]]:
    """A mask whose value n is the nth of the shapes. Small ones lie on top."""
    try:
        image, stored = open_image(data)
    except (OSError, ValueError) as error:
        raise Unreadable(str(error)) from error
    turn = orientation_of(image)
    upright = stored[::-1] if turn >= 5 else stored
    # Some tools ignore EXIF's rotation. The size that they state gives them away.
    is_sideways = entry.size == stored != upright
    frame = stored if is_sideways else upright
    size = tuple(max(1, round(side * min(1, SIDE / max(frame)))) for side in frame)
    shapes = [one for one in entry.shapes if class_name(one.name)]
    masks = [_mask(one, (size[0], size[1]), entry.size or upright) for one in shapes]
    painted = np.zeros(size[::-1], np.uint16)
    for number in sorted(range(len(shapes)), key=lambda n: -masks[n].sum()):
        painted[masks[number]] = number + 1
    return np.asarray(Image.fromarray(painted).transpose(TURNS[turn])) if is_sideways else painted, shapes


def _mask(shape: Shape, size: tuple[int, int], unit: Size) -> Array:
    if shape.mask:
        return np.asarray(Image.fromarray(shape.mask() > 0).resize(size, Image.Resampling.NEAREST))
    draw = ImageDraw.Draw(canvas := Image.new("1", size))
    for polygon in shape.polygons:
        if len(polygon) % 2 or not np.isfinite(polygon).all():
            raise BadInput(f"An outline of {shape.name!r} is not pairs of numbers: {list(polygon)[:9]}.")
        if len(polygon) >= 6:
            corners = (np.reshape(polygon, (-1, 2)) / unit).clip(-1, 2) * size - 0.5
            draw.polygon(corners.round().ravel().tolist(), fill=1)
    return np.asarray(canvas)
