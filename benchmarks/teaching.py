"""Teach from the boxes of COCO's training photos, and score on its test photos, as `cbir evaluate` does."""

from dataclasses import replace

import numpy as np
from harness import heading, parser, row

from cbir.analysis.recipe import Recipe
from cbir.box_evaluation import box_scores
from cbir.datasets.opening import open_dataset
from cbir.evaluation import Trial
from cbir.progress import quietly
from cbir.recognition.box_learning import Boxed, learn_detectors
from cbir.recognition.learning import gather, learn
from cbir.recognition.starter import starter_library
from cbir.teaching.sets import analysed


def load(folder, purpose):
    photos = open_dataset(folder, purpose)
    return [
        (replace(photo, data=b""), analysis)
        for photo, analysis in analysed(photos, len(photos), Recipe(), quietly)
    ]


def renamed(photos, name):
    return [(replace(photo, names=("", *map(name, photo.names[1:]))), analysis) for photo, analysis in photos]


def taught(library, photos):
    evidence, boxed = gather(photos), [Boxed(analysis.detections, photo.boxes) for photo, analysis in photos]
    return learn_detectors(library, learn(library, evidence, "set"), boxed, evidence.names)


def scored(library, photos):
    trial = Trial.of(photos)
    scores = box_scores(trial.regions, trial.boxed, library).values()
    return np.mean([(one.average_precision, one.found, one.precision) for one in scores], axis=0).tolist()


if __name__ == "__main__":
    options, starter = parser(__doc__).parse_args(), starter_library("dinov2")
    train, test = (load(options.data / "coco", purpose) for purpose in ("train", "test"))
    heading("Library", "Average precision", "Objects found, %", "Labels right, %")
    row("As it ships", *scored(starter, test))
    for title, name in {
        "Taught, by the names that it knows": lambda name: (
            starter.label(name) if starter.members(name) else name
        ),
        "Taught, by new names": lambda name: f"my {name}",
    }.items():
        row(title, *scored(taught(starter, renamed(train, name)), renamed(test, name)))
