"""Published ways to search by layout. Each takes label maps or pictures, and returns a scorer of sketches."""

import math

import numpy as np
from PIL import Image
from scipy import ndimage

from cbir.analysis.colour import colour_distance
from cbir.arrays import resize_map
from cbir.query.colours import parse_colour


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
    return box_words(map(parts, label_maps), kinds)


def box_words(photos, kinds):
    """After VISIONE: a word for each class and cell of a 7 × 7 grid, compared by tf-idf cosine."""

    def bag(boxes):
        present = np.zeros((kinds, 7, 7))
        for *_, kind, box in boxes:
            present[kind][touched(box, 7)] = 1
        return present.reshape(-1)

    bags = np.array(list(map(bag, photos)))
    rarity = np.log1p(len(bags) / (bags.sum(axis=0) + 1))
    index = bags * rarity / (np.linalg.norm(bags * rarity, axis=1)[:, None] + 1e-9)
    return lambda sketch: index @ (bag(sketch) * rarity)


def painted_cells(sketch):
    """For each of 32 × 32 cells, the number of the box that it shows, or −1. Large boxes are painted first."""
    canvas = np.full((32, 32), -1)
    for number in np.argsort([-np.prod(np.subtract(box[2:], box[:2])) for _, box in sketch], kind="stable"):
        canvas[touched(sketch[number][1], 32)] = number
    return canvas


def label_grid(label_maps, kinds):
    """After vitrivr: count the painted cells that agree."""
    index = np.array([resize_map(label_map, (32, 32)) for label_map in label_maps])

    def agreeing(sketch):
        canvas = np.array([*(kind for kind, _ in sketch), -1])[painted_cells(sketch)]
        return np.count_nonzero(index == canvas, axis=(1, 2))

    return agreeing


def colour_grid(pictures):
    """The same for colours: add up the painted cells' distances from the picture's mean colours there."""
    small = (Image.fromarray(np.uint8(255 * one)).resize((32, 32), Image.Resampling.BOX) for one in pictures)
    index = np.array(list(map(np.asarray, small))) / 255

    def nearness(sketch):
        cells, colours = painted_cells(sketch), np.array([parse_colour(colour) for colour, _ in sketch])
        return -np.sqrt(colour_distance(index[:, cells >= 0], colours[cells[cells >= 0]])).sum(axis=1)

    return nearness
