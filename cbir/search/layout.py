"""Which things are where, as a sparse vector whose inner product with a sketch's foretells the score.

Each pattern has a block of entries. The first few say how well the photo's best such object would do,
placed and unplaced, how much of the photo the pattern explains, what it would cost if forbidden, and
where its centre is. The rest stand for boxes on a grid: the photo marks its objects' boxes, and the
sketch marks every box near the drawn one. Colours have blocks too.
"""

import struct
from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np
from pgvector import SparseVector

from ..analysis.features import CENTRE, COLOUR
from ..arrays import Array
from ..recognition.library import MOST_IDS
from . import costs
from .colours import colour_distance, colour_odds
from .matching import TEMPERATURE, Sketch, weight_of
from .objects import Objects, Scene
from .wanted import POSSIBLE, Degrees, Wanted, label_degrees, possible_and_certain, sure_degrees

STEPS = 10
SPANS = np.array([(start, end) for start in range(STEPS) for end in range(start + 1, STEPS + 1)]) / STEPS
BOXES = np.array([(x0, y0, x1, y1) for (x0, x1), (y0, y1) in product(SPANS, SPANS)])
PLACED, UNPLACED, SALIENCE, BARRED, CENTRE_X, CENTRE_Y, FIRST_BOX = range(7)
BLOCK = FIRST_BOX + len(BOXES)
SHADES = np.array([0.12, 0.37, 0.62, 0.87], np.float32)
PALETTE = np.array(list(product(SHADES, repeat=3)))
FIRST_COLOUR = MOST_IDS + 1
DIMENSIONS = (FIRST_COLOUR + len(PALETTE)) * BLOCK
MOST_ENTRIES = 16_000  # pgvector's limit.

# A sum of exp(−cost / SOFTNESS) over a photo's objects stands in for the best of them. These gave the
# best recall against the exact ranking.
SOFTNESS = 1.2
FAINTEST_OBJECT, FAINTEST_BOX = (
    0.01,
    0.02,
)  # Smaller entries are left out of a photo's vector, and of a sketch's.
BOX_WEIGHT, SALIENCE_WEIGHT, LEAD_WEIGHT = 8.5, 0.55, 1.0
PLACED_WEIGHT, PLACED_ALONE_WEIGHT = (
    0.5,
    0.1,
)  # Holding a thing at all matters more, the more things are asked for.
LEADS = {
    "above": (CENTRE_Y, -1),
    "below": (CENTRE_Y, 1),
    "left of": (CENTRE_X, -1),
    "right of": (CENTRE_X, 1),
}
SMALLEST_COLOUR = 0.02  # Of the photo.


def photo_layouts(scene: Scene) -> Iterator[bytes]:
    """Each photo's vector, in the wire format of `sparsevec`."""
    parts = [*_pattern_entries(scene), *_colour_entries(scene)]
    keys, values = (np.concatenate(column) for column in zip(*parts, strict=True))
    order = np.lexsort((-values, keys))
    order = order[(np.diff(keys[order], prepend=-1) > 0) & (values[order] > 0.01)]  # The best for each key.
    photo, index = np.divmod(keys[order], DIMENSIONS)
    indices, numbers = index.astype(">i4"), values[order].astype(">f4")
    for start, stop in pairwise(np.searchsorted(photo, np.arange(len(scene) + 1)).tolist()):
        yield (
            struct.pack(">iii", DIMENSIONS, stop - start, 0)
            + indices[start:stop].tobytes()
            + numbers[start:stop].tobytes()
        )


def _pattern_entries(scene: Scene) -> Iterator[tuple[Array, Array]]:
    is_possible = scene.possibility >= POSSIBLE
    photo, pattern = np.divmod(
        np.unique(np.nonzero(is_possible)[0] * FIRST_COLOUR + scene.labels["pattern"][is_possible]),
        FIRST_COLOUR,
    )
    labels, blocks = (
        scene.labels[photo],
        photo * DIMENSIONS + pattern * BLOCK,
    )  # A row for each photo and pattern.
    member, likely = labels["pattern"] == pattern[:, None, None], labels["label"] == pattern[:, None]
    degrees = label_degrees(labels, scene.possibility[photo], member, member)
    yield from _object_entries(
        blocks, scene.objects(likely, *possible_and_certain(degrees, likely), photo), degrees
    )
    yield blocks + SALIENCE, (costs.salience(scene)[photo] * likely).sum(axis=1)
    yield blocks + BARRED, -np.log(1.01 - costs.presence(degrees, likely, scene.area[photo], 0.5).max(axis=1))
    weights = scene.area[photo] * degrees.possibility
    centres = np.einsum("pr,prc->cp", weights, scene.regions.features[photo, :, CENTRE]) / weights.sum(axis=1)
    yield from ((blocks + CENTRE_X, centres[0]), (blocks + CENTRE_Y, centres[1]))


