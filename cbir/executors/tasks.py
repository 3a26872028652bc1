"""What executors run: pure functions of some bytes. Making a task needs none of the heavy imports."""

from dataclasses import dataclass
from typing import Protocol

from ..analysis.detections import Detections
from ..analysis.recipe import Recipe
from ..analysis.result import Analysis
from ..models import detector, owl
from ..models.dinov2 import graph_file, positions_file


class Task[Result](Protocol):
    """It travels to its worker by pickle, and equal tasks need the same models."""

    def prepare(self, quantised: bool = True) -> None:
        """Get the models onto this machine."""

    def __call__(self, data: bytes) -> Result: ...


@dataclass(frozen=True)
class Analyse:
    recipe: Recipe

    def prepare(self, quantised: bool = True) -> None:
        if self.recipe.encoder != "none":
            graph_file(quantised)
            positions_file()
            detector.graph_file()

    def __call__(self, data: bytes) -> Analysis:
        from ..analysis.analyse import analyse

        return analyse(data, self.recipe)


@dataclass(frozen=True)
class Detect:
    """The packed detections of a thumbnail."""

    def prepare(self, quantised: bool = True) -> None:
        Analyse(Recipe()).prepare(quantised)

    def __call__(self, data: bytes) -> bytes:
        from ..analysis.analyse import detect_in
        from ..analysis.decode import THUMBNAIL_SIDE, decode

        return detect_in(decode(data, THUMBNAIL_SIDE).pixels).pack()[0]


@dataclass(frozen=True)
class LookAgain:
    """What OWL-ViT sees in a thumbnail."""

    def prepare(self, quantised: bool = True) -> None:
        owl.graph_file(quantised)

    def __call__(self, data: bytes) -> Detections:
        from ..analysis.decode import THUMBNAIL_SIDE, decode
        from ..analysis.second_look import second_look

        return second_look(decode(data, THUMBNAIL_SIDE).pixels)
