"""The starter library's wider names. A model looked at groups of like regions and named them, in the TSV file here."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from cbir.analysis.regions import Regions
from cbir.arrays import Array
from cbir.recognition.learning import Evidence, learn_patterns
from cbir.recognition.library import Library
from cbir.recognition.pattern import Pattern

# Cosines with the nearest named region. Above the first, a region is a positive; below the second, a negative.
SURELY, PERHAPS = 0.84, 0.7
NAMED_WEIGHT = 0.25  # In photos, for each named region.
OTHERS = 9000  # Unnamed regions that a pattern is told apart from.


@dataclass(frozen=True)
class Name:
    pattern: Pattern
    marked: Array  # (photos, regions)


def read_names(paths: list[Path], maps: list[Array], data: Path) -> list[Name]:
    rows = {
        f"{re.split('[-/]', str(path.relative_to(data)))[0]}/{path.stem}": row
        for row, path in enumerate(paths)
    }
    with Path(__file__).with_name("model_labelled_regions.tsv").open() as file:
        lines = list(csv.reader(file, delimiter="\t"))[1:]
    names = []
    for name, parent, synonyms, points in lines:
        marked = np.zeros((len(paths), 20), bool)
        for photo, x, y in re.findall(r"(\S+)@(\d+),(\d+)", points):
            numbers = maps[rows[photo]]
            down, across = (
                min(int(at) * side // 100, side - 1) for at, side in zip((y, x), numbers.shape, strict=True)
            )
            marked[rows[photo], numbers[down, across]] = True
        names.append(
            Name(
                Pattern(name, synonyms=tuple(filter(None, synonyms.split(","))), parent=parent or None),
                marked,
            )
        )
    return names


def with_named_regions(evidence: Evidence, named: Library, names: list[Name], regions: Regions) -> Evidence:
    """For the narrow patterns, a rose is a flower, and a bus is none of them."""
    shares = np.zeros((*regions.area.shape, evidence.shares.shape[2]), np.float32)
    exempt = np.zeros(shares[..., 1:].shape, bool)
    for name in names:
        known = [n for n in named.lineage(named.pattern(name.pattern.name)) if n in evidence.names]
        shares[name.marked, 1 + evidence.names.index(known[0]) if known else 0] = regions.area[name.marked]
        exempt[name.marked] |= np.isin(evidence.names, known[1:])
    used = shares.any(axis=(1, 2))
    return Evidence(
        Regions.join([evidence.regions, regions[used]]),
        np.concatenate([evidence.shares, shares[used]]),
        evidence.names,
        np.concatenate([evidence.exempt, exempt[used]]),
    )


def widened(narrow: Library, named: Library, names: list[Name], regions: Regions) -> Library:
    """Each name is fitted alone: its regions and its descendants', against those of other names and unlike ones."""
    embeddings, area = regions.embeddings, regions.area
    sampled = (np.random.default_rng(0).random(area.shape) < OTHERS / area.size) & (area > 0)
    marked = {name.pattern.name: name.marked for name in names}
    library = narrow
    for pattern in (name.pattern for name in names if name.pattern.name not in narrow.labels):
        family = [named.name(member) for member in named.members(pattern.name)]
        own = np.any([marked[name] for name in family], axis=0)
        others = np.any(
            [marked[name] for name in marked if name not in family + named.lineage(pattern)], axis=0
        )
        cosines = (embeddings @ embeddings[own].T).max(axis=2)
        wanted = NAMED_WEIGHT * own + area * (cosines >= SURELY) * ~others
        against = (cosines < PERHAPS) * (sampled * area * area.size / OTHERS + others * NAMED_WEIGHT / 4)
        against += (cosines < SURELY) * others * NAMED_WEIGHT / 4
        evidence = Evidence(
            regions, np.stack([against * ~own, wanted], axis=2).astype(np.float32), [pattern.name]
        )
        alone = Library(narrow.encoder).with_patterns([pattern])
        library = library.with_patterns(
            replace(fitted, origin="starter")
            for fitted in learn_patterns(alone, evidence, "regions").patterns
        )
    return library
