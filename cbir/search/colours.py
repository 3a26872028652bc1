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
SPREAD = 0.2  # Of the opponent space below: a colour this far off is 60% possible.
# Lightness, red against green, and yellow against blue. Memory holds a hue better than a lightness.
OPPONENT = np.array([[0.24, 1.2, 0.5], [0.48, -1.2, 0.5], [0.08, 0, -1.0]], np.float32)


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


def colour_gap(rgb: Array, wanted: Array) -> Array:
    """The squared distance."""
    step = (rgb - wanted) @ OPPONENT
    gap: Array = np.einsum("...i,...i->...", step, step)
    return gap


def colour_odds(gap: Array) -> Array:
    """The log-odds that a colour is the one remembered."""
    odds: Array = 4 - 3.6 * np.sqrt(gap) / SPREAD
    return odds
