"""Train the detector's first stage, which cbir/models/detector.py runs: boxes and outlines of things of any kind."""

from collections import defaultdict
from functools import cache

import numpy as np
import torch
from PIL import Image
from torch import nn
from torch.nn import functional as F

from cbir.analysis.boxes import areas
from cbir.analysis.detections import CELLS
from cbir.analysis.detector import anchors, positions, sampling
from cbir.models.detector import HEADS, KEY, LAYERS, SIZES, SLOT, WIDTH

from .photos import PATHS, true_boxes, true_outlines
from .targets import in_view
from .training import in_half, train
from .views import STEP

BATCH, STEPS, RATE = 16, 4000, 2.5e-3
BOXES = 20  # Of a view, the best.
MATCHED = 6  # The slots that each box trains.
OUTLINED_TIMES = 3  # How much more often a photo with outlines is seen.


class Layer(nn.Module):
    def __init__(self):
        super().__init__()
        self.mix = nn.Conv2d(WIDTH, WIDTH, 3, padding=1, groups=WIDTH)
        self.attention_norm, self.feed_norm = nn.LayerNorm(WIDTH, 1e-6), nn.LayerNorm(WIDTH, 1e-6)
        self.query_key_value, self.attention_out = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.feed_in, self.feed_out = nn.Linear(WIDTH, 2 * WIDTH), nn.Linear(2 * WIDTH, WIDTH)

    def forward(self, x, grid):
        x = x + self.mix(x.unflatten(1, grid).permute(0, 3, 1, 2)).permute(0, 2, 3, 1).flatten(1, 2)
        parts = (
            self.query_key_value(self.attention_norm(x)).unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        )
        x = x + self.attention_out(F.scaled_dot_product_attention(*parts).transpose(1, 2).flatten(2))
        return x + self.feed_out(F.gelu(self.feed_in(self.feed_norm(x))))


class Locator(nn.Module):
    def __init__(self):
        super().__init__()
        self.patch, self.position = nn.Linear(768, WIDTH), nn.Linear(positions(1, 1).shape[2], WIDTH, False)
        self.layers, self.norm = nn.ModuleList(Layer() for _ in range(LAYERS)), nn.LayerNorm(WIDTH, 1e-6)
        self.out, self.prior = (
            nn.Linear(WIDTH, KEY + len(SIZES) * SLOT),
            nn.Parameter(torch.zeros(CELLS, CELLS)),
        )
        self.out.weight.data *= 0.2
        self.position.weight.data *= 4

    def forward(self, batch):
        """The losses of boxes, objectness and outlines, for views of one shape and their targets."""
        best, batch = [_best_boxes(*pair) for pair in batch], [view for view, _ in batch]
        grid = batch[0].layers.shape[:2]
        x = torch.from_numpy(np.stack([view.layers for view in batch])).flatten(1, 2) * STEP
        with in_half():
            x = self.patch(x) + self.position(torch.from_numpy(positions(*grid)))
            for layer in self.layers:
                x = layer(x, grid)
        output = self.out(self.norm(x.float()))
        keys, slots = output[..., :KEY], output[..., KEY:].reshape(len(batch), -1, SLOT)
        priors, sizes = map(torch.from_numpy, anchors(*grid))
        boxes = priors + sizes * slots[..., :4]

        wanted, scores = (torch.from_numpy(np.stack(part)) for part in zip(*best, strict=True))
        with torch.no_grad():
            overlaps = _overlaps(wanted[:, :, None], boxes[:, None].clamp(0, 1))[0]
            matched = _matched(wanted, overlaps, priors, grid)
            quality = (scores[..., None] * ((overlaps - 0.3) / 0.5).clamp(0, 1)).amax(1)
        found = boxes.take_along_dim(matched.flatten(1)[..., None], 1).unflatten(1, matched.shape[1:])
        sides = (wanted[..., 2:] - wanted[..., :2]).repeat(1, 1, 2)[:, :, None] + 0.05
        errors = (
            ((found - wanted[:, :, None]).abs() / sides).mean(3) + 1 - _overlaps(wanted[:, :, None], found)[1]
        )
        weights = scores * (areas(wanted.numpy()) / 0.02).clip(max=1) ** 0.5
        losses = [
            (errors.mean(2) * weights).sum() / (4 * len(batch)),
            4 * F.binary_cross_entropy_with_logits(slots[..., 4], quality),
            sum(
                (
                    self._outline_loss(view, keys[n], slots[n], boxes[n].detach())
                    for n, view in enumerate(batch)
                ),
                torch.zeros(()),
            ),
        ]
        return torch.stack(losses)

    def _outline_loss(self, view, keys, slots, boxes):
        if not _is_outlined(view.photo):
            return 0
        wanted, truth = _outlines(view)
        best = _overlaps(torch.from_numpy(wanted)[:, None], boxes)[0].topk(4).indices
        down, across = (
            torch.from_numpy(sampling(wanted[:, axis::2], view.layers.shape[1 - axis]))[:, None]
            for axis in (1, 0)
        )
        odds = down @ (slots[best, 5:] @ keys.T).unflatten(2, view.layers.shape[:2]) @ across.mT + self.prior
        errors = F.binary_cross_entropy_with_logits(odds, truth[:, None].expand_as(odds), reduction="none")
        return 0.25 * errors.mean((1, 2, 3)).sum() / (len(wanted) + 1)