def _colour_entries(scene: Scene) -> Iterator[tuple[Array, Array]]:
    levels = (scene.regions.features[..., COLOUR] * len(SHADES)).astype(int).clip(0, len(SHADES) - 1)
    shades = levels @ len(SHADES) ** np.arange(2, -1, -1)
    areas = np.bincount((np.arange(len(scene))[:, None] * len(PALETTE) + shades).ravel(), scene.area.ravel())
    photo, shade = np.divmod(np.flatnonzero(areas >= SMALLEST_COLOUR), len(PALETTE))
    likely = (shades[photo] == shade[:, None]) & (scene.area[photo] > 0)
    objects = scene.objects(likely, likely & False, likely & False, photo)
    yield from _object_entries(
        photo * DIMENSIONS + (FIRST_COLOUR + shade) * BLOCK, objects, sure_degrees(likely)
    )


def _object_entries(blocks: Array, objects: Objects, degrees: Degrees) -> Iterator[tuple[Array, Array]]:
    block, cost = blocks[objects.photo], costs.identity_cost(objects, degrees.of(objects), 0.5)
    yield block + PLACED, costs.MISSING - costs.capped(cost)
    yield block + UNPLACED, costs.MISSING - costs.capped(cost + costs.faintness_cost(objects.area))
    start = (objects.box[:, :2] * STEPS).round().astype(int).clip(0, STEPS - 1)
    end = np.maximum((objects.box[:, 2:] * STEPS).round().astype(int), start + 1)
    across, down = (start * STEPS - start * (start - 1) // 2 + end - start - 1).T
    # Readings that share regions would count those again and again, so all but the best are discounted.
    weight, (owner, region) = np.exp(-cost / SOFTNESS), np.nonzero(objects.shares)
    best = np.zeros((len(blocks), objects.shares.shape[1]))
    np.maximum.at(best, (objects.photo[owner], region), weight[owner])
    weight *= weight / objects.mean(best)
    kept = weight >= FAINTEST_OBJECT
    yield (block + FIRST_BOX + across * len(SPANS) + down)[kept], weight[kept]


def sketch_layout(sketch: Sketch) -> SparseVector:
    blocks: dict[int, Array] = {}
    own = [_block(wanted, sketch) for wanted in sketch.objects]
    for link in sketch.links:
        if link.relation in LEADS and (link.drawn is None or sketch.exactness < 0.25):
            entry, sign = LEADS[link.relation]
            own[link.subject][entry] += sign * LEAD_WEIGHT
            own[link.object][entry] -= sign * LEAD_WEIGHT
    for wanted, block in zip(sketch.objects, own, strict=True):
        for kind, weight in _kinds(wanted).items():
            blocks[kind] = blocks.get(kind, 0) + weight * block
    values = np.concatenate([np.zeros(0), *blocks.values()])
    kept = np.argsort(-np.abs(values))[: min(np.count_nonzero(values), MOST_ENTRIES)]
    indices = np.array(list(blocks), int)[kept // BLOCK] * BLOCK + kept % BLOCK
    return SparseVector(dict(zip(indices.tolist(), values[kept].tolist(), strict=True)), DIMENSIONS)


def _kinds(wanted: Wanted) -> dict[int, float]:
    """The blocks that bear on an object, and how much."""
    kinds = dict.fromkeys(wanted.family, 1.0)
    if wanted.colour is not None:
        near = 1 / (1 + np.exp(-colour_odds(PALETTE, wanted.colour)))
        near[colour_distance(PALETTE, wanted.colour).argmin()] = 1
        shades = np.flatnonzero(near > 0.3)
        kinds |= dict(
            zip(
                (FIRST_COLOUR + shades).tolist(),
                (near[shades] / near[shades].sum() ** 0.5).tolist(),
                strict=True,
            )
        )
    return kinds


def _block(wanted: Wanted, sketch: Sketch) -> Array:
    block = np.zeros(BLOCK)
    if wanted.need == "forbidden":
        block[BARRED] = -TEMPERATURE * max(1, len(sketch.objects) - 1) * float(wanted.field.mean())
        return block
    exact = 0 if wanted.box is None else min(1, 2 * sketch.exactness)
    block[PLACED], block[UNPLACED] = (
        exact * (PLACED_WEIGHT if len(sketch.objects) > 1 else PLACED_ALONE_WEIGHT),
        1 - exact,
    )
    if wanted.box is not None and exact:
        near = np.exp(-2 * sketch.exactness * costs.place_cost(BOXES, wanted.box) / SOFTNESS)
        block[FIRST_BOX:] = exact * BOX_WEIGHT * np.maximum(near - FAINTEST_BOX, 0)
    block *= weight_of(wanted)
    block[SALIENCE] = sketch.left_out * SALIENCE_WEIGHT
    return block
