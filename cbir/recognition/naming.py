"""Give detections their candidates and labels: possibility, necessity against rivals, and rules of what is around."""

from dataclasses import dataclass

import numpy as np

from ..analysis.boxes import areas, intersections, nested
from ..analysis.detections import MOST, Detections
from ..analysis.regions import Regions
from ..arrays import Array, sigmoid
from .candidates import necessity
from .detectors import blended
from .library import Library
from .words import UNCONFIRMED, fits_best

KEPT = 14  # Candidates for each detection. Several are kin, as a dog, a terrier and a puppy are.
FAINTEST = 0.001  # A pattern less possible than this is no candidate.
# These were chosen on COCO's training photos.
LABELLED = 0.13  # A candidate is a label when the mean of its possibility and its necessity reaches this...
LABELLED_WITH_WORDS = 0.23  # ...or this, in a photo that has an image embedding...
RULE_WEIGHT = 0.05  # ...after it has lost up to this much to the rules.
SHOWN = 0.15  # A detection with no label is still offered to users, if a candidate is this possible.
NARROWER = 1.4  # A kind is shown in place of its parent, unless that is this much surer.
TOUCHING = 0.03  # Of the photo's side. Boxes that are further apart have no bearing on each other.


@dataclass(frozen=True)
class Names:
    """The candidates of a batch of photos' detections, best first. Arrays run (photos, detections, KEPT)."""

    rows: Array  # In the library's patterns, or −1.
    possibility: Array
    necessity: Array
    consistency: Array
    is_label: Array  # A detection may bear several, as a man who is a surfer does.
    # These two are (photos, detections).
    is_repeat: Array  # It is a worse box of something that another detection has.
    corrected: Array

    @property
    def is_shown(self) -> Array:
        """(photos, detections)"""
        return np.asarray((self.possibility.max(axis=2) >= SHOWN) & ~self.is_repeat | self.corrected)

    def narrowest(self, library: Library) -> Array:
        """(photos, detections): the place among its candidates of each one's most telling label, or −1."""
        depth = (library.ancestry >= 0).sum(axis=1)[self.rows]
        worth = self.is_label * NARROWER**depth * (self.possibility + self.necessity)
        return np.where(self.is_label.any(axis=2), worth.argmax(axis=2), -1)


def name(
    detections: Detections, image_embeddings: Array, regions: Regions, labels: Array, library: Library
) -> Names:
    """`labels` are those of the regions, which rules may speak of."""
    rows, possibility = detection_candidates(detections, image_embeddings, library)
    is_kin = (
        library.label_families[1][library.ancestry[rows, :1], rows[:, :, None]] if library.patterns else True
    )
    sure = necessity(possibility, possibility[:, :, None], np.logical_not(is_kin))
    belief, consistency = (possibility + sure) / 2, np.zeros_like(possibility)
    if library.method.refinement != "none" and possibility.any():
        boxes = np.concatenate([detections.boxes, regions.boxes], axis=1)
        around = np.hstack([rows[..., 0], library.row_of_id[labels["label"]]])
        weights = np.hstack([possibility[..., 0], labels["possibility"][..., 0]]) * (around >= 0)
        consistency = _consistency(
            np.where(possibility >= SHOWN / 2, rows, -1),
            box_degrees(boxes),
            around,
            weights,
            library.evaluation,
        )
    least = np.where(image_embeddings.any(axis=1), LABELLED_WITH_WORDS, LABELLED)
    is_label = belief + RULE_WEIGHT * consistency >= least[:, None, None]
    is_repeat = _repeats(detections.boxes, rows, possibility)
    return Names(
        rows, possibility, sure, consistency, is_label & (rows >= 0), is_repeat, np.zeros_like(is_repeat)
    )


