"""Everyday photos: sketches, presence and stored labels on COCO, with the library as it ships."""

from contextlib import suppress
from pathlib import Path

import numpy as np
from grid_baselines import box_words
from harness import collection, heading, parser, row
from sketches import blurred, leave_terms_out, reciprocal_rank

from cbir import BadInput

VISIBLE, LEAST_PHOTOS = (
    0.01,
    5,
)  # The area of a box that counts, and the photos that a class needs to be scored.
DEPTH = 100  # A photo that a sketch doesn't find among this many scores 0.
# The detector saw VOC's boxes of these classes. The others stand for all other names.
IN_VOC = {0, 1, 2, 3, 4, 5, 6, 8, 14, 15, 16, 17, 18, 19, 39, 56, 57, 58, 60, 62}


def read_boxes(file):
    """(class, box) pairs, the largest first."""
    rows = sorted(np.array(file.read_text().split(), float).reshape(-1, 5), key=lambda one: -one[3] * one[4])
    return [(int(one[0]), np.append(one[1:3] - one[3:] / 2, one[1:3] + one[3:] / 2)) for one in rows]


def visible(boxes):
    return [(kind, box) for kind, box in boxes if np.prod(box[2:] - box[:2]) >= VISIBLE]


def draw_sketches(truths, most=4, blur=1):
    random = np.random.default_rng(0)
    drawn = [[(kind, blurred(box, random, blur)) for kind, box in visible(boxes)[:most]] for boxes in truths]
    return [(photo, sketch) for photo, sketch in enumerate(drawn) if len(sketch) > 1]


def holders(truths):
    """For each class that is scored: the photos that show it, and those that count at all."""
    found = {}
    for kind in sorted({kind for boxes in truths for kind, _ in boxes}):
        holds, shows = (np.array([kind in dict(some(boxes)) for boxes in truths]) for some in (list, visible))
        if shows.sum() >= LEAST_PHOTOS:
            found[kind] = shows, shows | ~holds
    return found


def average_precision(ranking, shows, counts):
    hits = shows[ranking][counts[ranking]]
    return (hits * hits.cumsum() / np.arange(1, len(hits) + 1)).sum() / shows.sum()


class Trial:
    def __init__(self, photos, folder):
        listed = sorted(photos.search(top=10_000), key=lambda photo: photo.path)
        self.photos, self.names = photos, (folder / "classes.txt").read_text().splitlines()
        self.number = {photo.id: number for number, photo in enumerate(listed)}
        self.truths = [read_boxes(folder / f"labels/{Path(photo.path).stem}.txt") for photo in listed]
        self.holders, self.knows = holders(self.truths), photos.state.library.members
        self.stems = [Path(photo.path).stem for photo in listed]

    def scores(self, top, **query):
        """A query that is refused finds nothing."""
        scores = np.zeros(len(self.number))
        with suppress(BadInput):
            for hit in self.photos.search(top=top, **query):
                scores[self.number[hit.id]] = hit.score
        return scores

    def drawn(self, sketch):
        return [{"label": self.names[kind], "box": box} for kind, box in sketch]

    def mrr(self, queries):
        """Of pairs of a photo and the fields of a query for it."""
        found = ((photo, self.scores(DEPTH, **query)) for photo, query in queries)
        return f"{np.mean([reciprocal_rank(scores, photo) * (scores[photo] > 0) for photo, scores in found]):.3f}"

    def sketch_mrr(self, sketches, **query):
        return self.mrr((photo, query | {"sketch": self.drawn(sketch)}) for photo, sketch in sketches)

    def grid_words_mrr(self, sketches):
        library = self.photos.state.library
        classes = {library.label(name): kind for kind, name in enumerate(self.names) if self.knows(name)}

        def boxes(photo):
            for one in self.photos.describe(photo).objects:
                names = {name for label in one.labels for name in library.lineage(library.pattern(label))}
                yield from ((classes[name], one.box) for name in names & set(classes))

        scorer = box_words(map(boxes, self.number), len(self.names))
        return f"{np.mean([reciprocal_rank(scorer(sketch), photo) for photo, sketch in sketches]):.3f}"

    def presence(self, **query):
        """Each class's average precision. Photos that score 0 come in the order of their names."""
        scores = {
            kind: self.scores(len(self.number), sketch=[{"label": self.names[kind]}], **query)
            for kind in self.holders
        }
        return {
            kind: average_precision(np.argsort(-scores[kind], kind="stable"), *pair)
            for kind, pair in self.holders.items()
        }

    def stored(self):
        """Each class's precision, and its recall. A class that labels no photo has 0 for both."""
        precision, recall = {}, {}
        for kind, (shows, counts) in self.holders.items():
            name = self.names[kind]
            hits = self.photos.search(filters={"present": name}, top=len(shows)) if self.knows(name) else []
            found = np.array([self.number[hit.id] for hit in hits], int)
            precision[kind] = shows[found].sum() / max(counts[found].sum(), 1)
            recall[kind] = shows[found].sum() / shows.sum()
        return precision, recall


def means(by_class):
    """Of all classes, and of those that VOC lacks."""
    others = [value for kind, value in by_class.items() if kind not in IN_VOC]
    return f"{100 * np.mean(list(by_class.values())):.1f} ({100 * np.mean(others):.1f})"


def coco(options, with_words, split="test"):
    commands = [["ingest", options.data / f"coco/{split}/images"], *[["words", "enable"]] * with_words]
    return collection(options, "coco" + " train" * (split == "train") + " with words" * with_words, *commands)


if __name__ == "__main__":
    options = parser(__doc__).parse_args()
    heading(
        "COCO", "Sketch MRR", "Grid words", "Loose sketches", "Presence mAP", "Labels: precision", "Recall"
    )
    for title, with_words in ("Default", False), ("Words on", True):
        with coco(options, with_words) as photos:
            trial = Trial(photos, options.data / "coco/test")
            sketches, loose = draw_sketches(trial.truths), draw_sketches(trial.truths, most=2, blur=2)
            ranks = trial.sketch_mrr(sketches), trial.grid_words_mrr(sketches), trial.sketch_mrr(loose)
            row(title, *ranks, *map(means, [trial.presence(), *trial.stored()]))
    with coco(options, False) as photos:
        trial = Trial(photos, options.data / "coco/test")
        heading("Left out", "Sketch MRR", "Presence mAP")
        leave_terms_out(lambda **query: [trial.sketch_mrr(sketches, **query), means(trial.presence(**query))])
