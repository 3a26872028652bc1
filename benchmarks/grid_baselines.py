"""Two published ways to search by layout. Each takes label maps, and returns a function that scores a sketch."""

import math

import numpy as np
from scipy import ndimage

from cbir.arrays import resize_map


def parts(label_map):
    """(area, class, box) of each connected part of one class."""
    height, width = label_map.shape
    for kind in np.unique(label_map[label_map > 0]).tolist():
        numbered, _ = ndimage.label(label_map == kind)
        areas = np.bincount(numbered.ravel())[1:] / numbered.size
        for area, (y, x) in zip(areas, ndimage.find_objects(numbered), strict=True):
            yield area, kind, np.array([x.start / width, y.start / height, x.stop / width, y.stop / height])


def touched(box, side):
    left, top, right, bottom = (edge * side for edge in box)
    return np.s_[int(top) : math.ceil(bottom), int(left) : math.ceil(right)]


def grid_words(label_maps, kinds):
    """After VISIONE: a word for each class and cell of a 7 × 7 grid, compared by tf-idf cosine."""

    def bag(boxes):
        present = np.zeros((kinds, 7, 7))
        for *_, kind, box in boxes:
            present[kind][touched(box, 7)] = 1
        return present.reshape(-1)

    bags = np.array([bag(parts(label_map)) for label_map in label_maps])
    rarity = np.log1p(len(bags) / (bags.sum(axis=0) + 1))
    index = bags * rarity / (np.linalg.norm(bags * rarity, axis=1)[:, None] + 1e-9)
    return lambda sketch: index @ (bag(sketch) * rarity)


def label_grid(label_maps, kinds):
    """After vitrivr: paint the sketch on 32 × 32 cells, large boxes first, and count the cells that agree."""
    index = np.array([resize_map(label_map, (32, 32)) for label_map in label_maps])

    def agreeing(sketch):
        canvas = np.full((32, 32), -1)
        for kind, box in sorted(
            sketch, key=lambda drawn: np.prod(np.subtract(drawn[1][2:], drawn[1][:2])), reverse=True
        ):
            canvas[touched(box, 32)] = kind
        return np.count_nonzero(index == canvas, axis=(1, 2))

    return agreeing
