"""With words on, OWL-ViT looks at a photo too. It sees smaller and rarer things than the detector that it taught.

An adapter turns what it sees into detections like the detector's own, and the two opinions are fused.
"""

import numpy as np
from PIL import Image

from ..arrays import Array, log_odds, sigmoid, unit
from ..models.detector import weights
from ..models.owl import GRID, PATCH, TRAINED_GRID, graph_file
from ..models.runtime import run
from .boxes import areas, overlap
from .detections import CELLS, MOST, RECORD, Detections
from .detector import best_detections, distinct_proposals, recorded, set_opinion, valid_boxes

MEAN, DEVIATION = np.array([[0.481, 0.458, 0.408], [0.269, 0.261, 0.276]], np.float32) * 255  # CLIP's.
TRUST = 0.7  # OWL-ViT's share of the fused opinion.
MATCHING = 0.5  # The overlap from which the two models see one thing.


def owl_tokens(picture: Image.Image) -> tuple[Array, Array]:
    """Each patch's box; and (patches, 513), the bias and the direction that give a text embedding its logit there."""
    pixels = np.asarray(picture.resize((GRID * PATCH,) * 2, Image.Resampling.BICUBIC), np.float32)
    tiles = (
        ((pixels - MEAN) / DEVIATION).reshape(GRID, PATCH, GRID, -1).swapaxes(1, 2).reshape(1, GRID**2, -1)
    )
    output = run(graph_file, {"tiles": np.pad(tiles, ((0, 0), (1, 0), (0, 0)))})[0, 1:]
    corners = (np.indices((GRID, GRID), np.float32)[::-1].reshape(2, -1).T + 1) / GRID
    centre = sigmoid(output[:, :2] + log_odds(corners))
    size = sigmoid(output[:, 2:4] + float(log_odds(1 / TRAINED_GRID)))
    scale = np.exp(output[:, 5:6].clip(max=0)) + output[:, 5:6].clip(min=0)
    boxes = np.hstack([centre - size / 2, centre + size / 2])
    return boxes, scale * np.hstack([output[:, 4:5], unit(output[:, 6:])])


def adapter_inputs(boxes: Array, logits: Array) -> Array:
    return np.column_stack([logits, np.log(areas(boxes) + 1e-3)])


def second_look(picture: Image.Image) -> Detections:
    """A batch of one. OWL-ViT gives no outlines, so each is that of a usual thing."""
    (boxes, logits), held = owl_tokens(picture), weights("adapter")
    boxes = valid_boxes(boxes @ held["box.weight"].T + held["box.bias"])
    inputs = adapter_inputs(boxes, logits) - held["mean"]
    hidden = np.maximum(inputs @ held["hidden.weight"].T + held["hidden.bias"], 0)
    output = np.hstack([hidden, inputs]) @ held["out.weight"].T + held["out.bias"]
    best = np.append(
        0, distinct_proposals(boxes, sigmoid(output[:, 0]))
    )  # The first stands in for the whole photo.
    boxes, objectness, embeddings = boxes[best], sigmoid(output[best, 0]), output[best, 1:]
    kept, usual = (
        best_detections(boxes, objectness, embeddings),
        np.hypot(*np.indices((CELLS, CELLS)) - 7.5) < 9,
    )
    outlines, rgb = np.tile(usual, (len(kept), 1, 1)), np.asarray(picture) / np.float32(255)
    return recorded(boxes[kept], objectness[kept], embeddings[kept], outlines, rgb)


def fused(own: Detections, second: Detections) -> Detections:
    """For batches of one. A thing that both models see is averaged, and keeps its outline and its colour."""
    mine, theirs = own.used[0].sum(), second.used[0].sum()
    records = np.append(own.records[0, :mine], second.records[0, 1:theirs])
    boxes, embeddings = records["box"] / np.float32(255), unit(records["code"])
    belief = (
        records["objectness"] / np.float32(255) * np.where(np.arange(len(records)) < mine, 1 - TRUST, TRUST)
    )
    belief[0] = own.objectness[0, 0]
    fit = overlap(boxes[1:mine], boxes[mine:])
    fit *= (fit > MATCHING) * (embeddings[1:mine] @ embeddings[mine:].T)
    while fit.max(initial=0) > 0:
        row, column = np.unravel_index(fit.argmax(), fit.shape)
        fit[row], fit[:, column], pair = 0, 0, [1 + row, mine + column]
        shares = belief[pair] / belief[pair].sum()
        boxes[1 + row], embeddings[1 + row] = shares @ boxes[pair], shares @ embeddings[pair]
        belief[pair] = belief[pair].sum(), 0
    kept = best_detections(boxes, belief, embeddings)
    found = np.zeros((1, MOST), RECORD)
    found[0, : len(kept)] = records[kept]
    set_opinion(found[0, : len(kept)], boxes[kept], belief[kept], embeddings[kept])
    return Detections(found)
