"""One labelled set, as each tool writes it. A photo is its name and its objects, each a class and a box in pixels."""

import base64
import json

import numpy as np
from pictures import encoded, scene
from pycocotools import mask as rle

WIDTH, HEIGHT = 320, 240
CLASSES = ["brick", "gravel"]
PHOTOS = {
    "a": [("brick", (16, 60, 112, 180))],
    "b": [("brick", (192, 48, 304, 168)), ("gravel", (32, 144, 128, 228))],
    "c": [("gravel", (96, 132, 224, 228))],
    "d": [],
}


def picture(name):
    layers = [(kind, np.divide(box, [WIDTH, HEIGHT] * 2)) for kind, box in PHOTOS[name]]
    return encoded(scene("sky", ("grass", [0, 0.5, 1, 1]), *layers, seed=ord(name))[0])


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def corners(x0, y0, x1, y1):
    return [x0, y0, x1, y0, x1, y1, x0, y1]


def run_lengths(x0, y0, x1, y1):
    mask = np.zeros((HEIGHT, WIDTH), np.uint8, "F")
    mask[y0:y1, x0:x1] = 1
    return {"size": [HEIGHT, WIDTH], "counts": rle.encode(mask)["counts"].decode()}


def coco(folder, outline=lambda *box: [], split="train2017"):
    images, annotations = [], []
    for number, (name, objects) in enumerate(PHOTOS.items()):
        write(folder / split / f"{name}.jpg", picture(name))
        images.append({"id": number, "file_name": f"{name}.jpg", "width": WIDTH, "height": HEIGHT})
        for kind, (x0, y0, x1, y1) in objects:
            shape = {"bbox": [x0, y0, x1 - x0, y1 - y0], "segmentation": outline(x0, y0, x1, y1)}
            annotations.append({"image_id": number, "category_id": 7 + CLASSES.index(kind)} | shape)
    categories = [{"id": number, "name": name} for number, name in enumerate([*CLASSES, "unused"], 7)]
    whole = {"images": images, "annotations": annotations, "categories": categories}
    write(folder / f"annotations/instances_{split}.json", json.dumps(whole))
    write(folder / f"annotations/captions_{split}.json", json.dumps({"images": images, "annotations": []}))


def yolo(folder, images="images/train", labels="labels/train", has_polygons=False):
    for name, objects in PHOTOS.items():
        write(folder / images / f"{name}.jpg", picture(name))
        lines = []
        for kind, box in objects:
            x0, y0, x1, y1 = np.divide(box, [WIDTH, HEIGHT] * 2)
            numbers = (
                corners(x0, y0, x1, y1) if has_polygons else [(x0 + x1) / 2, (y0 + y1) / 2, x1 - x0, y1 - y0]
            )
            lines.append(" ".join(map(str, [CLASSES.index(kind), *numbers])) + "\r\n")
        if lines:
            write(folder / labels / f"{name}.txt", "".join(lines))
    if images == labels:
        write(folder / labels / "classes.txt", "\ufeffbrick\r\ngravel\r\n")
    else:
        write(folder / "data.yaml", "train: ../elsewhere\nnames:\n  0: brick\n  1: gravel\n")


def voc(folder):
    for name, objects in PHOTOS.items():
        write(folder / f"JPEGImages/{name}.jpg", picture(name))
        edges = "<bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}.0</xmax><ymax>{}</ymax></bndbox>"
        listed = "".join(f"<object><name>{kind}</name>{edges.format(*box)}</object>" for kind, box in objects)
        size = "<size><width>0</width><height>0</height></size>"
        write(
            folder / f"Annotations/{name}.xml",
            f'<annotation verified="yes"><filename>old.png</filename>{size}{listed}</annotation>',
        )


def labelme(folder, is_embedded=False):
    for name, objects in PHOTOS.items():
        shapes = [
            {"label": kind, "points": [box[2:], box[:2]], "shape_type": "rectangle"} for kind, box in objects
        ]
        shapes.append({"label": "corner", "points": [[1, 1]], "shape_type": "point"})
        said = {
            "shapes": shapes,
            "imagePath": f"..\\photos\\{name}.jpg",
            "imageWidth": WIDTH,
            "imageHeight": HEIGHT,
        }
        if is_embedded:
            said["imageData"] = base64.b64encode(picture(name)).decode()
        else:
            write(folder / f"photos/{name}.jpg", picture(name))
        write(folder / f"json/{name}.json", json.dumps(said))


FORMATS = {
    "COCO boxes": coco,
    "COCO polygons": lambda folder: coco(folder, lambda *box: [corners(*box)]),
    "COCO masks": lambda folder: coco(folder, run_lengths),
    "YOLO": yolo,
    "YOLO polygons, from Roboflow": lambda folder: yolo(
        folder, "train/images", "train/labels", has_polygons=True
    ),
    "YOLO, from labelImg": lambda folder: yolo(folder, "all", "all"),
    "Pascal VOC": voc,
    "LabelMe": labelme,
    "LabelMe with images inside": lambda folder: labelme(folder, is_embedded=True),
}
