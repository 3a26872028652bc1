"""Train the adapter, which turns OWL-ViT's tokens into detections that the shipped names can be compared with."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

from cbir.analysis.detections import WIDTH
from cbir.analysis.detector import valid_boxes
from cbir.analysis.second_look import adapter_inputs

from .photos import cached
from .shipping import shipped_names
from .targets import everyday_calibration, fit_blend, name_scores, owl_clues
from .teachers import everyday_tokens, owl_texts
from .training import in_half, ship, train
from .vocabulary import IS_SCENE

HIDDEN, BATCH, STEPS, RATE = 768, 512, 4000, 3e-3
SWAPPED = 16  # Of a photo's best tokens, which are shown again as other things.


def _swapped(rows, random):
    """Tokens reflected so that their best name trades logits with another. Rare names get examples by that."""
    texts, rows = owl_texts(), rows.copy()
    best = np.where(IS_SCENE, -np.inf, rows[:, 5:] @ texts.T).argmax(axis=1)
    nearness = texts[best] @ texts.T - 9 * IS_SCENE + 0.04 * random.gumbel(size=(len(rows), len(texts)))
    nearness[np.arange(len(rows)), best] = -np.inf
    step = texts[nearness.argmax(axis=1)] - texts[best]
    rows[:, 5:] -= 2 * step * ((rows[:, 5:] * step).sum(axis=1) / ((step**2).sum(axis=1) + 1e-6))[:, None]
    return rows


def _examples():
    """The boxes' correction; and for each token, its inputs, its objectness and each name's share of that."""
    row_of = {photo: row for row, photo in enumerate(everyday_tokens())}
    photos = np.stack(list(everyday_tokens().values()), dtype=np.float32)
    correction, prior = everyday_calibration()
    for rows in photos:
        rows[:, :4] = valid_boxes(correction.predict(rows[:, :4]))
    blend = fit_blend(lambda photo: (photos[row_of[photo], :, :4], owl_clues(photos[row_of[photo]], prior)))
    found, random = [], np.random.default_rng(0)
    for some in np.array_split(photos, len(photos) // 16):
        rows = np.vstack([*some, _swapped(np.vstack(some[:, :SWAPPED]), random)])
        scores = name_scores(owl_clues(rows, prior), blend)[:, shipped_names()[0]]
        best = scores.max(axis=1)
        shares = np.round(255 * scores / (best[:, None] + 1e-12)).astype(np.uint8)
        found.append((adapter_inputs(rows[:, :4], rows[:, 4:]), best.astype(np.float32), shares))
    return correction, *map(np.concatenate, zip(*found, strict=True))


class Adapter(nn.Module):
    def __init__(self, inputs):
        super().__init__()
        self.hidden, self.out = nn.Linear(inputs, HIDDEN), nn.Linear(HIDDEN + inputs, 1 + WIDTH)
        self.directions, self.biases = map(
            torch.from_numpy, (shipped_names()[1].directions, shipped_names()[1].biases)
        )

    def forward(self, batch):
        """The losses of objectness, on all rows; and of names, on the first half."""
        inputs, objectness, names = batch
        with in_half():
            output = self.out(torch.cat([F.relu(self.hidden(inputs)), inputs], 1)).float()
            odds = (F.normalize(output[:BATCH, 1:], dim=1) @ self.directions.T).float() + self.biases
        losses = [
            16 * F.binary_cross_entropy_with_logits(output[:, 0], objectness),
            F.binary_cross_entropy_with_logits(odds, names / 255, reduction="sum") / (8 * BATCH),
        ]
        return torch.stack(losses)


def fit_adapter():
    correction, inputs, objectness, names = cached("adapter examples", _examples)
    mean, random, likeliest = inputs.mean(axis=0), np.random.default_rng(0), names.argmax(axis=1)
    weights = objectness * (np.bincount(likeliest, objectness)[likeliest] + 10) ** -0.3

    def batches():
        for named in random.choice(len(inputs), (STEPS, BATCH), p=weights / weights.sum(dtype=float)):
            both = np.append(named, random.choice(len(inputs), BATCH))
            yield tuple(map(torch.from_numpy, (inputs[both] - mean, objectness[both], names[named])))

    torch.manual_seed(0)
    model = train(Adapter(len(mean)), batches(), STEPS, RATE, 0.05)
    ship(
        "adapter",
        {
            "mean": mean,
            "box.weight": correction.coef_,
            "box.bias": correction.intercept_,
            **model.state_dict(),
        },
    )
