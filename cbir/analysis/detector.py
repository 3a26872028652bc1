"""Find the things in a photo from the encoder's patches, in two stages.

The locator proposes boxes and outlines, whatever they hold. The namer pools the patches under each outline, and gives
it an objectness and an embedding that names can be compared with.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..arrays import Array, sigmoid, unit
from ..models.detector import KEY, SIZES, SLOT, WIDTH, graph_file, weights
from ..models.runtime import CPU, session
from .boxes import areas, distinct_boxes, overlap
from .colour import OPPONENT
from .detections import CELLS, MOST, RECORD, Detections
from .encoder import Encoding

SLOTS, PROPOSALS = 250, 44  # The slots of most objectness, and how many of their boxes are named.
SAME = 0.6  # Two boxes that overlap by more are of one thing.
SMALL = 0.015  # Of the photo. A smaller box counts for less, as people seldom recall it.
REPEATED = 1.5  # A box loses this much of its rank for overlapping a better one of the same kind.
ALIKE = 0.6  # From this cosine of their embeddings, two things begin to count as of one kind.
FAINTEST = 0.002  # In rank.
# Of its box. Outlines were learnt from things, so a wall gets a sparser one, and takes its box.
SPARSEST = 0.2
# A pixel's weight grows with its squared chroma, since a red bus is red whatever its windows and wheels.
VIVID = 10.0  # Chosen on the colours that captions of training photos give to things.
THINNEST = 0.01  # Of the photo's side.
WAVES = np.pi * np.array([0.5, 1, 2, 4, 8], np.float32)  # That tell the locator where a patch is.


@dataclass(frozen=True)
class Proposals:
    """The first is the photo as a whole."""

    boxes: Array
    outlines: Array  # (proposals, CELLS, CELLS): how likely each cell of the box shows the thing.
    traits: Array  # (proposals, any): what the namer reads.


def detect(encoding: Encoding, rgb: Array) -> Detections:
    """A batch of one. `rgb` is the photo at any low resolution, in [0, 1]."""
    proposals = propose(encoding.layers)
    objectness, embeddings = _name(proposals.traits, encoding.photo)
    kept = best_detections(proposals.boxes, objectness, embeddings)
    outlines = proposals.outlines[kept] >= 0.5
    outlines[outlines.mean(axis=(1, 2)) < SPARSEST] = True
    return recorded(proposals.boxes[kept], objectness[kept], embeddings[kept], outlines, rgb)


def best_detections(boxes: Array, objectness: Array, embeddings: Array) -> Array:
    """The rows to keep. The first is the whole photo, and stays."""
    rank = _ranks(boxes[1:], objectness[1:], unit(embeddings[1:]))
    return np.append(0, 1 + np.argsort(-rank, kind="stable")[: min(MOST - 1, (rank >= FAINTEST).sum())])


def recorded(boxes: Array, objectness: Array, embeddings: Array, outlines: Array, rgb: Array) -> Detections:
    records = np.zeros((1, MOST), RECORD)
    found = records[0, : len(boxes)]
    set_opinion(found, boxes, objectness, embeddings)
    found["outline"] = np.packbits(outlines.reshape(len(boxes), -1), axis=1)
    found["colour"], found["mottle"] = _colours(rgb, boxes, outlines)
    return Detections(records)


def set_opinion(records: Array, boxes: Array, objectness: Array, embeddings: Array) -> None:
    records["box"], records["objectness"] = np.round(255 * boxes), np.ceil(254.9 * objectness + 1e-3)
    records["code"] = np.round(127 * embeddings / np.abs(embeddings).max(axis=1, keepdims=True))


def valid_boxes(boxes: Array) -> Array:
    starts = boxes[:, :2].clip(0, 1 - THINNEST)
    return np.hstack([starts, boxes[:, 2:].clip(starts + THINNEST, 1)])


def distinct_proposals(boxes: Array, objectness: Array) -> Array:
    """The rows of the boxes that are worth naming."""
    rank = objectness * _prominence(boxes)
    best = np.argsort(-rank, kind="stable")[:SLOTS]
    return np.asarray(best[distinct_boxes(boxes[best], rank[best], PROPOSALS - 1, SAME)])


def propose(layers: Array) -> Proposals:
    rows, columns = layers.shape[:2]
    inputs = {"layers": np.ascontiguousarray(layers), "positions": positions(rows, columns)}
    output = session(graph_file(), CPU).run(None, inputs)[0][0]
    states, keys, slots = output[:, :WIDTH], output[:, WIDTH : WIDTH + KEY], output[:, WIDTH + KEY :]
    slots, (priors, sizes) = slots.reshape(-1, SLOT), anchors(rows, columns)
    boxes = valid_boxes(priors + sizes * slots[:, :4])
    best = distinct_proposals(boxes, sigmoid(slots[:, 4]))

    boxes = np.vstack([np.array([0, 0, 1, 1], np.float32), boxes[best]])
    down, across = sampling(boxes[:, 1::2], rows), sampling(boxes[:, ::2], columns)
    inside = (slots[best, 5:] @ keys.T).reshape(-1, rows, columns)
    outlines = np.ones((len(boxes), CELLS, CELLS), np.float32)
    outlines[1:] = sigmoid(down[1:] @ inside @ across[1:].swapaxes(1, 2) + weights("locator")["prior"])
    shares = (down.swapaxes(1, 2) @ outlines @ across).reshape(len(boxes), -1) + 1e-9
    pooled = shares / shares.sum(axis=1, keepdims=True) @ layers.reshape(rows * columns, -1)
    own = np.zeros((len(boxes), WIDTH + 1), np.float32)
    own[1:, :WIDTH], own[1:, WIDTH] = states[best // len(SIZES)], slots[best, 4]
    return Proposals(boxes, outlines, np.hstack([pooled, own, np.log(boxes[:, 2:] - boxes[:, :2])]))


@cache
def positions(rows: int, columns: int) -> Array:
    """(1, patches, 20): sines and cosines of each patch's centre."""
    phases = (_centres(rows, columns)[..., None] * WAVES).reshape(1, rows * columns, -1)
    return np.concatenate([np.sin(phases), np.cos(phases)], axis=2)


