"""What the detector is to find in each photo: boxes, and a probability for each name, from both teachers."""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from sklearn.linear_model import LinearRegression, LogisticRegression

from cbir.analysis.boxes import areas, distinct_boxes, overlap
from cbir.arrays import Array, sigmoid, unit

from .photos import COCO, PATHS, VOC, cached, on_all_cores, true_boxes
from .teachers import everyday_tokens, owl_boxes, owl_texts, siglip_images, siglip_texts
from .vocabulary import FAMILIES, IS_ROOT, IS_SCENE, NAMES, ROW, inherited, lineage

MOST, FAINTEST, SAME = (
    30,
    0.08,
    0.7,
)  # Boxes for a photo, their least probability, and the overlap of two as one.
SCENE_FITS, SCENE_LEAD, SCENE_STEP = 0.115, 0.005, 0.008  # In SigLIP's cosines. Set by eye.
SHARPNESS = 1.5  # Of the contest between the kinds of one parent.
# VOC marks all things of its classes, so a teacher's other boxes keep this share of their score.
UNMARKED = 0.25


@dataclass(frozen=True)
class Target:
    """The first row is the photo as a whole."""

    boxes: Array
    scores: Array  # The probability of each box's likeliest name.
    names: Array  # (boxes, names): each name's share of that, in 255ths.
    directions: Array  # OWL-ViT's embedding of each box, or zeros.


@cache
def family(row):
    return np.array([NAMES[row].name in lineage(one.name) for one in NAMES])


@cache
def usual_cosines():
    return siglip_texts() @ siglip_images().mean(axis=0)


def commonness(photos):
    """A prior for each name: the logarithm of how often it is OWL-ViT's first choice in these photos' tokens."""
    counts = np.ones(len(NAMES), np.float32)
    for rows in photos[:, :24].astype(np.float32):
        logits = np.where(IS_SCENE, -np.inf, rows[:, 5:] @ owl_texts().T + rows[:, 4:5])
        np.add.at(counts, logits.argmax(axis=1), logits.max(axis=1) > -3)
    return np.log(counts)


@cache
def _commonness():
    return commonness(owl_boxes()[::4])


def _among_kinds(odds):
    """Probabilities. Names compete, and kinds most: a box that suits one breed suits the others nearly as well."""
    own, odds = odds, inherited(odds.copy())
    shares = np.exp(odds - odds[:, IS_ROOT].max(axis=1, keepdims=True))
    shares /= shares[:, IS_ROOT].sum(axis=1, keepdims=True)
    scores = sigmoid(odds) * np.where(IS_ROOT, (3 * shares).clip(max=1), 1)
    for parent, kinds in reversed(FAMILIES):
        shares = np.exp(SHARPNESS * (odds[:, kinds] - odds[:, [parent]]))
        shares /= (
            shares.sum(axis=1, keepdims=True)
            + np.exp(SHARPNESS * (own[:, [parent]] - odds[:, [parent]]))
            + 1e-9
        )
        scores[:, kinds] = np.minimum(scores[:, kinds], 2 * shares * scores[:, [parent]]).clip(
            max=scores[:, [parent]]
        )
    return scores


def fit_box_correction(paths, photos):
    """On a coarser grid than it was trained on, OWL-ViT's boxes are a little off. People's boxes say by how much."""
    pairs = []
    for path, rows in zip(paths, photos[:, :10, :4].astype(np.float32), strict=True):
        marked = true_boxes(path)[1]
        fit = overlap(marked, rows.clip(0, 1))
        pairs.append(np.hstack([rows[fit.argmax(axis=1)], marked])[fit.max(axis=1) > 0.55])
    return LinearRegression().fit(*np.hsplit(np.vstack(pairs), 2))


@cache
def _box_correction():
    return fit_box_correction(PATHS[-2000:], owl_boxes()[-2000:])


@cache
def everyday_calibration():
    """For OWL-ViT's tokens of the everyday photos: the correction of their boxes, and the names' prior."""
    tokens = np.stack(list(everyday_tokens().values()))
    return fit_box_correction([PATHS[photo] for photo in everyday_tokens()], tokens), commonness(tokens)


def owl_clues(rows, prior):
    """What OWL-ViT says of each name in each of its tokens. The clues broadcast to (tokens, names)."""
    logits = rows[:, 5:] @ owl_texts().T + rows[:, 4:5]
    best, size = logits[:, ~IS_SCENE].max(axis=1, keepdims=True), np.log(areas(rows[:, :4]) + 1e-3)[:, None]
    return [logits, best, prior, size]


def _evidence(photo):
    """The boxes, and both teachers' clues."""
    rows, cosines = owl_boxes()[photo].astype(np.float32), siglip_texts() @ siglip_images()[photo]
    rows[:, :4] = _box_correction().predict(rows[:, :4]).clip(0, 1)
    return rows[:, :4], [*owl_clues(rows, _commonness()), 50 * (cosines - usual_cosines())]


