"""Tune the namer on COCO's training photos, the most everyday ones, with many views and a sharper teacher.

The names' prototypes stay as they are, and other photos are rehearsed with what the namer said of them before. So
detections from before and after can be compared, with each other and with any pattern.
"""

import copy
from dataclasses import replace
from functools import cache

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

from cbir.analysis.boxes import areas
from cbir.analysis.decode import decode
from cbir.analysis.detector import propose
from cbir.models.detector import weights
from cbir.recognition.detectors import Detectors, detector_of
from cbir.recognition.words import word_pattern

from .namer import Namer, target_fits
from .photos import COCO, PATHS, cached, on_all_cores
from .shipping import STUFF, is_learnable, ship_more_names, shipped_vocabulary
from .targets import commonness, fit_blend, fit_box_correction, merged_boxes, name_scores, owl_clues
from .teachers import owl_texts, ranked_tokens, sharp_tokens, siglip_image, siglip_texts
from .training import ship, train
from .views import STEP, as_bytes, views_of
from .vocabulary import IS_SCENE, NAMES, ROW

TUNED = [number for number, path in enumerate(PATHS) if path.is_relative_to(COCO)]
VIEWS, TOKENS = 24, 64  # Of each of those photos.
REHEARSED = 3  # One in so many of the other photos is.
BATCH, STEPS, RATE = 256, 1000, 5e-4
BALANCE = 0.3  # A name's boxes are drawn in proportion to their number to the power of minus this.
REHEARSAL = 0.5  # Its weight, beside the teacher's.
BEHIND = 0.04  # In SigLIP's cosines. A name that is further behind the photo's best loses no more.


def _seen(photo):
    return ranked_tokens(decode(PATHS[photo].read_bytes(), 512).pixels, sharp_tokens)[:TOKENS], siglip_image(
        PATHS[photo]
    )


@cache
def targets():
    """By photo: its boxes, and (1 + boxes, names) probabilities. The first row, the whole photo's, is empty."""
    owl_texts()
    seen = cached("tuning teachers", lambda: list(on_all_cores(_seen, TUNED)))
    tokens, images = (np.stack(part).astype(np.float32) for part in zip(*seen, strict=True))
    correction, prior = fit_box_correction([PATHS[photo] for photo in TUNED], tokens), commonness(tokens)

    def evidence(photo):
        rows, cosines = tokens[TUNED.index(photo)].copy(), siglip_texts() @ images[TUNED.index(photo)]
        rows[:, :4] = correction.predict(rows[:, :4]).clip(0, 1)
        lead = np.maximum(cosines - cosines[~IS_SCENE].max(), -BEHIND)
        return rows[:, :4], [*owl_clues(rows, prior), 50 * lead]

    blend, found = fit_blend(evidence), {}
    for photo in TUNED:
        boxes, clues = evidence(photo)
        kept, scores = merged_boxes(boxes, name_scores(clues, blend))
        found[photo] = boxes[kept], np.vstack([np.zeros(len(NAMES)), *scores], dtype=np.float32)
    return found


def _proposals(photo):
    """For each view: where it lies, its class token, and its proposals' boxes and traits."""
    found = []
    for view in views_of(photo, VIEWS if photo in TUNED else 1):
        proposals = propose(view.layers * np.float32(STEP))
        found.append((replace(view, layers=None), proposals.boxes, as_bytes(proposals.traits)))
    return found


@cache
def proposals():
    photos = sorted({*TUNED, *range(0, len(PATHS), REHEARSED)})
    return cached(
        "tuning proposals", lambda: [one for some in on_all_cores(_proposals, photos) for one in some]
    )


