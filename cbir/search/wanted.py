"""One object of a query, and how well each region or object of some photos answers it."""

import dataclasses
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from PIL import Image, ImageDraw

from ..analysis.features import COLOUR
from ..arrays import Array, log_odds
from ..parts import box_mask
from ..recognition.distance import Prototypes
from .colours import colour_gap, colour_odds
from .objects import Objects, Scene
from .query import Need

POSSIBLE = 0.1  # A region this possible may be read as part of the object...
CERTAIN = 0.3  # ...and one this necessary surely is.
ALIKE, LIKENESS_SLOPE = (
    0.6,
    9.0,
)  # The cosine at which two regions are as likely one kind as not, and its log-odds.
GAPS = (
    0.15,
    0.25,
    0.07,
)  # How far behind the photo's best likeness a region is likely, possible and certain.
FIELD = 32  # Cells to a side, for outlines.


@dataclass(frozen=True)
class Wanted:
    name: str
    need: Need = "required"
    family: tuple[int, ...] = ()  # Pattern ids.
    relatives: tuple[int, ...] = ()  # The family and its ancestors, which are no rivals of it.
    ancestors: tuple[str, ...] = ()
    word: Prototypes | None = None  # In place of a family: a pattern that no stored label knows.
    colour: Array | None = None
    appearance: Array | None = None
    box: Array | None = None  # None for anywhere.
    outline: Array | None = None

    @property
    def needs_appearance(self) -> bool:
        return self.appearance is not None or self.word is not None

    @property
    def needs_tints(self) -> bool:
        return self.colour is not None and not self.needs_appearance

    @property
    def is_bare_colour(self) -> bool:
        return self.needs_tints and not self.family

    def is_twin(self, other: "Wanted") -> bool:
        """Whether both are things of one kind. A colour is no thing, so two boxes of it may lie on one wall."""
        is_same = self.name == other.name and bool(np.all(self.appearance == other.appearance))
        return is_same and not self.is_bare_colour

    def is_narrower(self, other: "Wanted") -> bool:
        return other.name in self.ancestors

    def may_share(self, other: "Wanted") -> bool:
        """A window is a part of its building, and a cloud of the sky, so those may lie on the same regions."""
        return self.is_narrower(other) or other.is_narrower(self)

    def mirrored(self) -> "Wanted":
        box = None if self.box is None else np.abs(self.box[[2, 1, 0, 3]] - [1, 0, 1, 0])
        return dataclasses.replace(
            self, box=box, outline=None if self.outline is None else np.abs(self.outline - [1, 0])
        )

    @cached_property
    def field(self) -> Array:
        """The cells that were drawn."""
        if self.outline is None:
            return box_mask([0, 0, 1, 1] if self.box is None else self.box.tolist(), (FIELD, FIELD))
        canvas = Image.new("1", (FIELD, FIELD))
        ImageDraw.Draw(canvas).polygon((self.outline * FIELD).ravel().tolist(), 1)
        return np.asarray(canvas)

    def covers(self, boxes: Array) -> Array:
        """The share of each box that lies in what was drawn."""
        sums = np.pad(self.field.cumsum(axis=0).cumsum(axis=1), (1, 0))
        x0, y0 = np.moveaxis((boxes[..., :2] * FIELD).astype(int).clip(0, FIELD - 1), -1, 0)
        x1, y1 = np.moveaxis(np.ceil(boxes[..., 2:] * FIELD).astype(int).clip(1, FIELD), -1, 0)
        share: Array = (sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0]) / np.maximum(
            (x1 - x0) * (y1 - y0), 1
        )
        return share

    def reaches(self, boxes: Array) -> Array:
        """How far each box is in the drawn place. A large one may hold the whole of a small drawing."""
        there: Array = np.minimum(2 * self.covers(boxes), 1)
        if self.box is not None:
            sides = np.minimum(boxes[..., 2:], self.box[2:]) - np.maximum(boxes[..., :2], self.box[:2])
            there = np.maximum(there, (sides.clip(min=0) / (self.box[2:] - self.box[:2])).prod(axis=-1) ** 2)
        return there


@dataclass(frozen=True)
class Degrees:
    """How far regions or objects are what is wanted, wherever they are."""

    possibility: Array
    necessity: Array
    odds: (
        Array  # The weighted distance before its scale, as log-odds. It still tells apart the very possible.
    )
    consistency: Array

    def of(self, objects: Objects) -> "Degrees":
        return Degrees(*map(objects.mean, (self.possibility, self.necessity, self.odds, self.consistency)))

    def given(self, odds: Array) -> "Degrees":
        """With one more condition, which holds at these log-odds and has no rival."""
        near = 1 / (1 + np.exp(-odds))
        return Degrees(
            self.possibility * near, self.necessity * near, np.minimum(self.odds, odds), self.consistency
        )

    def belief(self, certainty: float) -> Array:
        """Possibility at certainty 0, and necessity at 1."""
        belief: Array = self.possibility + certainty * (self.necessity - self.possibility)
        return belief


