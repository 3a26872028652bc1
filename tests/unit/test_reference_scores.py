"""Our scores and baselines against the reference that comes with the public data."""

import runpy

import everyday
import numpy as np
import pytest
from pictures import SCENES, encoded, scene
from running import ROOT, public_data

from cbir.analysis.analyse import analyse
from cbir.analysis.recipe import Recipe
from cbir.description import describe
from cbir.evaluation import Trial, report
from cbir.recognition.labelled_set import Labelled
from cbir.recognition.scene import scenes_of
from cbir.recognition.starter import starter_library

MASKS = [scene(*layers)[1] for layers in SCENES.values()]


@pytest.fixture
def reference():
    return runpy.run_path(public_data("../scores.py"))


def test_pixel_scores(reference):
    library, names = starter_library("none"), ("", "sky", "grass", "building", "snow")
    photos = [
        Labelled("", encoded(scene(*layers)[0]), scene(*layers)[1], names) for layers in SCENES.values()
    ]
    analyses, guesses = [analyse(photo.data, Recipe("none")) for photo in photos], []
    for analysis in analyses:
        seen = describe(analysis, scenes_of([analysis], library), library)
        guesses.append(
            np.array([names.index(r.label) if r.label in names else 0 for r in seen.regions])[seen.region_map]
        )
    ours = report(Trial.of(zip(photos, analyses, strict=True)), library)
    assert (ours.pixel_accuracy, ours.mean_iou) == pytest.approx(reference["pixel_scores"](MASKS, guesses, 5))


def test_sketches_and_baselines(reference, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    ours = runpy.run_path(ROOT / "benchmarks/sketches.py")
    for (photo, sketch), theirs in zip(
        ours["draw_sketches"](MASKS), reference["sketches"](MASKS), strict=True
    ):
        np.testing.assert_allclose([[k, *box] for k, box in sketch], [[k, *box] for k, box in theirs[1]])
        for name in "grid_words", "label_grid":
            scores = ours[name](MASKS, 5)(sketch)
            np.testing.assert_allclose(scores, reference[f"{name}_scorer"](MASKS, 5)(sketch))
            assert ours["reciprocal_rank"](scores, photo) == reference["reciprocal_rank"](scores, photo)


def test_everyday_sketches_and_presence(reference):
    files = sorted(public_data("coco/train/labels").iterdir())
    ours, theirs = list(map(everyday.read_boxes, files)), list(map(reference["read_boxes"], files))
    for (photo, sketch), wanted in zip(
        everyday.draw_sketches(ours), reference["object_sketches"](theirs), strict=True
    ):
        assert photo == wanted[0]
        np.testing.assert_allclose([[k, *box] for k, box in sketch], [[k, *box] for k, box in wanted[1]])
    ranking = np.random.default_rng(0).permutation(len(files))
    precisions = [everyday.average_precision(ranking, *pair) for pair in everyday.holders(ours).values()]
    assert 100 * np.mean(precisions) == pytest.approx(
        reference["presence_map"](lambda _: ranking, theirs, 80)
    )
