"""COCO JSON, with boxes and outlines in pixels of the upright photo."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import IO, Any

import numpy as np
from msgspec.json import encode
from msgspec.structs import asdict

from ..photo import Photo
from ..recognition.labelled_set import read_mask
from ..recognition.library import Library
from ..recognition.listing import mask_of, outline
from ..storage.session import Session
from .rows import Batch, as_text

START = b'{"info":{"description":"Photos and their objects, model-labelled by cbir"'


def write_coco(session: Session, library: Library, batches: Iterable[Batch], target: Path) -> int:
    """Annotations wait in a file of their own until all images are written."""
    categories = [
        {"id": p.id, "name": p.name, "supercategory": library.lineage(p)[-1]} for p in library.patterns
    ]
    numbers, photos = count(1), 0
    with target.open("wb") as file, tempfile.TemporaryFile(dir=target.parent) as waiting:
        file.write(
            START
            + b',"version":%s},"licenses":[],"categories":%s,"images":['
            % (encode(version("cbir")), encode(categories))
        )
        for batch in batches:
            _append(file, list(map(_image, batch.photos)), is_first=not photos)
            annotations = [{"id": next(numbers)} | one for one in _annotations(session, library, batch)]
            _append(waiting, annotations, is_first=not waiting.tell())
            photos += len(batch.photos)
        file.write(b'],"annotations":[')
        waiting.seek(0)
        shutil.copyfileobj(waiting, file)
        file.write(b"]}")
    return photos


def _append(file: IO[bytes], items: list[dict[str, Any]], is_first: bool) -> None:
    if items:
        file.write(b"," * (not is_first) + encode(items)[1:-1])


def _image(photo: Photo) -> dict[str, Any]:
    fields = asdict(photo)
    return {
        "file_name": as_text(photo.path),
        "date_captured": photo.taken and str(photo.taken),
        "coco_url": next(iter(photo.urls), None),
    } | {name: fields[name] for name in ("id", "width", "height", "title", "caption", "keywords", "people")}


def _annotations(session: Session, library: Library, batch: Batch) -> Iterator[dict[str, Any]]:
    maps: dict[int, bytes] = dict(session.rows("region_maps", ids=np.array(batch.ids, int)))
    for row, (photo, objects) in enumerate(zip(batch.photos, batch.objects, strict=True)):
        if not objects:
            continue
        region_map, size = read_mask(maps[photo.id]), np.array([photo.width, photo.height])
        detected = batch.detections.masks(
            row, region_map.shape, [one.detection for one in objects if one.detection is not None]
        )
        for one in objects:
            mask = mask_of(one.detection, one.regions, region_map, detected)
            start, end = np.reshape(one.box, (2, 2)) * size
            corners = np.clip(outline(mask) * size, start, end)
            yield {
                "image_id": photo.id,
                "category_id": library.pattern(one.label or "").id,
                "bbox": np.append(start, end - start).round(1).tolist(),
                "segmentation": [corners.round(1).ravel().tolist()],
                "area": round(float(mask.mean() * size.prod()), 1),
                "iscrowd": 0,
                "score": one.possibility,
                "necessity": one.necessity,
            }