def _repeats(boxes: Array, rows: Array, possibility: Array) -> Array:
    """Non-maximum suppression among the detections that have each one's best candidate."""
    best = possibility[..., 0]
    theirs = ((rows[:, None] == rows[:, :, None, :1]) * possibility[:, None]).max(axis=3)
    is_beaten, is_repeat = nested(boxes) & (theirs > best[..., None]), np.zeros(best.shape, bool)
    photos = np.arange(len(best))
    for place in np.argsort(-best, axis=1).T:  # Only a box that stays can suppress another.
        is_repeat[photos, place] = (is_beaten[photos, place] & ~is_repeat).any(axis=1)
    return is_repeat


def detection_candidates(
    detections: Detections, image_embeddings: Array, library: Library
) -> tuple[Array, Array]:
    """Their rows in the library, or −1, and their possibilities."""
    shape, detectors = (len(detections.records), MOST, KEPT), library.detectors
    rows, possibility = np.full(shape, -1), np.zeros(shape, np.float32)
    photo, place = np.nonzero(detections.used)
    own, backing = (
        detectors.own_odds(detections.embeddings[photo, place]),
        np.zeros((len(rows), 1), np.float32),
    )
    if image_embeddings.any():
        backing = detectors.backing(image_embeddings @ detectors.texts.T)
    # Nearly all pairs are far apart, so only those that could pass with an objectness of 1 are worked out.
    least = np.log(FAINTEST) - backing
    one, pattern = np.divmod(np.flatnonzero(own >= least[photo]), max(own.shape[1], 1))
    added = np.broadcast_to(backing, (len(rows), own.shape[1]))[photo[one], pattern]
    near = sigmoid(blended(own[one, pattern], detections.objectness[photo, place][one], added))
    if (words := detectors.is_zero_shot).any():
        fits = np.zeros((len(rows), len(words)), bool)
        fits[:, words] = fits_best(image_embeddings, detectors.texts[words])
        near[words[pattern] & ~fits[photo[one], pattern]] *= UNCONFIRMED
    order = np.lexsort((-near, one))
    one, pattern, near = one[order], pattern[order], near[order]
    rank = np.arange(len(one)) - np.searchsorted(one, one)
    kept = (rank < KEPT) & (near >= FAINTEST)
    at = photo[one[kept]], place[one[kept]], rank[kept]
    rows[at], possibility[at] = library.detectable[pattern[kept]], near[kept]
    return rows, possibility


def box_degrees(boxes: Array) -> Array:
    """(photos, 3, n, n): how far each box is above, right of and inside each other that it touches."""
    x, y = ((boxes[..., axis] + boxes[..., axis + 2]) / 2 for axis in (0, 1))
    right, up = x[:, :, None] - x[:, None], y[:, None] - y[:, :, None]
    size, grown = areas(boxes), boxes + np.float32(TOUCHING / 2) * np.array([-1, -1, 1, 1], np.float32)
    inside = intersections(boxes, boxes) / (size[..., None] + 1e-9) * (size[..., None] < size[:, None])
    inside = (2 * inside - 1).clip(min=0)
    outside = (
        (intersections(grown, grown) > 0) * (1 - inside - inside.swapaxes(1, 2)) / (right**2 + up**2 + 1e-9)
    )
    return np.stack([up.clip(min=0) ** 2 * outside, right.clip(min=0) ** 2 * outside, inside], axis=1)


def _consistency(rows: Array, degrees: Array, around: Array, weights: Array, evaluation: Array) -> Array:
    """Millet's Eval of each candidate with the things and regions that its box touches, as a weighted mean."""
    photo, place, rank = np.nonzero(rows >= 0)
    outward, inward = (d[photo, :, place] * weights[photo, None] for d in (degrees, degrees.swapaxes(2, 3)))
    total = np.zeros(len(photo), np.float32)
    for degree, table in (outward, evaluation), (inward, evaluation.swapaxes(1, 2)):
        one, relation, other = np.nonzero(degree)
        values = table[relation, rows[photo, place, rank][one], around[photo[one], other]]
        total += np.bincount(one, values * degree[one, relation, other], len(photo))
    consistency = np.zeros(rows.shape, np.float32)
    consistency[photo, place, rank] = total / np.maximum((outward + inward).sum(axis=(1, 2)), 1)
    return consistency
