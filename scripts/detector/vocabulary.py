"""The names in vocabulary.txt, as a tree."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

SCENES = "place", "occasion"


@dataclass(frozen=True)
class Name:
    name: str
    meaning: str  # As the teachers are asked for it.
    synonyms: tuple[str, ...]
    parent: str | None


def _read():
    for line in Path(__file__).with_name("vocabulary.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            parent, kinds = line.split(": ")
            for first, *synonyms in (kind.split("/") for kind in kinds.split(", ")):
                name, meaning = re.fullmatch(r"(.+?)(?: \((.+)\))?", first).groups()
                yield Name(name, meaning or name, tuple(synonyms), None if parent == "-" else parent)


NAMES = list(_read())
ROW = {one.name: row for row, one in enumerate(NAMES)}
SPELLINGS = {synonym: row for row, one in enumerate(NAMES) for synonym in one.synonyms} | ROW


def lineage(name):
    parent = NAMES[ROW[name]].parent if name in ROW else None
    return [name, *(lineage(parent) if parent else [])]


IS_SCENE = np.array([lineage(one.name)[-1] in SCENES for one in NAMES])
IS_ROOT = np.array([one.parent not in ROW for one in NAMES]) & ~IS_SCENE
# Each parent's row with its kinds' rows, the deepest parents first.
FAMILIES = [
    (ROW[parent], [row for row, one in enumerate(NAMES) if one.parent == parent])
    for parent in sorted(
        {one.parent for one in NAMES} & set(ROW), key=lambda name: (-len(lineage(name)), name)
    )
]


def inherited(scores):
    """In place, on a last axis of names: a poodle is a dog, so a parent scores no less than its kinds."""
    for parent, kinds in FAMILIES:
        scores[..., parent] = scores[..., [parent, *kinds]].max(axis=-1)
    return scores
