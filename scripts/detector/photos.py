"""The photos that the detector is fitted on, what people marked in them, and a cache of slow results."""

import multiprocessing
import pickle
import sys
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import Image
from public_photos import all_photos, is_fitted_on
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from cbir.models import runtime

from .vocabulary import SPELLINGS

DATA, VOC, CACHE = map(Path, sys.argv[1:4])
COCO = DATA / "coco/train"
PATHS = [*filter(is_fitted_on, all_photos(DATA)), *sorted(VOC.glob("JPEGImages/*.jpg"))]
SPELT = {"diningtable": "dining table", "pottedplant": "potted plant", "tvmonitor": "tv", "skis": "ski"}
INDOORS = "bottle", "chair", "dining table", "potted plant", "sofa", "tv"  # Of VOC's classes.


def cached(name, make):
    path = CACHE / f"{name}.pickle"
    if not path.exists():
        path.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())


def on_all_cores(work, jobs):
    """`work` is a module's function, since it runs in forked processes."""
    runtime.is_worker = True
    with threadpool_limits(1), multiprocessing.get_context("fork").Pool() as pool:
        yield from tqdm(pool.imap(work, jobs, 4), work.__name__, len(jobs), mininterval=20)


def true_boxes(path):
    """The rows of the names and the boxes, in fractions, that VOC or COCO give a photo. None for other sets."""
    if path.is_relative_to(VOC):
        tree = ElementTree.parse(VOC / f"Annotations/{path.stem}.xml")
        size = [int(tree.findtext(f"size/{side}")) for side in ("width", "height")]
        names, edges = [one.text for one in tree.findall("object/name")], ("xmin", "ymin", "xmax", "ymax")
        boxes = [[float(box.findtext(edge)) for edge in edges] for box in tree.findall("object/bndbox")]
        boxes = (np.array(boxes) - [1, 1, 0, 0]) / (size * 2)
    elif path.is_relative_to(COCO):
        table = np.array((COCO / f"labels/{path.stem}.txt").read_text().split(), float).reshape(-1, 5)
        names = np.array((COCO / "classes.txt").read_text().splitlines())[table[:, 0].astype(int)]
        boxes = np.hstack([table[:, 1:3] - table[:, 3:] / 2, table[:, 1:3] + table[:, 3:] / 2])
    else:
        return None
    return np.array([SPELLINGS[SPELT.get(name, name)] for name in names], int), boxes.astype(np.float32)


def true_outlines(path):
    """For the 632 photos of VOC that have one: a map in which the nth box's object is n + 1."""
    file = VOC / f"SegmentationObject/{path.stem}.png"
    return Image.open(file) if path.is_relative_to(VOC) and file.exists() else None


@cache
def everyday_photos():
    """The numbers of COCO's photos, and of VOC's that are indoors."""
    indoors = [SPELLINGS[name] for name in INDOORS]
    return [
        number
        for number, path in enumerate(PATHS)
        if path.is_relative_to(COCO)
        or (path.is_relative_to(VOC) and np.isin(true_boxes(path)[0], indoors).any())
    ]
