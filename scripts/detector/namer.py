"""Train the detector's second stage on the first's proposals, together with a prototype for each name."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

from cbir.analysis.boxes import areas, overlap
from cbir.analysis.detections import WIDTH
from cbir.analysis.detector import propose
from cbir.arrays import unit

from .photos import on_all_cores
from .targets import in_view
from .teachers import siglip_texts
from .training import in_half, train
from .views import STEP, as_bytes

HIDDEN, BATCH, STEPS, RATE = 512, 512, 5000, 2e-3
BALANCE = 0.45  # A name's boxes are drawn in proportion to their number to the power of minus this.
FROM_TEXT = 0.15  # The share of names that, at each step, have only what their text embeddings give them.
NOISE = 0.15  # The share of the traits that is dropped.


def _proposals(job):
    """A view's traits; for each, the target's row that it fits best; and its probability by that."""
    view, target = job
    found, (boxes, scores) = propose(view.layers * np.float32(STEP)), in_view(view, target)
    fits = np.pad(((overlap(found.boxes[1:], boxes) - 0.3) / 0.4).clip(0, 1) * scores, (1, 0))
    fits[0, 0] = target.scores[0]
    return (
        as_bytes(found.traits),
        fits.argmax(axis=1),
        fits.max(axis=1).astype(np.float32),
        areas(found.boxes),
    )


def proposals(views, targets):
    """What the shipped locator proposes in the views."""
    found = list(on_all_cores(_proposals, [(view, targets[view.photo]) for view in views]))
    owners = np.repeat(np.arange(len(found)), [len(one[0]) for one in found])
    photos, tokens = np.array([view.photo for view in views]), np.stack([view.token for view in views])
    return tokens, owners, photos[owners], *map(np.concatenate, zip(*found, strict=True))


class Namer(nn.Module):
    def __init__(self, traits):
        super().__init__()
        self.traits, self.photo = nn.Linear(traits, HIDDEN), nn.Linear(384, HIDDEN, False)
        self.out, self.skip = nn.Linear(HIDDEN, 1 + WIDTH), nn.Linear(384, WIDTH, False)

    def forward(self, traits, tokens):
        """From bytes, to each proposal's log-odds of fitting a thing, and its embedding."""
        traits = traits * STEP
        if self.training:
            traits *= (torch.rand(32, traits.shape[1]) > NOISE).repeat(len(traits) // 32, 1) / (1 - NOISE)
        with in_half():
            output = self.out(F.relu(self.traits(traits) + self.photo(tokens * STEP))).float()
            return output[:, 0], F.normalize(output[:, 1:] + self.skip(traits[:, :384]), dim=1)


class Distillation(nn.Module):
    """A namer with what it is trained against: the names' prototypes, and OWL-ViT's embeddings."""

    def __init__(self, traits):
        super().__init__()
        self.namer, texts = Namer(traits), siglip_texts()
        self.texts = torch.from_numpy(unit(texts - texts.mean(axis=0)))
        self.from_text, self.own = nn.Linear(768, WIDTH, False), nn.Parameter(torch.zeros(len(texts), WIDTH))
        self.bias, self.slope = nn.Parameter(torch.zeros(len(texts))), nn.Parameter(torch.tensor(2.8))
        self.to_owl = nn.Linear(WIDTH, 512)

    def prototypes(self, has_own=1):
        return F.normalize((self.from_text(self.texts) + has_own * self.own).float(), dim=1)

    def odds(self, embeddings, has_own=1):
        return self.slope.exp() * (embeddings @ self.prototypes(has_own).T).float() + self.bias - 10

    def forward(self, batch):
        """The losses of objectness, on the second half of the rows; and of names and embeddings, on the first."""
        traits, tokens, objectness, names, directions = batch
        fits, embeddings = self.namer(traits, tokens)
        with in_half():
            odds = self.odds(embeddings[:BATCH], torch.rand(len(self.own), 1) > FROM_TEXT)
            imitated = F.normalize(self.to_owl(embeddings[:BATCH]).float(), dim=1)
        losses = [
            8 * F.binary_cross_entropy_with_logits(fits[BATCH:], objectness),
            F.binary_cross_entropy_with_logits(odds, names / 255, reduction="sum") / (8 * BATCH),
            4 * (1 - (imitated * directions).sum(1).mean()),
        ]
        return torch.stack(losses)


def batches(proposed, targets, steps):
    """Each has BATCH things to name, and then as many proposals of any kind. `targets` are by photo."""
    tokens, owners, photos, traits, rows, fits, sizes = proposed
    names, directions = (
        np.vstack([getattr(one, part) for one in targets.values()]) for part in ("names", "directions")
    )
    directions = np.float16(
        unit(directions - np.float32(directions[::50]).mean(axis=0)) * directions.any(axis=1)[:, None]
    )
    starts = np.cumsum([0, *(len(one.scores) for one in targets.values())])
    rows = rows + starts[np.searchsorted(list(targets), photos)]
    weights, likeliest = (
        fits * np.minimum(sizes / 0.02, 1) ** 0.5,
        names.argmax(axis=1)[rows],
    )
    weights *= (np.bincount(likeliest, weights)[likeliest] + 300) ** -BALANCE
    random = np.random.default_rng(0)
    for named in random.choice(len(rows), (steps, BATCH), p=weights / weights.sum(dtype=float)):
        both = np.append(named, others := random.choice(len(rows), BATCH))
        parts = traits[both], tokens[owners[both]], fits[others], names[rows[named]], directions[rows[named]]
        yield tuple(map(torch.from_numpy, parts))


def fit_namer(proposed, targets):
    """Its weights; and the names' prototypes, their biases and their one slope."""
    torch.manual_seed(0)
    model = train(Distillation(proposed[3].shape[1]), batches(proposed, targets, STEPS), STEPS, RATE, 0.1)
    return model.namer.state_dict(), (
        model.prototypes().numpy(),
        model.bias.numpy() - 10,
        float(model.slope.exp()),
    )
