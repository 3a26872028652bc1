"""Refit the fitted weights of cbir/scoring/weights.py: python scripts/fit_weights.py DATA

Each labelled set's training photos are split in two. Patterns are taught on one half, and sketches of the other
half are searched for among that half. No test photo is read. A coordinate search then lowers the mean logarithm
of the sketched photo's rank, counted smoothly. It takes only the steps whose gain is clear of the noise, and
writes the new values into the file.
"""

import io
import multiprocessing
import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.special import expit
from scipy.stats import sem

sys.path.append(str(Path(__file__).resolve().parent.parent / "benchmarks"))

from colours import nearest_word, painted, picked
from harness import LABELLED
from sketches import CONDITIONS, draw_sketches

from cbir.analysis.recipe import Recipe
from cbir.cataloguing import object_table
from cbir.progress import quietly
from cbir.query.colours import parse_colour
from cbir.recognition.labelled_set import open_set
from cbir.recognition.learning import gather, learn
from cbir.recognition.library import Library
from cbir.recognition.scene import scenes_of
from cbir.scoring import weights
from cbir.scoring.matching import Scorer
from cbir.scoring.sketch import QueryObject, Sketch
from cbir.teaching.sets import analysed

FITTED = {
    "labels": "LEFT_OUT BELIEF DISTANCE CUT SCATTERED CENTRE_SPREAD SIZE_SPREAD SLACK OVERRUN TAIL HOLLOW FILL",
    "colours": "COLOUR_ODDS COLOUR_SLOPE",
}
STEPS = (1.4, 1.18)  # The factors that each round tries, up and down.
SIGNIFICANT = 3  # Standard errors, over photos, that a gain must exceed. Some fifty changes are tried.
SOFTNESS = 0.05  # In standard deviations of a sketch's costs: a photo this close counts as partly ahead.


def trials(folder):
    """By kind, for each half of a set: a photo's name and place, a sketch of it, and what the scorer reads."""
    photos = open_set(folder)
    seen = list(analysed(photos, len(photos), Recipe(), quietly))
    for taught, held in (seen[::2], seen[1::2]), (seen[1::2], seen[::2]):
        library = learn(Library("dinov2"), gather(taught), "set")
        masks = [one.mask for one, _ in held]
        table = object_table(range(len(held)), scenes_of([one for _, one in held], library), library)
        names = [hash(one.data) for one, _ in held]
        by_key = {key: table.labelled[np.flatnonzero(table.keys == key)] for key in library.label_keys}
        for photo, drawn in (
            pair for kind in CONDITIONS.values() for pair in draw_sketches(masks, **kind)[::2]
        ):
            named = [(photos.names[kind], box) for kind, box in drawn if library.members(photos.names[kind])]
            if sought := [QueryObject(name, key=library.key(name), box=np.array(box)) for name, box in named]:
                yield (
                    "labels",
                    (
                        names[photo],
                        photo,
                        sought,
                        table.salience,
                        [(by_key[one.key], None) for one in sought],
                    ),
                )
        pictures = [np.asarray(Image.open(io.BytesIO(one.data)).convert("RGB")) / 255 for one, _ in held]
        for photo, drawn in (
            pair for way in (picked, nearest_word) for pair in painted(masks, pictures, way)[::3]
        ):
            sought = [QueryObject(name, colour=parse_colour(name), box=np.array(box)) for name, box in drawn]
            yield (
                "colours",
                (names[photo], photo, sought, table.salience, [(table.unlabelled, None)] * len(sought)),
            )


def losses(job):
    """For each photo, the summed logarithms of its sketches' ranks."""
    kind, values = job
    vars(weights).update(values)
    found = Counter()
    for name, photo, sought, salience, hypotheses in TRIALS[kind]:
        costs = Scorer(Sketch(sought, [])).match(salience, hypotheses).costs.clip(max=3)
        found[name] += np.log(0.5 + expit((costs[photo] - costs) / (SOFTNESS * costs.std() + 1e-9)).sum())
    return np.array(list(found.values()))


def fit(kind, values, pool):
    (least,) = pool.map(losses, [(kind, values)])
    for step in STEPS:
        for name in FITTED[kind].split():
            tried = [values | {name: float(f"{values[name] * factor:.2g}")} for factor in (step, 1 / step)]
            found = pool.map(losses, [(kind, one) for one in tried])
            best = np.sum(found, axis=1).argmin()
            if (gains := least - found[best]).mean() > SIGNIFICANT * sem(gains):
                least, values = found[best], tried[best]
            print(f"{name} = {values[name]}: {least.sum() / len(TRIALS[kind]):.4f}", flush=True)
    return values


if __name__ == "__main__":
    every = [pair for name in LABELLED.values() for pair in trials(Path(sys.argv[1]) / name / "train")]
    TRIALS = {kind: [trial for its, trial in every if its == kind] for kind in FITTED}
    values = {name: getattr(weights, name) for names in FITTED.values() for name in names.split()}
    with multiprocessing.get_context("fork").Pool(2) as pool:
        for kind in FITTED:
            values = fit(kind, values, pool)
    path = Path(weights.__file__)
    text = re.sub(
        r"(?m)^(\w+) = \S+",
        lambda m: f"{m[1]} = {values[m[1]]}" if m[1] in values else m[0],
        path.read_text(),
    )
    path.write_text(text)