def _best_boxes(view, target):
    boxes, scores = (np.pad(part, [(0, BOXES), (0, 0)][: part.ndim]) for part in in_view(view, target))
    best = np.argsort(-scores * (areas(boxes) / 0.02).clip(max=1) ** 0.5)[:BOXES]
    return boxes[best], scores[best]


def _overlaps(one, other):
    """Intersection over union, and its generalised form (Rezatofighi et al. 2019)."""

    def area(left, top, right, bottom):
        return (right - left).clamp(min=0) * (bottom - top).clamp(min=0)

    a, b = one.unbind(-1), other.unbind(-1)
    shared = area(a[0].maximum(b[0]), a[1].maximum(b[1]), a[2].minimum(b[2]), a[3].minimum(b[3]))
    union = area(*a) + area(*b) - shared + 1e-6
    if not torch.is_grad_enabled():
        return shared / union, None
    hull = area(a[0].minimum(b[0]), a[1].minimum(b[1]), a[2].maximum(b[2]), a[3].maximum(b[3])) + 1e-6
    return shared / union, shared / union + union / hull - 1


def _matched(wanted, overlaps, priors, grid):
    """(views, boxes, MATCHED): the slots that fit each box best, among those near its centre."""
    apart = 0
    for axis, count in enumerate(grid[::-1]):
        start, end = wanted[..., axis, None], wanted[..., axis + 2, None]
        apart += ((start + end - priors[:, axis] - priors[:, axis + 2]) / (end - start + 1 / count)) ** 2
    return ((overlaps + 0.03) * torch.exp(-apart)).topk(MATCHED).indices


@cache
def _is_outlined(photo):
    return true_outlines(PATHS[photo]) is not None


def _outlines(view):
    """The boxes of a view's outlined things, and the share of each of their cells that they fill."""
    numbers, (boxes, in_sight) = (
        np.asarray(true_outlines(PATHS[view.photo])),
        view.placed(true_boxes(PATHS[view.photo])[1]),
    )
    rows = [row for row in np.flatnonzero(in_sight > 0.3) if row + 1 in numbers]
    truth = np.zeros((len(rows), CELLS, CELLS), np.float32)
    for cells, row in zip(truth, rows, strict=True):
        corners = view.window[:2] + boxes[row].reshape(2, 2) * (view.window[2:] - view.window[:2])
        window = (np.sort(corners, axis=0).clip(0, 1) * numbers.shape[::-1]).ravel().tolist()
        shares = np.asarray(
            Image.fromarray(np.float32(numbers == row + 1)).resize(cells.shape, Image.BOX, window)
        )
        cells[...] = shares[:, ::-1] if view.window[0] > view.window[2] else shares
    return boxes[rows], torch.from_numpy(truth)


def _batches(views, targets):
    random, waiting = np.random.default_rng(0), defaultdict(list)
    every = [view for view in views for _ in range(OUTLINED_TIMES if _is_outlined(view.photo) else 1)]
    while True:
        for view in (every[row] for row in random.permutation(len(every))):
            waiting[view.layers.shape].append((view, targets[view.photo]))
            if len(waiting[view.layers.shape]) == BATCH:
                yield waiting.pop(view.layers.shape)


def fit_locator(views, targets, start=None, steps=STEPS, rate=RATE):
    """Its weights, from random ones or from `start`."""
    torch.manual_seed(0)
    model = Locator()
    if start:
        model.load_state_dict(start)
    return train(model, _batches(views, targets), steps, rate, 0.05).state_dict()
