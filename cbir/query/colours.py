"""Colours in sketches."""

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


def parse_colour(text: str) -> Array:
    """RGB in [0, 1]."""
    plain = "".join(text.split()).casefold()
    try:
        rgb: Array = np.clip(ImageColor.getrgb(WORDS.get(plain, plain))[:3], 0, 255).astype(np.float32) / 255
    except ValueError:
        raise BadInput(
            f"{text!r} is not a colour. Write a name such as red, or a code such as #3f72b8."
        ) from None
    return rgb


def colour_code(rgb: Array) -> str:
    return "#" + (rgb * 255).round().astype(np.uint8).tobytes().hex()
