"""The public photos that shipped numbers are fitted on, and those that are held out to judge them."""

import zlib
from dataclasses import dataclass
from pathlib import Path

from cbir.analysis.recipe import Recipe
from cbir.analysis.regions import Regions
from cbir.arrays import Array
from cbir.executors.tasks import Analyse
from cbir.executors.workers import Workers, in_order

STARTER = Path(__file__).resolve().parent.parent / "cbir/starter"


def is_fitted_on(path: Path) -> bool:
    """The labelled sets' training photos, and half of the rest. Views of one Holidays scene stay together."""
    if path.parent.parent.name in ("train", "test"):
        return path.parent.parent.name == "train"
    name = path.stem[:4] if path.parent.parent.name == "holidays" else path.stem
    return zlib.crc32(name.encode()) % 2 == 0


def all_photos(data: Path) -> list[Path]:
    return sorted([*data.rglob("images/*.jpg"), *data.glob("open-photos/*/*.jpg")])


@dataclass(frozen=True)
class Seen:
    regions: Regions
    maps: list[Array]
    thumbnails: list[bytes]


def see(paths: list[Path]) -> Seen:
    with Workers() as workers:
        jobs = ((path, path.read_bytes()) for path in paths)
        analyses = [future.result() for _, future in in_order(workers, jobs, Analyse(Recipe()))]
    return Seen(
        Regions.join([analysis.regions for analysis in analyses]),
        [analysis.region_map for analysis in analyses],
        [analysis.thumbnail for analysis in analyses],
    )
