"""Read a labelled set: `images/ID.jpg`, `masks/ID.png` and `classes.txt`."""

import io
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from ..arrays import Array
from ..errors import BadInput
from ..files import expanded_path
from . import names

LAYOUT = "A labelled set is a folder with images/ID.jpg, masks/ID.png and classes.txt."


@dataclass(frozen=True)
class Labelled:
    """One photo, and what is where in it."""

    title: str  # For messages.
    data: bytes  # The image file.
    mask: Array  # Numbers into `names`, over the upright photo. 0 is not scored.
    names: tuple[str, ...]
    # Each value is one object, so names may repeat. All objects of those classes are marked.
    is_instances: bool = False

    @property
    def boxes(self) -> list[tuple[str, Array]]:
        """Each object's name, and its box in fractions."""
        from scipy.ndimage import find_objects

        spans = zip(self.names[1:], find_objects(self.mask), strict=False) if self.is_instances else ()
        sides = self.mask.shape[::-1] * 2
        return [
            (name, np.divide([at[1].start, at[0].start, at[1].stop, at[0].stop], sides))
            for name, at in spans
            if at
        ]


@dataclass(frozen=True)
class LabelledSet:
    names: tuple[str, ...]
    files: list[tuple[Path, Path]]

    def __len__(self) -> int:
        return len(self.files)

    def __iter__(self) -> Iterator[Labelled]:
        for image, mask in self.files:
            try:
                numbers, data = read_mask(mask.read_bytes()), image.read_bytes()
            except (OSError, ValueError) as error:
                raise BadInput(f"Can't read {image.name} with its mask {mask}: {error}") from error
            if numbers.max() >= len(self.names):
                raise BadInput(
                    f"{mask} holds the value {numbers.max()}, but classes.txt ends at {len(self.names) - 1}. "
                    "A pixel's value is its class's line, counted from 0."
                )
            yield Labelled(str(image), data, numbers, self.names)


def open_set(folder: str | os.PathLike[str]) -> LabelledSet:
    path = expanded_path(folder)
    try:
        return _read_set(path)
    except OSError as error:
        raise BadInput(f"Can't read {error.filename or path}: {error.strerror}.") from error


def _listed(folder: Path) -> list[Path]:
    """Unlike `glob`, this doesn't take a folder that can't be read for an empty one."""
    return sorted(p for p in folder.iterdir() if not p.name.startswith(".")) if folder.is_dir() else []


def _read_set(folder: Path) -> LabelledSet:
    with suppress(FileNotFoundError, NotADirectoryError):
        (folder / "classes.txt").stat()  # `is_file` hides some of the reasons why a path is refused.
    if not (folder / "classes.txt").is_file():
        advice = f" Did you mean {folder / 'train'}?" if (folder / "train/classes.txt").is_file() else ""
        raise BadInput(f"{folder} has no classes.txt. {LAYOUT}{advice}")
    try:
        lines = (folder / "classes.txt").read_text("utf-8-sig").rstrip().splitlines()
    except UnicodeDecodeError as error:
        raise BadInput(f"{folder / 'classes.txt'} is not UTF-8 text. Save it as UTF-8.") from error
    try:
        classes = ("", *map(names.valid, lines[1:]))
    except BadInput as error:
        raise BadInput(f"{folder / 'classes.txt'} has a line that is no name. {error}") from error
    masks = {path.stem: path for path in _listed(folder / "masks") if path.suffix.lower() == ".png"}
    files = [(path, masks[path.stem]) for path in _listed(folder / "images") if path.stem in masks]
    if not files:
        raise BadInput(f"{folder} has no image with a mask of the same name. {LAYOUT}")
    return LabelledSet(classes, files)


def read_mask(data: bytes) -> Array:
    numbers = np.asarray(Image.open(io.BytesIO(data)))
    if numbers.ndim == 3:
        if (numbers[..., :3] != numbers[..., :1]).any():
            raise ValueError("it is in colour, and a mask holds class numbers, as a grey or palette PNG")
        numbers = numbers[..., 0]
    return numbers.astype(np.uint16)


def write_mask(numbers: Array) -> bytes:
    file = io.BytesIO()
    Image.fromarray(numbers.astype(np.uint8 if numbers.max() < 256 else np.uint16)).save(
        file, "PNG", compress_level=3
    )
    return file.getvalue()