def name_scores(clues, blend):
    return _among_kinds(_fused(clues, blend)) * ~IS_SCENE


def _fused(clues, blend):
    return sum(weight * clue for weight, clue in zip(blend, [*clues, 1], strict=True))


def fit_blend(evidence=_evidence):
    """One logistic regression for all names, on COCO's boxes. A class is taken by its likeliest kind."""
    photos = [number for number, path in enumerate(PATHS) if path.is_relative_to(COCO)]
    truths = [true_boxes(PATHS[photo]) for photo in photos]
    classes = np.unique(np.concatenate([names for names, _ in truths]))
    members, blend = [np.flatnonzero(family(row)) for row in classes], None
    for _ in range(2):
        rows, answers = [], []
        for photo, (names, boxes) in zip(photos, truths, strict=True):
            found, clues = evidence(photo)
            odds = clues[0] if blend is None else _fused(clues, blend)
            best = np.stack([some[odds[:, some].argmax(axis=1)] for some in members], axis=1)
            table = [np.take_along_axis(np.broadcast_to(clue, odds.shape), best, 1) for clue in clues]
            is_likely = table[0] > -6
            rows.append(np.stack(table, axis=2)[is_likely])
            answers.append(((overlap(found, boxes) > 0.5) @ (names[:, None] == classes))[is_likely])
        model = LogisticRegression(max_iter=300).fit(np.vstack(rows), np.concatenate(answers))
        blend = np.append(model.coef_, model.intercept_).astype(np.float32)
    print("The teachers' blend:", blend.round(2))
    return blend


def _root(row):
    return [name for name in lineage(NAMES[row].name) if name in ROW][-1]


def _with_truth(boxes, scores, names, marked):
    """VOC's boxes overrule the teachers. A marked thing keeps the likeliest kinds that they saw in it."""
    near = overlap(marked, boxes)
    for is_it, name in zip(near > 0.6, names, strict=True):
        scores[is_it] *= np.where(family(ROW[_root(name)]), 1, UNMARKED)
    added = (scores * (near > 0.5)[..., None]).max(axis=1)
    for row, name in zip(added, names, strict=True):
        row[family(name)] /= max(row[name], 0.3)
        row[name] = 1
    for name in _voc_classes():
        scores[:, family(name)] *= UNMARKED * (near[names == name].max(axis=0, initial=0) < 0.3)[:, None]
    return np.vstack([marked, boxes]), np.vstack([inherited(added), scores]), near.argmax(axis=1)


@cache
def _voc_classes():
    return np.unique(np.concatenate([true_boxes(path)[0] for path in PATHS[-500:]]))


def target_of(photo, whole, boxes, scores, directions):
    """From each name's probability for the whole photo, and for each of some boxes."""
    sources = np.arange(len(boxes))
    if PATHS[photo].is_relative_to(VOC):
        boxes, scores, nearest = _with_truth(boxes, scores, *true_boxes(PATHS[photo]))
        sources = np.append(nearest, sources)
    kept = distinct_boxes(boxes, best := scores.max(axis=1), MOST, SAME)
    kept = kept[best[kept] >= FAINTEST]
    scores = np.vstack([whole, *(scores[same].max(axis=0) for same in overlap(boxes[kept], boxes) > SAME)])
    best = scores.max(axis=1)
    return Target(
        np.vstack([[0, 0, 1, 1], boxes[kept]]).astype(np.float32),
        best.astype(np.float32),
        np.round(255 * scores / (best[:, None] + 1e-12)).astype(np.uint8),
        np.pad(unit(directions[sources[kept]]), ((1, 0), (0, 0))).astype(np.float16),
    )


def _target(blend, photo):
    boxes, clues = _evidence(photo)
    cosines = siglip_texts() @ siglip_images()[photo] - (usual_cosines() - usual_cosines().mean()) / 2
    behind = np.maximum(cosines[IS_SCENE].max() - SCENE_LEAD - cosines, 0)
    scene = inherited(sigmoid((cosines - SCENE_FITS) / SCENE_STEP) * np.exp(-behind / SCENE_STEP) * IS_SCENE)
    return target_of(photo, scene, boxes, name_scores(clues, blend), owl_boxes()[photo, :, 5:])


@cache
def targets():
    def make():
        work = partial(_target, fit_blend())
        work.__name__ = "targets"
        return list(on_all_cores(work, range(len(PATHS))))

    return cached("targets", make)


def in_view(view, target):
    """A target's boxes in a view, and their scores. A thing that is mostly out of sight fades."""
    boxes, in_sight = view.placed(target.boxes[1:])
    return boxes, target.scores[1:] * ((in_sight - 0.15) / 0.35).clip(0, 1)
