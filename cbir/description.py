"""What cbir sees in one photo, for people and programs to read."""

from dataclasses import dataclass

import msgspec

from .analysis.features import NAMES
from .analysis.result import Analysis
from .arrays import Array
from .recognition.candidates import hesitation, intuitionistic_pair
from .recognition.library import Library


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


@dataclass(frozen=True)
class Description:
    width: int
    height: int
    region_map: Array  # Region numbers over the upright photo, at a low resolution.
    regions: list[Region]


def describe(analysis: Analysis, labels: Array, library: Library) -> Description:
    """`labels` is a batch of one, as `analysis.regions` is."""
    record, regions = labels[0], []
    for number in range(int(analysis.region_map.max()) + 1):
        columns = (
            record[name][number].tolist() for name in ("pattern", "possibility", "necessity", "consistency")
        )
        candidates = [
            Candidate(name, 1 - p, p, n, hesitation(p, n), *intuitionistic_pair(p, n), consistency)
            for pattern, p, n, consistency in zip(*columns, strict=True)
            if (name := library.name(pattern))
        ]
        region = Region(
            number,
            library.name(record["label"][number]),
            library.name(record["before"][number]),
            bool(record["corrected"][number]),
            float(analysis.regions.area[0, number]),
            analysis.regions.boxes[0, number].tolist(),
            candidates,
            dict(zip(NAMES, analysis.regions.features[0, number].tolist(), strict=True)),
        )
        regions.append(region)
    return Description(analysis.width, analysis.height, analysis.region_map.astype(int), regions)
