"""A sketch with its names and pictures resolved: query objects, and relations between them."""

import dataclasses
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from PIL import Image, ImageDraw

from ..arrays import Array
from ..query.request import Need, Stated
from ..recognition.parts import box_mask
from ..recognition.pattern import Detector
from . import weights

CELLS = 32  # To a side, of the grid that drawings are laid on.


@dataclass(frozen=True)
class Prototype:
    """A condition on an object's unit embedding e. It holds with log-odds `direction · e + bias`."""

    direction: Array
    bias: float


@dataclass(frozen=True)
class QueryObject:
    """What is sought: any of a label, a colour, and a prototype or a detector; and perhaps a place."""

    name: str
    need: Need = "required"
    key: int | None = None  # Of its label, in the table of objects.
    ancestors: tuple[str, ...] = ()
    colour: Array | None = None
    prototype: Prototype | None = None
    detector: Detector | None = None  # In place of a prototype: a condition that only a detection can meet.
    is_thing: bool = False  # Its name is found among detections alone.
    is_word: bool = False  # Its detector stands for a name that the library lacks.
    box: Array | None = None  # None for anywhere.
    outline: Array | None = None
    is_rough: bool = False  # Only its middle has to lie in the box.
    size: Literal["small", "large"] | None = None
    count: int = 1  # It and its copies.
    is_counted: bool = False  # The photo has no more than those.
    emphasis: float = 1.0
    copy_of: int | None = None  # The place in the sketch of the object that it repeats.
    any_of: Array | None = None  # For empty space, in place of a key: those of all that would fill it.

    @property
    def is_drawn(self) -> bool:
        return self.box is not None and not self.is_rough

    @property
    def is_labelled(self) -> bool:
        return self.key is not None or self.any_of is not None

    @property
    def weight(self) -> float:
        return {"required": 1.0, "optional": weights.OPTIONAL, "forbidden": 0.0}[self.need] * self.emphasis

    def is_twin(self, other: QueryObject) -> bool:
        """Whether both are things of one kind. A colour is no thing, so two boxes of it may lie on one wall."""
        one, two = (sought.prototype and sought.prototype.direction.tobytes() for sought in (self, other))
        kind = self.key, self.detector, one
        return any(kind) and kind == (other.key, other.detector, two)

    def mirrored(self) -> QueryObject:
        box = None if self.box is None else np.abs(self.box[[2, 1, 0, 3]] - [1, 0, 1, 0])
        outline = None if self.outline is None else np.abs(self.outline - [1, 0])
        return dataclasses.replace(self, box=box, outline=outline)

    @cached_property
    def mask(self) -> Array:
        """The cells that were drawn."""
        if self.outline is None:
            return box_mask([0, 0, 1, 1] if self.box is None else self.box.tolist(), (CELLS, CELLS))
        canvas = Image.new("1", (CELLS, CELLS))
        ImageDraw.Draw(canvas).polygon((self.outline * (CELLS - 1e-6)).ravel().tolist(), 1, 1)
        return np.asarray(canvas)

    def covers(self, boxes: Array) -> Array:
        """The share of each of (n, 4) boxes that lies in what was drawn."""
        sums = np.pad(self.mask.cumsum(axis=0).cumsum(axis=1), (1, 0))
        x0, y0 = (boxes[:, :2] * CELLS).astype(int).clip(0, CELLS - 1).T
        x1, y1 = np.ceil(boxes[:, 2:] * CELLS).astype(int).clip(1, CELLS).T
        drawn = sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0]
        return np.asarray(drawn / np.maximum((x1 - x0) * (y1 - y0), 1))


@dataclass(frozen=True)
class Link:
    """A stated relation between two query objects, by their places in the sketch."""

    subject: int
    relation: Stated
    object: int

    def mirrored(self) -> Link:
        turned: dict[Stated, Stated] = {"left of": "right of", "right of": "left of"}
        return Link(self.subject, turned.get(self.relation, self.relation), self.object)


@dataclass(frozen=True)
class Sketch:
    objects: list[QueryObject]
    links: list[Link]
    exactness: float = 0.5
    certainty: float = 0.5
    is_mirrored: bool = False
    is_alone: bool = False  # Nothing else is sought, so a photo that has none of its objects scores 0.

    def mirrored(self) -> Sketch:
        objects, links = [one.mirrored() for one in self.objects], [one.mirrored() for one in self.links]
        return dataclasses.replace(self, objects=objects, links=links, is_mirrored=True)

    @property
    def even(self) -> float:
        """The cost of a photo that is as likely a match as not."""
        placed = sum(one.weight for one in self.objects if one.is_drawn) * min(1, 2 * self.exactness)
        return weights.EVEN_LABEL * sum(one.weight for one in self.objects) + weights.EVEN_PLACE * placed

    @cached_property
    def left_out(self) -> float:
        """The cost of a large object that isn't drawn. The more of the frame is drawn on, the odder that is."""
        drawn = (one for one in self.objects if one.is_drawn and one.weight)
        masks = [one.mask * (weights.THINGS_COVER if one.is_thing else 1) for one in drawn]
        return (
            weights.LEFT_OUT
            * min(1, 2 * self.exactness)
            * float(np.max(masks, axis=0).mean() if masks else 0) ** 2
        )