def region_degrees(scene: Scene, wanted: Wanted) -> tuple[Degrees, Array]:
    """The degrees of each region, and which regions are taken to be the wanted thing. Conditions multiply."""
    degrees, likely = _by_label_and_colour(scene, wanted)
    if wanted.appearance is None:
        return degrees, likely
    likeness = scene.regions.appearance @ wanted.appearance
    return degrees.given(LIKENESS_SLOPE * (likeness - ALIKE)), likely & (likeness >= ALIKE)


def find_objects(scene: Scene, wanted: Wanted) -> tuple[Objects, Degrees]:
    if wanted.colour is not None and wanted.is_bare_colour:
        tinted = scene.tinted
        odds = colour_odds(colour_gap(tinted.colour, wanted.colour) + tinted.mottle)
        return tinted.objects, sure_degrees(np.ones(len(odds))).given(odds)
    degrees, likely = _by_label_and_colour(scene, wanted)
    possible, certain = possible_and_certain(degrees, likely)
    if not wanted.family:  # A photo always has a region that comes nearest to a word.
        possible |= degrees.possibility == degrees.possibility.max(axis=1, keepdims=True)
    if wanted.appearance is None:
        objects = scene.objects(likely, possible, certain)
        return objects, degrees.of(objects)
    # All regions of a photo look somewhat alike, so an object is those that come near the photo's best.
    looks = scene.regions.appearance
    likeness = looks @ wanted.appearance
    behind = np.where(possible, likeness, -1).max(axis=1, keepdims=True) - likeness
    objects = scene.objects(
        *(marked & (behind <= gap) for marked, gap in zip((likely, possible, certain), GAPS, strict=True))
    )
    overlap = (objects.shares[:, None] @ (looks @ looks.swapaxes(1, 2))[objects.photo])[:, 0]
    pooled = objects.mean(likeness) / np.sqrt((overlap * objects.shares).sum(axis=1))
    return objects, degrees.of(objects).given(LIKENESS_SLOPE * (pooled - ALIKE))


def possible_and_certain(degrees: Degrees, likely: Array) -> tuple[Array, Array]:
    return likely | (degrees.possibility >= POSSIBLE), likely & (degrees.necessity > CERTAIN)


def label_degrees(labels: Array, near: Array, member: Array, related: Array) -> Degrees:
    """`near` is the candidates' possibility. `member` marks those that are wanted, and `related` their kin."""
    possibility = _greatest(near * member)
    necessity = np.maximum(possibility - _greatest(near * ~related), 0)
    first = member.argmax(axis=2)[..., None]
    consistency = np.take_along_axis(labels["consistency"], first, 2)[..., 0].astype(np.float32)
    return Degrees(possibility, necessity, log_odds(possibility), consistency * (possibility > 0))


def sure_degrees(marked: Array) -> Degrees:
    sure = marked.astype(np.float32)
    return Degrees(sure, sure, log_odds(sure), np.zeros_like(sure))


def _greatest(candidates: Array) -> Array:
    """As max(axis=2), which NumPy is slow at on so short an axis."""
    greatest: Array = reduce(np.maximum, np.moveaxis(candidates, 2, 0))
    return greatest


def _by_label_and_colour(scene: Scene, wanted: Wanted) -> tuple[Degrees, Array]:
    if wanted.family:
        patterns = scene.labels["pattern"]
        degrees = label_degrees(
            scene.labels,
            scene.possibility,
            np.isin(patterns, wanted.family),
            np.isin(patterns, wanted.relatives),
        )
        likely = np.isin(scene.labels["label"], wanted.family)
    elif wanted.word:
        near = wanted.word.possibility(*scene.regions.flat).reshape(scene.area.shape) * (scene.area > 0)
        rival = _greatest(scene.possibility * ~np.isin(scene.labels["pattern"], wanted.relatives))
        degrees = Degrees(near, np.maximum(near - rival, 0), log_odds(near), np.zeros_like(near))
        likely = near >= 0.5
    else:
        degrees = sure_degrees(likely := scene.area > 0)
    if wanted.colour is None:
        return degrees, likely
    odds = colour_odds(colour_gap(scene.regions.features[..., COLOUR], wanted.colour))
    return degrees.given(odds), likely & (odds >= 0)
