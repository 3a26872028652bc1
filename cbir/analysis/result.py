"""What analysis gives. It has a module of its own, so that reading one needs none of the heavy imports."""

from dataclasses import dataclass

from ..arrays import Array
from .detections import Detections
from .regions import Regions


@dataclass(frozen=True)
class Analysis:
    width: int
    height: int
    thumbnail: bytes
    descriptor: Array  # (944,) of float16: the global descriptor
    region_map: Array  # uint8, over the upright photo, at a low resolution
    regions: Regions  # A batch of one.
    detections: Detections  # Likewise.
