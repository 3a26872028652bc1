"""Tune the detector on the everyday photos, with many views of each, and rehearse what it knew on some others.

The names' prototypes stay as they are, so detections from before and after can be compared with any pattern.
"""

from functools import cache

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

from cbir.analysis.detector import detect
from cbir.analysis.encoder import Encoding
from cbir.arrays import sigmoid
from cbir.recognition.detectors import Detectors, detector_of
from cbir.recognition.words import word_pattern

from .locator import fit_locator
from .namer import BATCH, Namer, batches, proposals
from .photos import COCO, PATHS, cached, everyday_photos, on_all_cores
from .shipping import STUFF, is_learnable, ship_more_names, shipped_names
from .targets import everyday_calibration, fit_blend, name_scores, owl_clues, target_of
from .teachers import BOXES, everyday_tokens, siglip_images, siglip_texts
from .training import ship, shipped, train
from .views import STEP, views_of
from .vocabulary import IS_SCENE, NAMES, ROW

COCO_VIEWS, INDOOR_VIEWS = 24, 3
REHEARSED = 4  # One in so many of the other photos is.
LOCATOR_STEPS, NAMER_STEPS, RATE = 3200, 2500, 6e-4
BEHIND = 0.04  # In SigLIP's cosines. A name that is further behind the photo's best loses no more.


def _views(photo):
    count = COCO_VIEWS if PATHS[photo].is_relative_to(COCO) else INDOOR_VIEWS
    return views_of(photo, count if photo in everyday_photos() else 1)


@cache
def views():
    """By photo."""
    photos = sorted({*everyday_photos(), *range(0, len(PATHS), REHEARSED)})
    return cached("tuning views", lambda: dict(zip(photos, on_all_cores(_views, photos), strict=True)))


def _recalled(photo):
    """The boxes that the shipped detector finds, the whole photo's first, and each name's probability for each."""
    whole, (rows, detectors) = views()[photo][0], shipped_names()
    found = detect(
        Encoding(*(one * np.float32(STEP) for one in (whole.token, whole.layers))), np.zeros((2, 2, 3))
    )
    scores = np.zeros((found.used.sum(), len(NAMES)), np.float32)
    scores[:, rows] = found.objectness[found.used, None] * sigmoid(
        detectors.own_odds(found.embeddings[found.used])
    )
    return found.boxes[found.used], scores


def _evidence(photo):
    correction, prior = everyday_calibration()
    rows, cosines = (
        everyday_tokens()[photo][:BOXES].astype(np.float32),
        siglip_texts() @ siglip_images()[photo],
    )
    rows[:, :4] = correction.predict(rows[:, :4]).clip(0, 1)
    lead = np.maximum(cosines - cosines[~IS_SCENE].max(), -BEHIND)
    return rows[:, :4], [*owl_clues(rows, prior), 50 * lead]


@cache
def _blend():
    return fit_blend(_evidence)


def _target(photo):
    """The teachers say what an everyday photo holds. All else is as the shipped detector sees it."""
    boxes, scores = _recalled(photo)
    whole, boxes, scores = scores[0], boxes[1:], scores[1:]
    if photo in everyday_tokens():
        boxes, clues = _evidence(photo)
        scores = name_scores(clues, _blend())
    return target_of(photo, whole, boxes, scores, np.zeros((len(boxes), 1)))


def _targets():
    _blend()  # Once, before the workers fork.
    return dict(zip(views(), on_all_cores(_target, list(views())), strict=True))


class Tuning(nn.Module):
    """The shipped namer, and first guesses at the names of these rows."""

    def __init__(self, new_rows):
        super().__init__()
        self.namer = Namer(shipped("namer")["traits.weight"].shape[1])
        self.namer.load_state_dict(shipped("namer"))
        (rows, old), texts = shipped_names(), siglip_texts()
        new = Detectors.of([word_pattern(NAMES[row].name, texts[row]).detector for row in new_rows])
        self.old, self.new = (
            torch.tensor(np.column_stack([one.directions, one.biases])) for one in (old, new)
        )
        self.rows, self.change = rows + new_rows, nn.Parameter(torch.zeros_like(self.new))

    def new_lines(self):
        """Each new name's direction, and then its bias. They move faster than the namer's weights."""
        return self.new + 10 * self.change

    def forward(self, batch):
        """The losses of objectness, on the second half of the rows; and of names, on the first."""
        traits, tokens, objectness, names, _ = batch
        fits, embeddings = self.namer(traits, tokens)
        odds = F.pad(embeddings[:BATCH], (0, 1), value=1) @ torch.cat([self.old, self.new_lines()]).T
        losses = [
            8 * F.binary_cross_entropy_with_logits(fits[BATCH:], objectness),
            F.binary_cross_entropy_with_logits(odds, names[:, self.rows] / 255, reduction="sum")
            / (8 * BATCH),
        ]
        return torch.stack(losses)


def _tuned_namer(proposed, targets):
    """Its weights; and by their rows, the detectors of the names that are only now seen often enough."""
    torch.manual_seed(0)
    is_new = is_learnable(one.names / 255 * one.scores[:, None] for one in targets.values())
    is_new[[*shipped_names()[0], *(ROW[name] for name in STUFF)]] = False
    rows, texts = np.flatnonzero(is_new).tolist(), siglip_texts()
    model = train(Tuning(rows), batches(proposed, targets, NAMER_STEPS), NAMER_STEPS, RATE, 0)
    lines = zip(rows, model.new_lines().numpy(), strict=True)
    return model.namer.state_dict(), {
        row: detector_of(one[:-1], float(one[-1]), texts[row]) for row, one in lines
    }


def tune():
    every, targets = [view for some in views().values() for view in some], cached("tuning targets", _targets)
    start = shipped("locator")
    ship("locator", cached("tuned locator", lambda: fit_locator(every, targets, start, LOCATOR_STEPS, RATE)))
    proposed = cached("tuning proposals", lambda: proposals(every, targets))
    namer, detectors = cached("tuned namer", lambda: _tuned_namer(proposed, targets))
    ship("namer", namer)
    ship_more_names(detectors)
