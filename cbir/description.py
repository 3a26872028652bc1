"""What cbir sees in one photo, for people and programs to read."""

from dataclasses import dataclass
from functools import cached_property

import msgspec
import numpy as np

from .analysis.features import NAMES
from .analysis.result import Analysis
from .arrays import Array
from .figures import figure
from .recognition.candidates import hesitation, intuitionistic_pair
from .recognition.library import Library
from .recognition.listing import Listed, Outline, listed_objects, mask_of, outline
from .recognition.scene import Scenes


class Candidate(msgspec.Struct, frozen=True):
    label: str
    distance: float
    possibility: float
    necessity: float
    hesitation: float
    membership: float
    non_membership: float
    consistency: float  # From −1, where the rest of the photo speaks against it, to 1.


class Region(msgspec.Struct, frozen=True):
    number: int
    label: str | None  # None for unknown.
    label_before: str | None  # Before spatial refinement.
    corrected: bool
    area: float
    box: list[float]
    candidates: list[Candidate]
    features: dict[str, float]


class Object(msgspec.Struct, frozen=True):
    """A detection, which a query or a correction names by its box; or else some regions."""

    label: str | None
    labels: list[str]  # All that it bears, as a woman may be a rider too.
    box: list[float]
    outline: Outline
    area: float
    detection: int | None
    regions: list[int]
    corrected: bool
    candidates: list[Candidate]
    features: dict[str, float]


@dataclass(frozen=True)
class Description:
    """Its objects and outlines are worked out when they are first read."""

    width: int
    height: int
    region_map: Array  # Region numbers over the upright photo, at a low resolution.
    regions: list[Region]
    _analysis: Analysis
    _scenes: Scenes
    _library: Library

    def __repr__(self) -> str:
        return f"<Description of {self.width} × {self.height}: {[one.label for one in self.objects]}>"

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        labelled = [(one.label, one.outline) for one in self.objects if one.label]
        return figure(
            self._analysis.thumbnail, labelled, ", ".join(label for label, _ in labelled), large=True
        )

    @cached_property
    def objects(self) -> list[Object]:
        """The largest first."""
        from .analysis.analyse import describe_outlines
        from .analysis.decode import THUMBNAIL_SIDE, decode

        if not (listed := listed_objects(self._scenes, self._library)):
            return []
        masks = np.stack(
            [mask_of(one.detection, one.regions, self.region_map, self._detected) for one in listed]
        )
        features = describe_outlines(masks, decode(self._analysis.thumbnail, THUMBNAIL_SIDE).pixels)
        objects = [self._object(*row) for row in zip(listed, masks, features.tolist(), strict=True)]
        return sorted(objects, key=lambda one: -one.area)

    @cached_property
    def outlines(self) -> list[Outline]:
        """Of every detection, by its number."""
        return [outline(mask) for mask in self._detected[self._scenes.detections.used[0]]]

    @cached_property
    def _detected(self) -> Array:
        return self._scenes.detections.masks(0, self.region_map.shape)

    def _object(self, one: Listed, mask: Array, features: list[float]) -> Object:
        if one.detection is None:
            largest = max((self.regions[number] for number in one.regions), key=lambda region: region.area)
            labels, corrected, candidates = [one.label or ""], largest.corrected, largest.candidates
        else:
            names, at = self._scenes.names, (0, one.detection)
            ids = np.append(self._library.ids, 0)[names.rows[at]]
            labels = [self._library.by_id[pattern].name for pattern in ids[names.is_label[at]].tolist()]
            degrees = names.possibility[at], names.necessity[at], names.consistency[at]
            corrected, candidates = bool(names.corrected[at]), _candidates(self._library, ids, *degrees)
        place = one.box, outline(mask), float(mask.mean()), one.detection, one.regions
        return Object(
            one.label, labels, *place, corrected, candidates, dict(zip(NAMES, features, strict=True))
        )


def describe(analysis: Analysis, scenes: Scenes, library: Library) -> Description:
    """`scenes` is a batch of one, as `analysis.regions` is."""
    record, regions = scenes.labels[0], []
    for number in range(int(analysis.region_map.max()) + 1):
        columns = (record[name][number] for name in ("pattern", "possibility", "necessity", "consistency"))
        region = Region(
            number,
            library.name(record["label"][number]),
            library.name(record["before"][number]),
            bool(record["corrected"][number]),
            float(analysis.regions.area[0, number]),
            analysis.regions.boxes[0, number].tolist(),
            _candidates(library, *columns),
            dict(zip(NAMES, analysis.regions.features[0, number].tolist(), strict=True)),
        )
        regions.append(region)
    region_map = analysis.region_map.astype(int)
    return Description(analysis.width, analysis.height, region_map, regions, analysis, scenes, library)


def _candidates(library: Library, *columns: Array) -> list[Candidate]:
    """From ids, possibilities, necessities and consistencies."""
    return [
        Candidate(name, 1 - p, p, n, hesitation(p, n), *intuitionistic_pair(p, n), consistency)
        for pattern, p, n, consistency in zip(*(column.tolist() for column in columns), strict=True)
        if (name := library.name(pattern))
    ]
