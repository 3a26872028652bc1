"""Colours in sketches."""

import colorsys
import re

import numpy as np
from PIL import ImageColor

from ..arrays import Array
from ..errors import BadInput

# Everyday colour words, as photos show such things. CSS's are far purer.
WORDS = {
    "red": "#b42a28",
    "orange": "#dd7a28",
    "yellow": "#e0c232",
    "green": "#4f7d3a",
    "blue": "#3f72b8",
    "purple": "#74479a",
    "pink": "#e088a8",
    "brown": "#75533a",
    "black": "#161616",
    "white": "#ececec",
}
# The hue, in degrees, of the pure colour that people pick for each word.
HUES = {
    0: "red",
    32: "orange",
    58: "yellow",
    110: "green",
    140: "green",
    200: "blue",
    240: "blue",
    285: "purple",
}
# How far a word such as "dark" takes a colour towards white, or below 0, towards black.
SHADES = {"dark": -0.45, "deep": -0.3, "light": 0.4, "pale": 0.55, "bright": 0.0}


def parse_colour(text: str) -> Array:
    """RGB in [0, 1], as a photo would show that colour."""
    first, _, rest = text.strip().casefold().partition(" ")
    shade, plain = (SHADES[first], rest) if first in SHADES and rest else (0.0, first + rest)
    plain = "".join(plain.split())
    code = WORDS.get(plain, plain)  # The web app's swatches send the words' codes.
    try:
        rgb = _rgb(code) if code in WORDS.values() else _photographed(_rgb(code))
    except ValueError:
        raise BadInput(
            f"{text!r} is not a colour. Write a name such as red, or a code such as #3f72b8."
        ) from None
    return np.asarray(rgb + abs(shade) * ((shade > 0) - rgb), np.float32)


def is_colour(text: str) -> bool:
    """Whether it is one word for a colour, perhaps after a shade, or a code."""
    *shades, word = text.split(" ")
    is_plain = word in ImageColor.colormap or bool(re.fullmatch(r"#([0-9a-f]{3}){1,2}", word))
    return is_plain and len(shades) <= 1 and set(shades) <= set(SHADES)


def colour_code(rgb: Array) -> str:
    return "#" + (rgb * 255).round().astype(np.uint8).tobytes().hex()


def _rgb(text: str) -> Array:
    return np.asarray(np.clip(ImageColor.getrgb(text)[:3], 0, 255) / 255)


def _photographed(rgb: Array) -> Array:
    """A picked colour names a hue. The purer it is, the further it moves to the word for that hue."""
    hue = colorsys.rgb_to_hsv(*rgb)[0]
    usual = np.array([_rgb(WORDS[word]) for word in HUES.values()])
    named = [np.interp(360 * hue, list(HUES), channel, period=360) for channel in usual.T]
    return np.asarray(
        (rgb + np.ptp(rgb) ** 2 * (np.array(named) - colorsys.hsv_to_rgb(hue, 1, 1))).clip(0, 1)
    )
