"""Tell which format a labelled set has, and open it."""

import json
import os
import re
from functools import partial
from pathlib import Path

from ..errors import BadInput
from ..files import expanded_path
from ..recognition.labelled_set import LabelledSet, open_set
from ..validation import checked
from .coco import Coco, read_coco
from .files import SPLIT, Files, Purpose
from .labelme import LabelMe, read_labelme
from .shapes import Entry, Shape, ShapeSet, class_name, rectangle
from .voc import read_voc
from .yolo import label_files, name_files, read_yolo

FORMATS = "It takes COCO JSON, YOLO, Pascal VOC, LabelMe, a folder for each class, or images/, masks/ and classes.txt."

type Dataset = LabelledSet | ShapeSet


def open_dataset(place: str | os.PathLike[str], purpose: Purpose) -> Dataset:
    """From its folder. Where that has several formats, from the file or the folder of the labels that are meant."""
    path = expanded_path(place)
    try:
        path.stat()
        if (path / "masks").exists() or (path / "train/masks").exists():
            return open_set(path)
        entries = _entries(path, purpose)
    except OSError as error:
        raise BadInput(f"Can't read {error.filename or path}: {error.strerror}.") from error
    try:
        if any([class_name(shape.name) for entry in entries for shape in entry.shapes]):  # noqa: C419  It checks all.
            return ShapeSet(entries)
    except BadInput as error:
        raise BadInput(f"{path} has a class whose name can't be used. {error}") from error
    raise BadInput(f"{path} has no labelled object. {FORMATS}")


def _entries(path: Path, purpose: Purpose) -> list[Entry]:
    folder = path if path.is_dir() else path.parent
    # Images lie beside a folder of labels, and not in it.
    is_of_labels = folder.name.lower() in ("annotations", "labels")
    files = Files(folder.parent if is_of_labels else folder, purpose)
    if path.suffix.lower() in (".yaml", ".yml") and path.is_file():
        return read_yolo(files, [path])

    def among(paths: list[Path]) -> list[Path]:
        return [one for one in paths if one.is_relative_to(path)]

    kinds = {one: _kind_of(one) for one in among(files.ending(".json", ".xml"))}
    cocos, labelmes, vocs = (
        [one for one in kinds if kinds[one] == kind] for kind in ("categories", "shapes", "annotation")
    )
    yolos = [
        one
        for one in among(list(label_files(files).values()))
        if re.match(rb"\W*\d+(\.0*)?\s+[-\d.]", one.read_bytes())
    ]
    found = {"COCO": cocos, "LabelMe": labelmes, "Pascal VOC": vocs, "YOLO": yolos}
    if len(held := [f"{name} ({paths[0]})" for name, paths in found.items() if paths]) > 1:
        raise BadInput(
            f"{path} has labels in several formats: {', '.join(held)}. Name the file or the folder of those to use."
        )
    if cocos:
        if len(chosen := files.of_split(cocos, by_name=True)) > 1:
            raise BadInput(
                f"{path} has several COCO files, such as {chosen[0]} and {chosen[1]}. Name the one to use."
            )
        return read_coco(files, chosen[0], _loaded(chosen[0], Coco))
    if labelmes:
        return [read_labelme(files, one, partial(_loaded, kind=LabelMe)) for one in files.of_split(labelmes)]
    if vocs:
        return read_voc(files, vocs)
    if yolos:
        return read_yolo(files, name_files(files))
    if path.is_file():
        _loaded(path, Coco)  # This says what it lacks.
    return _by_folder(files)


def _kind_of(path: Path) -> str | None:
    """The key or tag that gives its format away. Whether it is sound is found when it is read."""
    data = path.read_bytes().replace(b"\0", b"")  # So that UTF-16 is matched too.
    if not data.strip():
        raise BadInput(f"{path} is empty, as a failed export leaves a file. Remove it, or export it again.")
    found = re.search(rb'"(categories|shapes)"\s*:|<(annotation)[\s>]', data)
    is_coco_without_boxes = found and found[1] == b"categories" and b'"annotations"' not in data
    return (found[1] or found[2]).decode() if found and not is_coco_without_boxes else None


def _loaded[Value](path: Path, kind: type[Value]) -> Value:
    try:
        said = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not JSON: {error}. {FORMATS}") from error
    return checked(said, kind, str(path), strict=False)


def _by_folder(files: Files) -> list[Entry]:
    """Each photo as a whole is of its folder's class, under any folder of a split."""
    entries = []
    for image in files.of_split(files.images):
        folders = [
            part for part in image.parent.relative_to(files.root).parts if not SPLIT.fullmatch(part.lower())
        ]
        if len(folders) != 1 or folders[0].lower() in ("images", "jpegimages"):
            raise BadInput(f"{image} has no label, and isn't directly in a folder for a class. {FORMATS}")
        entries.append(Entry(image, [Shape(folders[0], rectangle(0, 0, 1, 1))], (1, 1)))
    return entries
