"""Fresh queries of every kind, from photos that the large collections were not made from."""

import base64
import random

import numpy as np
from PIL import Image
from synthetic import public_photos

from cbir.query.colours import WORDS, colour_code
from cbir.recognition.detectors import word_numbers

NOUNS = word_numbers().spare_names.tolist()  # Things that the starter library has no name for.
KINDS = [
    "example",
    "upload",
    "object",
    "sketch",
    "relations",
    "text",
    "colours",
    "picked colours",
    "coloured label",
    "new word",
    "sketch and text",
    "sketch and example",
]
WITH_A_MODEL = ["upload", "text", "new word", "sketch and text"]
FILTERS = [
    {"taken": "2012"},
    {"present": "sky", "absent": "person"},
    {"orientation": "portrait"},
    {"folder": "/photos/1"},
]


def queries(photos, data, seed=0):
    """Each kind's list of request bodies."""
    fresh, noise = public_photos(data)[1], np.random.default_rng(seed)
    words = [noun for noun in NOUNS if not photos.state.library.members(noun)]
    random.Random(seed).shuffle(words)
    kinds, paint = {kind: [] for kind in KINDS}, random.Random(seed)
    for photo, path in enumerate(fresh[1::2], 1):
        traced = [one for one in photos.sketch_of(photo) if "label" in one][:4]
        for one in traced:
            corners = (np.reshape(one["box"], (2, 2)) + noise.normal(0, 0.06, (2, 2))).clip(0, 0.95)
            one["box"] = [*corners.min(axis=0), *corners.max(axis=0) + 0.05]
        kinds["example"].append({"photo": photo})
        kinds["upload"].append({"image": base64.b64encode(path.read_bytes()).decode()})
        kinds["text"].append({"text": f"{words.pop()} near {words.pop()}"})
        kinds["new word"].append({"sketch": [{"label": words.pop(), "box": [0.1, 0.2, 0.6, 0.9]}]})
        if len(traced) > 1:
            upper, lower = sorted(traced[:2], key=lambda one: one["box"][1] + one["box"][3])
            kinds["object"].append({"photo": photo, "box": traced[1]["box"]})
            kinds["sketch"].append({"sketch": traced})
            kinds["sketch and text"].append({"sketch": traced[:1]} | kinds["text"][-1])
            kinds["sketch and example"].append({"sketch": traced[:2], "photo": photo % 50 + 1})
            colours = [{"colour": paint.choice(list(WORDS)), "box": one["box"]} for one in traced[:2]]
            kinds["colours"].append({"sketch": colours})
            pixels = np.asarray(Image.open(path).convert("RGB").resize((4, 4))).reshape(-1, 3) / 255
            picked = [
                one | {"colour": colour_code(pixels[n])} for one, n in zip(colours, (1, 14), strict=True)
            ]
            kinds["picked colours"].append({"sketch": picked})
            kinds["coloured label"].append({"sketch": [traced[0] | colours[0]]})
            kinds["relations"].append({"relations": f"{upper['label']} above {lower['label']}, no bus"})
    return kinds


def filtered(bodies):
    return [body | {"filters": FILTERS[n % len(FILTERS)]} for n, body in enumerate(bodies)]
