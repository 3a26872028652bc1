"""The options that filter photos."""

from collections.abc import Callable
from typing import Any

import click

FILTERS = {
    "folder": ("PATH", "Only photos under this folder."),
    "taken": ("WHEN", "Such as 2019, 2019-06 or 2019..2021; or none, for the undated."),
    "size": ("SIZE", "small, medium, large, or megapixels as 2..12."),
    "orientation": ("SHAPE", "landscape, portrait or square."),
    "present": ("LABEL", "Only photos with this label."),
    "absent": ("LABEL", "Only photos without it."),
    "keyword": ("WORD", "With this keyword."),
    "person": ("NAME", "With this named person."),
    "title": ("WORDS", "With these words in the title."),
    "caption": ("WORDS", "With these words in the caption."),
    "rating": ("STARS", "Such as 5, or 3.. for three or more."),
    "camera": ("NAME", "By this make or model."),
    "near": ("LAT,LON[,KM]", "Taken within 1 km of here, or so many."),
}


def filter_options[Command: Callable[..., Any]](command: Command) -> Command:
    for name, (metavar, about) in reversed(FILTERS.items()):
        command = click.option(f"--{name}", metavar=metavar, multiple=True, help=about)(command)
    return command
