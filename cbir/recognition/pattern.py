"""A pattern: a name, and the numbers that say which regions and which detections are near it."""

from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec

from ..analysis.features import NAMES
from ..analysis.recipe import Encoder
from ..arrays import Array
from .distance import Prototypes
from .rules import Rule

Origin = Literal["starter", "set", "regions", "word", "file"]
Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Appearance(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    # A pattern's prototype region embedding. Stored libraries and pattern files know it by this name.
    encoder: Encoder
    weight: Fraction
    vector: bytes  # A unit vector of little-endian float16.
    typicality: bytes = b""  # For a kind from a set of masks: a direction and a bias, likewise.


class Scale(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    midpoint: Annotated[float, msgspec.Meta(ge=-1e12, le=1e12)]
    softness: Annotated[float, msgspec.Meta(gt=0, le=1e12)]


class Detector(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What a pattern is to detections: a prototype of their embeddings, and a scale for the distance from it."""

    vector: bytes  # A unit vector of little-endian float16.
    scale: Scale
    # The name's text embedding, of int8. With words on, it is held against the whole photo.
    text: bytes = b""
    alone: bool = True  # Whether the pattern's regions make no objects in a photo that has detections.
    zero_shot: bool = False  # It was made from its name, and has seen no example.


class Inherited(msgspec.Struct, frozen=True, omit_defaults=True):
    """What referred to a name before a pattern took it. It stays with the name when the pattern leaves."""

    kinds: tuple[int, ...] = ()  # Pattern ids.
    rules: tuple[Rule, ...] = ()
    skyline: tuple[int, ...] = ()  # The groups that listed the name, counted from 0.


class Pattern(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    id: int = 0  # Given by the library, and never given again.
    synonyms: tuple[str, ...] = ()
    parent: str | None = None
    origin: Origin = "file"
    features: dict[str, tuple[float, float]] = {}  # Name to prototype value and weight.
    appearance: Appearance | None = None
    scale: Scale | None = None
    starter_name: str | None = None  # What the starter library calls it, once it is renamed.
    deleted_parents: tuple[str, ...] = ()  # Nearest first. It returns to one that is added again.
    inherited: Inherited | None = None
    detector: Detector | None = None

    @property
    def numbers(self) -> tuple[object, ...]:
        """All that decides what it is near."""
        return self.features, self.appearance, self.scale, self.detector

    @property
    def is_regional(self) -> bool:
        """Whether regions are compared with it."""
        return bool(self.features or self.appearance or self.scale or not self.detector)


def fitted_patterns(
    names: Sequence[str], fit: Prototypes, encoder: Encoder, origin: Origin, typicality: Array | None = None
) -> list[Pattern]:
    """Each row of a fit as a pattern."""

    def short(number: float) -> float:
        return float(f"{number:.5g}")

    patterns = []
    for row, name in enumerate(names):
        named = zip(NAMES, fit.values[row], fit.weights[row], strict=True)
        features = {feature: (short(value), short(weight)) for feature, value, weight in named if weight > 0}
        weight = short(fit.appearance_weight[row])
        vectors = (
            one[row].astype("<f2").tobytes() for one in (fit.appearance, typicality) if one is not None
        )
        appearance = Appearance(encoder, weight, *vectors) if weight else None
        scale = Scale(short(fit.midpoint[row]), short(fit.softness[row]))
        patterns.append(Pattern(name, origin=origin, features=features, appearance=appearance, scale=scale))
    return patterns
