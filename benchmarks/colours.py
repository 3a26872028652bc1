"""Sketches of bare colours: the boxes of sketches.py, each in the mean colour of its class in the photo."""

import colorsys
import io

import numpy as np
from grid_baselines import colour_grid
from harness import LABELLED, heading, parser, row, taught
from PIL import Image
from sketches import Trial, draw_sketches, mean_reciprocal_rank

from cbir.arrays import resize_map
from cbir.query.colours import WORDS, colour_code, parse_colour
from cbir.recognition.labelled_set import open_set

BLUR = 0.05  # Of each channel, as memory does.


def picked(rgb):
    return colour_code(rgb.clip(0, 1))


def nearest_word(rgb):
    return min(WORDS, key=lambda word: np.linalg.norm(parse_colour(word) - rgb))


def saturated(rgb):
    """As from a colour picker's outer edge: the pure hue, or for a colour that is no hue, its word."""
    word = nearest_word(rgb)
    if word in ("black", "white", "brown", "pink"):
        return word
    return colour_code(np.array(colorsys.hsv_to_rgb(colorsys.rgb_to_hsv(*rgb.clip(0, 1))[0], 1, 1)))


def painted(masks, pictures, name):
    random, sketches = np.random.default_rng(0), []
    for photo, sketch in draw_sketches(masks):
        pixels, mask = pictures[photo], resize_map(masks[photo], pictures[photo].shape[:2])
        means = [(pixels[mask == kind].mean(axis=0), box) for kind, box in sketch]
        sketches.append((photo, [(name(rgb + random.normal(0, BLUR, 3)), box) for rgb, box in means]))
    return sketches


def measure(name, trial, folder):
    pictures = [np.asarray(Image.open(io.BytesIO(one.data)).convert("RGB")) / 255 for one in open_set(folder)]

    def cbir(sketch):
        return trial.scores([{"colour": colour, "box": box} for colour, box in sketch])

    ways = cbir, colour_grid(pictures)
    for colours, namer in ("picked", picked), ("the nearest word", nearest_word), ("saturated", saturated):
        sketches = painted(trial.masks, pictures, namer)
        row(name, colours, *(mean_reciprocal_rank(way, sketches) for way in ways))


if __name__ == "__main__":
    options = parser(__doc__).parse_args()
    heading("Set", "Colours", "cbir", "Colour grid")
    for name, folder in LABELLED.items():
        with taught(options, name) as photos:
            measure(name, Trial(photos, test := options.data / folder / "test"), test)