def _batches(tuned, rows, before):
    """Four equal parts: things to name and any proposals, from the `tuned` photos; then the same from the others."""
    views, boxes, traits = zip(*proposals(), strict=True)
    scores = np.vstack([targets()[photo][1][:, rows] for photo in tuned])
    starts = dict(zip(tuned, np.cumsum([0, *(len(targets()[photo][1]) for photo in tuned)]), strict=False))
    fits, things = (
        [np.zeros(len(some), np.float32) for some in boxes],
        [np.zeros(len(some), int) for some in boxes],
    )
    for number, view in enumerate(views):
        if view.photo in starts:
            wanted, names = targets()[view.photo]
            table = target_fits(boxes[number], *view.faded(wanted, names[1:, rows].max(axis=1)))
            fits[number], things[number] = table.max(axis=1), starts[view.photo] + table.argmax(axis=1)
    owners = np.repeat(np.arange(len(views)), list(map(len, boxes)))
    photos, tokens = (
        np.array([view.photo for view in views])[owners],
        np.stack([view.token for view in views]),
    )
    boxes, traits, fits, things = map(np.concatenate, (boxes, traits, fits, things))
    shares = scores / (scores.max(axis=1, keepdims=True) + 1e-9)

    prominence, likeliest = np.minimum(areas(boxes) / 0.02, 1) ** 0.5, scores.argmax(axis=1)[things]
    named = fits * prominence * (np.bincount(likeliest, fits * prominence)[likeliest] + 100) ** -BALANCE
    is_taught, is_other = np.isin(photos, tuned) & (np.diff(owners, prepend=-1) == 0), ~np.isin(photos, TUNED)
    objectness = np.zeros(len(fits))
    for some in np.array_split(np.flatnonzero(is_other), 20):
        objectness[some] = before(*map(torch.from_numpy, (traits[some], tokens[owners[some]])))[0].sigmoid()
    random = np.random.default_rng(0)
    chances = named, is_taught, objectness * prominence, is_other
    draws = [random.choice(len(fits), (STEPS, BATCH), p=one / one.sum(dtype=float)) for one in chances]
    for some in np.hstack(draws):
        parts = traits[some], tokens[owners[some]], shares[things[some[:BATCH]]], np.float32(fits[some])
        yield tuple(map(torch.from_numpy, parts))


class Tuning(nn.Module):
    def __init__(self, old, new):
        """The detectors of the shipped names, and first guesses at those of new ones."""
        super().__init__()
        self.namer = Namer(weights("namer")["traits.weight"].shape[1])
        self.namer.load_state_dict({name: torch.from_numpy(one) for name, one in weights("namer").items()})
        self.before = copy.deepcopy(self.namer).eval().requires_grad_(False)
        self.old, self.new = (
            torch.from_numpy(np.column_stack([one.directions, one.biases])) for one in (old, new)
        )
        self.change = nn.Parameter(torch.zeros_like(self.new))

    def new_lines(self):
        """Each new name's direction, and then its bias. They move faster than the namer's weights."""
        return self.new + 10 * self.change

    def forward(self, batch):
        """The losses of objectness and of names: against the teacher, and then in rehearsal."""
        traits, tokens, names, fits = batch
        objectness, embeddings = self.namer(traits, tokens)
        objectness_before, embeddings_before = self.before(traits[2 * BATCH :], tokens[2 * BATCH :])
        names_before = (F.pad(embeddings_before[:BATCH], (0, 1), value=1) @ self.old.T).sigmoid()
        lines = torch.cat([self.old, self.new_lines()])

        def names_loss(some, wanted):
            odds = F.pad(some, (0, 1), value=1) @ lines.T
            return F.binary_cross_entropy_with_logits(odds, wanted, reduction="sum") / (8 * BATCH)

        losses = [
            8 * F.binary_cross_entropy_with_logits(objectness[BATCH : 2 * BATCH], fits[BATCH : 2 * BATCH]),
            names_loss(embeddings[:BATCH], names),
            REHEARSAL
            * 8
            * F.binary_cross_entropy_with_logits(objectness[2 * BATCH :], objectness_before.sigmoid()),
            REHEARSAL
            * names_loss(embeddings[2 * BATCH : 3 * BATCH], F.pad(names_before, (0, len(self.new)))),
        ]
        return torch.stack(losses)


def tuned_namer(tuned=TUNED):
    """Its weights; and by their rows, the detectors of the names that only the sharper teacher sees often enough."""
    torch.manual_seed(0)
    patterns, texts = shipped_vocabulary().patterns, siglip_texts()
    old, is_new = [ROW[one.name] for one in patterns], is_learnable(targets()[photo][1] for photo in tuned)
    is_new[[*old, *(ROW[name] for name in STUFF)]] = False
    new = np.flatnonzero(is_new).tolist()
    guesses = [word_pattern(NAMES[row].name, texts[row]) for row in new]
    model = Tuning(*(Detectors.of([one.detector for one in some]) for some in (patterns, guesses)))
    model = train(model, _batches(tuned, old + new, model.before), STEPS, RATE, 0)
    lines = zip(new, model.new_lines().numpy(), strict=True)
    return model.namer.state_dict(), {
        row: detector_of(one[:-1], float(one[-1]), texts[row]) for row, one in lines
    }


def tune_namer():
    tuned, detectors = cached("tuned namer", tuned_namer)
    ship("namer", tuned)
    ship_more_names(detectors)
