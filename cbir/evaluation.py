"""How well a library labels a labelled set: the figures for regions, and for spatial refinement."""

from collections.abc import Iterable
from dataclasses import dataclass

import msgspec
import numpy as np

from .analysis.regions import Regions
from .analysis.result import Analysis
from .arrays import Array
from .box_evaluation import BoxScores, box_scores
from .errors import BadInput
from .recognition.box_learning import Boxed
from .recognition.labelled_set import Labelled
from .recognition.labelling import label
from .recognition.learning import region_shares
from .recognition.library import Library
from .recognition.refinement import LARGE

PRESENT = 0.01  # A label is correct when the mask gives it this share of the photo.


class Labels(msgspec.Struct, frozen=True):
    """Counts over each photo's set of labels on its large regions."""

    correct: int
    false: int


class Report(msgspec.Struct, frozen=True):
    """Figures are in per cent."""

    photos: int
    pixel_accuracy: float
    mean_iou: float
    iou: dict[str, float]
    unknown: dict[str, float]  # The share of each class's area that is called unknown.
    pixel_accuracy_before: float
    before: Labels
    after: Labels
    threshold: Labels  # From a plain threshold on possibility that keeps as many correct labels.
    objects: dict[str, BoxScores]  # By class, for a set that tells its objects apart.


@dataclass(frozen=True)
class Trial:
    """A labelled set, analysed."""

    names: tuple[str, ...]
    regions: Regions
    pixels: Array  # (photos, regions, classes)
    boxed: list[Boxed]

    @classmethod
    def of(cls, photos: Iterable[tuple[Labelled, Analysis]]) -> Trial:
        classes, batches, tables, boxed = {"": 0}, [], [], []
        for photo, analysis in photos:
            columns = [0, *(classes.setdefault(name, len(classes)) for name in photo.names[1:])]
            tables.append((columns, region_shares(analysis, photo.mask, len(columns)) * photo.mask.size))
            batches.append(analysis.regions)
            boxed.append(Boxed(analysis.detections, photo.boxes))
        pixels = np.array(
            [table @ np.eye(len(classes), dtype=np.float32)[columns] for columns, table in tables]
        )
        return cls(tuple(classes), Regions.join(batches), pixels.round(), boxed)


@dataclass(frozen=True)
class Outcome:
    """What a library made of a trial."""

    before: Array  # A table of pixels by [true class, label], where label 0 is unknown.
    after: Array
    offered: Array  # For each label of each photo before refinement, (is it correct, its best possibility).
    kept: Labels


def outcome(trial: Trial, library: Library) -> Outcome:
    labels = np.concatenate(
        [label(trial.regions[n : n + 64], library) for n in range(0, len(trial.regions), 64)]
    )
    # A pattern counts as the nearest class that it is, or descends from. Any other has a number past the classes.
    kind = np.zeros(library.last_id + 1, int)
    classes = {library.label(name): n for n, name in enumerate(trial.names) if n and library.members(name)}
    for row, pattern in enumerate(library.patterns):
        kind[pattern.id] = next(
            (classes[n] for n in library.lineage(pattern) if n in classes), len(trial.names) + row
        )
    kinds = len(trial.names) + len(library.patterns)
    truth = trial.pixels.sum(axis=1)
    present = np.pad(
        truth >= PRESENT * truth.sum(axis=1, keepdims=True), ((0, 0), (0, len(library.patterns)))
    )

    def table(ids: Array) -> Array:
        cells = np.zeros((kinds, len(trial.names)))
        np.add.at(cells, kind[ids], trial.pixels)
        return cells.T

    def photo_labels(ids: Array) -> Array:
        best = np.zeros((len(ids), kinds))
        np.maximum.at(
            best,
            (np.arange(len(ids))[:, None], kind[ids]),
            labels["possibility"][..., 0] * (trial.regions.area > LARGE),
        )
        best[:, 0] = 0
        return np.stack([present[best > 0], best[best > 0]], axis=1)

    return Outcome(
        table(labels["before"]),
        table(labels["label"]),
        photo_labels(labels["before"]),
        count(photo_labels(labels["label"])),
    )


def report(trial: Trial, library: Library) -> Report:
    found = outcome(trial, library)
    shown = [number for number in range(1, len(trial.names)) if found.after[number].any()]
    if not shown:
        raise BadInput("The masks label no pixel, so there is nothing to score. 0 stands for unlabelled.")
    right, area = found.after.diagonal(), found.after.sum(axis=1)
    iou = {
        trial.names[n]: float(100 * right[n] / (area[n] + found.after[1:, n].sum() - right[n])) for n in shown
    }
    return Report(
        photos=len(trial.regions),
        pixel_accuracy=accuracy(found.after),
        mean_iou=float(np.mean(list(iou.values()))),
        iou=iou,
        unknown={trial.names[n]: float(100 * found.after[n, 0] / area[n]) for n in shown},
        pixel_accuracy_before=accuracy(found.before),
        before=count(found.offered),
        after=found.kept,
        threshold=plain_threshold(found.offered, found.kept.correct),
        objects=box_scores(trial.regions, trial.boxed, library),
    )


def accuracy(table: Array) -> float:
    """Over the pixels whose truth is not 0. Unknown is wrong."""
    return float(100 * table.diagonal()[1:].sum() / table[1:].sum())


def count(labels: Array) -> Labels:
    return Labels(int(labels[:, 0].sum()), int((1 - labels[:, 0]).sum()))


def plain_threshold(offered: Array, correct: int) -> Labels:
    """What is left under the highest threshold that keeps this many correct labels, or all that there are."""
    scores = np.sort(offered[offered[:, 0] > 0, 1])[::-1][:correct]
    return count(offered[offered[:, 1] >= scores.min(initial=np.inf)])
