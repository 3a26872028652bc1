"""Search by sketch: mean reciprocal rank of the photo that a blurred sketch was drawn from."""

from functools import partial
from unittest.mock import patch

import numpy as np
from grid_baselines import grid_words, label_grid, parts
from harness import LABELLED, heading, parser, row, taught

from cbir.recognition.labelled_set import open_set
from cbir.scoring import weights

CONDITIONS = {"as remembered": {}, "twice the blur": {"blur": 2}, "a box left out": {"forget": True}}


def blurred(box, random, blur):
    middle = (box.reshape(2, 2).mean(axis=0) + random.normal(0, 0.08 * blur, 2)).clip(0.02, 0.98)
    reach = (box[2:] - box[:2]) * np.exp(random.normal(0, 0.15 * blur, 2)) / 2
    return np.concatenate([middle - reach, middle + reach]).clip(0, 1).tolist()


def draw_sketches(masks, blur=1, forget=False):
    """(photo number, [(class, box)]), three for each photo that has two large parts or more."""
    random, choose = np.random.default_rng(0), np.random.default_rng(1)
    large = [sorted((p for p in parts(mask) if p[0] >= 0.05), key=lambda p: -p[0])[:4] for mask in masks]
    drawn = []
    for photo in list(range(len(masks))) * 3:
        sketch = [(kind, blurred(box, random, blur)) for _, kind, box in large[photo]]
        if len(sketch) > 1:
            if forget:
                del sketch[choose.integers(len(sketch))]
            drawn.append((photo, sketch))
    return drawn


def reciprocal_rank(scores, wanted):
    """Photos that tie share the middle of their ranks."""
    better, as_good = np.count_nonzero(scores > scores[wanted]), np.count_nonzero(scores >= scores[wanted])
    return 2 / (better + 1 + as_good)


def mean_reciprocal_rank(scorer, sketches):
    return f"{np.mean([reciprocal_rank(scorer(sketch), photo) for photo, sketch in sketches]):.3f}"


class Trial:
    """A set's test photos in a collection, and the three ways to search them."""

    def __init__(self, photos, folder):
        labelled = open_set(folder)
        self.photos, self.names, self.masks = photos, labelled.names, [photo.mask for photo in labelled]
        ids = {photo.path: photo.id for photo in photos.search(top=10_000)}
        self.ids = [ids[str(image)] for image, _ in labelled.files]
        numbers = {name: number for number, name in enumerate(self.names)}
        seen = map(photos.describe, self.ids)
        maps = [np.array([numbers.get(r.label, 0) for r in one.regions])[one.region_map] for one in seen]
        self.baselines = [grid_words(maps, len(self.names)), label_grid(maps, len(self.names))]

    def cbir(self, sketch, **query):
        known = self.photos.state.library.members
        objects = [{"label": self.names[kind], "box": box} for kind, box in sketch if known(self.names[kind])]
        return self.scores(objects, **query)

    def scores(self, objects, **query):
        hits = self.photos.search(sketch=objects, top=len(self.ids), **query) if objects else []
        scores = {hit.id: hit.score for hit in hits}
        return np.array([scores.get(photo, 0) for photo in self.ids])


def leave_terms_out(measure):
    """`measure` takes fields of a query, and returns a row's cells."""
    row("necessity (certainty 0)", *measure(certainty=0))
    row("possibility (certainty 1)", *measure(certainty=1))
    row("places (exactness 0)", *measure(exactness=0))
    for term, names in [
        ("the unscaled pattern distance", ["DISTANCE"]),
        ("possibility, necessity and distance", ["DISTANCE", "BELIEF"]),
        ("the candidates' spatial consistency", ["CONSISTENCY"]),
        ("the relations between the boxes", ["DRAWN"]),
        ("the cost of large objects that aren't drawn", ["LEFT_OUT"]),
    ]:
        with patch.multiple(weights, **dict.fromkeys(names, 0)):
            row(term, *measure())


if __name__ == "__main__":
    options = parser(__doc__).parse_args()
    heading("Set", "Sketches", "cbir", "Grid words", "Label grid")
    for name, folder in LABELLED.items():
        with taught(options, name) as photos:
            trial = Trial(photos, options.data / folder / "test")
            for condition, settings in CONDITIONS.items():
                sketches = draw_sketches(trial.masks, **settings)
                row(
                    name,
                    condition,
                    *(mean_reciprocal_rank(way, sketches) for way in [trial.cbir, *trial.baselines]),
                )
    with taught(options, "Stanford") as photos:
        trial = Trial(photos, options.data / LABELLED["Stanford"] / "test")
        sketches = draw_sketches(trial.masks)
        heading("Left out", "Stanford MRR")
        leave_terms_out(lambda **query: [mean_reciprocal_rank(partial(trial.cbir, **query), sketches)])