@cache
def anchors(rows: int, columns: int) -> tuple[Array, Array]:
    """Each slot's box before the locator moves it, (slots, 4), and the unit that it is moved in, (slots, 1)."""
    sizes = np.tile(np.array(SIZES, np.float32), rows * columns)[:, None]
    centres = _centres(rows, columns).repeat(len(SIZES), axis=0)
    return np.hstack([centres - sizes / 2, centres + sizes / 2]), sizes


def sampling(spans: Array, count: int) -> Array:
    """(spans, CELLS, count): linear interpolation, from `count` patches along an axis to the cells of each span."""
    places = (_cell_centres(spans) * count - 0.5).clip(0, count - 1)
    return np.asarray(np.maximum(1 - np.abs(places[..., None] - np.arange(count, dtype=np.float32)), 0))


def _cell_centres(spans: Array) -> Array:
    steps = (np.arange(CELLS, dtype=np.float32) + 0.5) / CELLS
    return np.asarray(spans[:, :1] + (spans[:, 1:] - spans[:, :1]) * steps)


def _centres(rows: int, columns: int) -> Array:
    return np.asarray(
        (np.indices((rows, columns))[::-1].reshape(2, -1).T + 0.5) / (columns, rows), np.float32
    )


def _prominence(boxes: Array) -> Array:
    return np.asarray(np.minimum(areas(boxes) / SMALL, 1) ** 0.5)


def _ranks(boxes: Array, objectness: Array, embeddings: Array) -> Array:
    """Soft non-maximum suppression, in which a rider doesn't suppress the horse.

    Places are few, so the nth thing of a kind has an nth of its rank: the one fork goes before the sixth orange.
    """
    rank, cosines = objectness * _prominence(boxes), embeddings @ embeddings.T
    repeats = overlap(boxes, boxes) * cosines * (rank > rank[:, None])
    rank = rank * (1 - REPEATED * repeats.max(axis=1, initial=0))
    ahead = ((cosines - ALIKE) / (1 - ALIKE)).clip(min=0) * (rank > rank[:, None])
    return np.asarray(rank / (1 + ahead.sum(axis=1)))


def _name(traits: Array, photo: Array) -> tuple[Array, Array]:
    """Each proposal's objectness and embedding."""
    held = weights("namer")
    hidden = traits @ held["traits.weight"].T + (held["photo.weight"] @ photo + held["traits.bias"])
    output = np.maximum(hidden, 0) @ held["out.weight"].T + held["out.bias"]
    skip = held["skip.weight"]
    return sigmoid(output[:, 0]), output[:, 1:] + traits[:, : skip.shape[1]] @ skip.T


def _colours(rgb: Array, boxes: Array, outlines: Array) -> tuple[Array, Array]:
    """The codes of each outline's main colour and mottle, from a pixel in each of its cells."""
    y, x = ((_cell_centres(boxes[:, axis::2]) * rgb.shape[1 - axis]).astype(int) for axis in (1, 0))
    pixels = rgb[y[:, :, None], x[:, None]].reshape(len(boxes), -1, 3)
    shares = outlines.reshape(len(boxes), 1, -1) * (1 + VIVID * np.ptp(pixels, axis=2)[:, None] ** 2)
    shares /= shares.sum(axis=2, keepdims=True)
    mean = shares @ pixels
    mottle = (shares @ ((pixels - mean) @ OPPONENT) ** 2).sum(axis=(1, 2))
    return np.round(255 * mean[:, 0]), np.round(1020 * mottle).clip(max=255)
