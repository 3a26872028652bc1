"""Screenshots and pages of text that share their layout, and differ in their words."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

WORDS = [
    "lunch",
    "train",
    "keys",
    "later",
    "thanks",
    "see",
    "you",
    "at",
    "the",
    "station",
    "call",
    "tomorrow",
]


def chat(seed, last="see you at 10"):
    random, picture = np.random.default_rng(seed), Image.new("RGB", (540, 1170), "#ece5dd")
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(22)
    draw.rectangle((0, 0, 540, 100), "#075e54")
    for row, text in enumerate([*(" ".join(random.choice(WORDS, 4)) for _ in range(11)), last]):
        left, top = 20 + 120 * (row % 2), 120 + 85 * row
        draw.rounded_rectangle((left, top, left + 380, top + 65), 12, "#dcf8c6" if row % 2 else "white")
        draw.text((left + 12, top + 20), text, "black", font)
    return picture


def text_page(seed, photographed=False):
    random, picture = np.random.default_rng(seed), Image.new("RGB", (850, 1100), "white")
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(15)
    for top in range(80, 1020, 22):
        draw.text((80, top), " ".join(random.choice(WORDS, 30))[:100], "black", font)
    if not photographed:
        return picture
    light = np.linspace(0.65, 0.9, 850)[:, None] * np.linspace(0.9, 1, 1100)[:, None, None]
    pixels = np.asarray(picture) * light + random.normal(0, 3, (1100, 850, 1))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
