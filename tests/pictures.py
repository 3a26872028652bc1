"""Pictures for tests: the samples that scikit-image and scikit-learn ship, and scenes made from their textures."""

import io
from functools import cache

import numpy as np
from PIL import Image
from skimage import data
from sklearn.datasets import load_sample_image

MATERIALS = ["sky", "grass", "brick", "gravel"]
SAMPLES = {
    "astronaut": data.astronaut,
    "cat": data.chelsea,
    "coffee": data.coffee,
    "flower": lambda: load_sample_image("flower.jpg"),
    "motorcycle": lambda: data.stereo_motorcycle()[0],
    "pagoda": lambda: load_sample_image("china.jpg"),
    "rocket": data.rocket,
}


@cache
def sample(name):
    return Image.fromarray(SAMPLES[name]())


@cache
def material(name):
    if name == "sky":
        return np.linspace([70, 130, 220], [200, 225, 250], 512)[:, None].repeat(512, axis=1)
    tint = {"grass": [0.6, 1.15, 0.35], "brick": [1.5, 0.7, 0.55], "gravel": [1, 1, 1]}[name]
    return getattr(data, name)()[..., None] * tint


def scene(*layers, seed=0):
    """A picture and its mask. The first layer is a material, and each further one (material, box) on top."""
    picture, mask = np.zeros((240, 320, 3)), np.zeros((240, 320), np.uint8)
    top, left = np.random.default_rng(seed).integers(0, 190, 2)
    for name, box in [(layers[0], [0, 0, 1, 1]), *layers[1:]]:
        x0, y0, x1, y1 = np.multiply(box, [320, 240, 320, 240]).astype(int)
        picture[y0:y1, x0:x1] = material(name)[top + y0 : top + y1, left + x0 : left + x1]
        mask[y0:y1, x0:x1] = 1 + MATERIALS.index(name)
    return Image.fromarray(picture.clip(0, 255).astype(np.uint8)), mask


def encoded(picture, form="JPEG", **options):
    file = io.BytesIO()
    picture.save(file, form, **({"quality": 92} | options))
    return file.getvalue()


def write_samples(folder, names=SAMPLES):
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        (folder / f"{name}.jpg").write_bytes(encoded(sample(name)))
    return folder


def write_pairs(folder):
    """Two samples side by side, named from left to right."""
    halves = {
        "cat": sample("cat").crop((90, 0, 370, 300)),
        "person": sample("astronaut").crop((20, 0, 400, 410)),
    }
    for pair in ("cat", "person"), ("person", "cat"), ("cat", "cat"):
        picture = Image.new("RGB", (600, 400), "white")
        for left, name in zip((10, 320), pair, strict=True):
            picture.paste(halves[name].resize((270, 290)), (left, 55))
        (folder / f"{'-'.join(pair)}.jpg").write_bytes(encoded(picture))
    return folder


LOW, HIGH = [0, 0.5, 1, 1], [0, 0, 1, 0.5]
SCENES = {
    "meadow": ["sky", ("grass", LOW)],
    "desert": ["sky", ("gravel", LOW)],
    "wall-left": ["sky", ("grass", LOW), ("brick", [0.05, 0.25, 0.35, 0.75])],
    "wall-right": ["sky", ("grass", LOW), ("brick", [0.65, 0.25, 0.95, 0.75])],
    "two-walls": [
        "sky",
        ("grass", LOW),
        ("brick", [0.05, 0.25, 0.35, 0.75]),
        ("brick", [0.65, 0.25, 0.95, 0.75]),
    ],
    "island": ["grass", ("gravel", [0.3, 0.3, 0.7, 0.7])],
    "yard": ["brick", ("gravel", LOW)],
}


def write_scenes(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for seed, (name, layers) in enumerate(SCENES.items(), 100):
        (folder / f"{name}.jpg").write_bytes(encoded(scene(*layers, seed=seed)[0]))
    return folder


def write_labelled_set(folder, count=16, seed=0):
    """Sky over grass or gravel, with a wall or a patch of the other ground somewhere."""
    random = np.random.default_rng(seed)
    for part in "images", "masks":
        (folder / part).mkdir(parents=True)
    (folder / "classes.txt").write_text("\n".join(["ignore", *MATERIALS]) + "\n")
    for number in range(count):
        ground, other = ("grass", "gravel") if number % 2 else ("gravel", "grass")
        left, horizon = random.uniform(0, 0.6), random.uniform(0.3, 0.55)
        thing = (
            ("brick", [left, horizon - 0.25, left + 0.4, horizon + 0.2])
            if number % 4 < 3
            else (other, [left, 0.6, left + 0.4, 0.95])
        )
        picture, mask = scene("sky", (ground, [0, horizon, 1, 1]), thing, seed=seed + number)
        picture.save(folder / f"images/{number}.jpg", quality=92)
        Image.fromarray(mask).save(folder / f"masks/{number}.png")
    return folder
