"""Regions and spatial refinement: every variant side by side, taught from train/ and scored on test/."""

import os
from functools import cache

import numpy as np
from harness import LABELLED, heading, machine, parser, row
from msgspec.structs import replace

from cbir.analysis.recipe import Recipe
from cbir.evaluation import Trial, accuracy, count, outcome, plain_threshold, report
from cbir.progress import quietly
from cbir.recognition.labelled_set import open_set
from cbir.recognition.learning import Evidence, gather, learn
from cbir.recognition.library import Library, Method
from cbir.recognition.starter import starter_library
from cbir.teaching.sets import analysed

DEFAULT, FINE, NO_MODEL = Recipe(), Recipe(detail="fine"), Recipe("none")
VARIANTS = [
    (DEFAULT, Method()),
    (FINE, Method()),
    *((DEFAULT, Method(refinement=refinement)) for refinement in ("none", "skyline", "remove-only")),
    *((DEFAULT, Method(features=features)) for features in ("appearance", "named")),
    (DEFAULT, Method("svm", "appearance")),
    *((Recipe(segmenter=segmenter), Method()) for segmenter in ("waterfall", "layers")),
    (NO_MODEL, Method()),
    (NO_MODEL, Method("svm", "appearance")),
    (Recipe("none", "layers"), Method(features="named", refinement="none")),
    (Recipe("none", "waterfall", directions="sampled"), Method("svm", "appearance", "skyline")),
]
UNTAUGHT = [  # All of MSRC's things but the horse, which it hardly has.
    ["sheep", "bicycle", "sign", "chair", "dog"],
    ["cow", "aeroplane", "flower", "book", "cat"],
    ["car", "bird", "boat", "face", "body"],
]


@cache
def prepared(name, recipe):
    """A set's evidence and trial, and milliseconds of one core for each photo."""
    train, test = (open_set(options.data / LABELLED[name] / part) for part in ("train", "test"))
    start = sum(os.times()[2:4])  # The workers' time.
    evidence = gather(analysed(train, len(train), recipe, quietly))
    cost = 1000 * (sum(os.times()[2:4]) - start) / len(train)
    return evidence, Trial.of(analysed(test, len(test), recipe, quietly)), round(cost)


@cache
def fitted(name, recipe, recogniser, features):
    return learn(
        Library(recipe.encoder, method=Method(recogniser, features)), prepared(name, recipe)[0], "set"
    )


def taught(name, recipe, method):
    return prepared(name, recipe)[1], replace(
        fitted(name, recipe, method.recogniser, method.features), method=method
    )


def part_of(evidence, photos=slice(None), without=()):
    shares = evidence.shares[photos]
    kept = [k for k, name in enumerate(evidence.names, 1) if name not in without and shares[..., k].any()]
    return Evidence(evidence.regions[photos], shares[..., [0, *kept]], [evidence.names[k - 1] for k in kept])


def variants():
    heading(
        "Encoder", "Segmenter", "Detail", "Features", "Recogniser", "Refinement", "Accuracy", "Mean IoU", "ms"
    )
    for recipe, method in VARIANTS:
        scores, cost = report(*taught("Stanford", recipe, method)), prepared("Stanford", recipe)[2]
        choices = (
            recipe.encoder,
            recipe.segmenter,
            recipe.detail,
            method.features,
            method.recogniser,
            method.refinement,
        )
        row(*choices, scores.pixel_accuracy, scores.mean_iou, cost)


def other_sets():
    heading("Set", "Detail", "Pixel accuracy", "Mean IoU", "IoU of window / door")
    for name in "MSRC", "LabelMeFacade":
        for recipe in DEFAULT, FINE:
            scores = report(*taught(name, recipe, Method()))
            small = " / ".join(f"{scores.iou[kind]:.1f}" for kind in ("window", "door") if kind in scores.iou)
            row(name, recipe.detail, scores.pixel_accuracy, scores.mean_iou, small)


def little_teaching():
    heading("Teaching", "Stanford pixel accuracy")
    evidence, trial, _ = prepared("Stanford", DEFAULT)
    draws = [
        np.random.default_rng(seed).choice(len(evidence.regions), 10, replace=False) for seed in range(10)
    ]
    scores = [
        report(trial, learn(Library("dinov2"), part_of(evidence, d), "set")).pixel_accuracy for d in draws
    ]
    row(
        "10 photos: mean of 10 draws (worst, best)",
        f"{np.mean(scores):.1f} ({min(scores):.1f}, {max(scores):.1f})",
    )
    for encoder in "dinov2", "none":
        trial = prepared("Stanford", Recipe(encoder))[1]
        named = [n for n, name in enumerate(trial.names) if name != "foreground"]
        table = outcome(trial, starter_library(encoder)).after
        row(f"None: the starter library for {encoder}, on the seven named classes", accuracy(table[named]))


def refinement():
    heading(
        "Encoder", "Recogniser", "Refinement", "Correct kept", "False kept", "False, by threshold", "Accuracy"
    )
    methods = [(DEFAULT, Method())] + [
        (recipe, Method("svm", "appearance", how))
        for recipe in (DEFAULT, NO_MODEL)
        for how in ("learnt", "skyline", "remove-only")
    ]
    for recipe, method in methods:
        found = [outcome(*taught(name, recipe, method)) for name in LABELLED]
        offered = np.concatenate([one.offered for one in found])
        before, correct, false = (
            count(offered),
            sum(one.kept.correct for one in found),
            sum(one.kept.false for one in found),
        )
        pairs = (
            (correct, before.correct),
            (false, before.false),
            (plain_threshold(offered, correct).false, before.false),
        )
        change = [np.mean([accuracy(getattr(one, when)) for one in found]) for when in ("before", "after")]
        kept = (f"{after} of {of} ({after / of:.1%})" for after, of in pairs)
        row(recipe.encoder, method.recogniser, method.refinement, *kept, "{:.2f} → {:.2f}".format(*change))


def unknown():
    heading("Not taught", "Unknown, of their area", "Unknown, of the taught classes' area")
    evidence, trial, _ = prepared("MSRC", DEFAULT)
    for things in UNTAUGHT:
        table = outcome(trial, learn(Library("dinov2"), part_of(evidence, without=things), "set")).after[1:]
        hidden = np.isin(trial.names[1:], things)
        row(
            ", ".join(things),
            *(float(100 * table[kinds, 0].sum() / table[kinds].sum()) for kinds in (hidden, ~hidden)),
        )


if __name__ == "__main__":
    options = parser(__doc__).parse_args()
    print(machine())
    for table in variants, other_sets, little_teaching, refinement, unknown:
        table()
