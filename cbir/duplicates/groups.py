"""Groups of near-duplicates, without comparing all pairs.

Photos are sorted many times, each time by other bits of their signatures' signs. Near-duplicates share
most bits, so in some order they end up side by side. Only neighbours in an order are compared.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..analysis.signature import COLOUR
from ..arrays import Array
from ..index.mirror import Index
from ..photo import Photo
from ..search.query import Balance
from ..search.similarity import Likeness
from ..storage.photos import load_photos
from ..storage.session import Session
from ..storage.vectors import load_signatures

NEAR = 0.93  # The likeness of two frames of a burst. Two views of one scene are mostly below 0.9.
BURST_SECONDS, IN_BURST = 3, 0.8  # Photos taken this close together need be only this alike.
BALANCE = Balance(layout=0.25)  # The same things in other places are another picture.
ORDERS, WINDOW = 48, 3
MOST_DIFFERENT = (
    0.17  # Of the bits, for a pair to be worth an exact look. A likeness of NEAR flips about 0.12.
)
AT_ONCE = 4096


def duplicate_groups(session: Session, index: Index) -> list[list[Photo]]:
    groups = _grouped_ids(session, index)
    found = {photo.id: photo for photo in load_photos(session, [i for group in groups for i in group])}
    held = ([found[photo] for photo in group if photo in found] for group in groups)
    return [group for group in held if sum(len(photo.paths) for photo in group) > 1]


def _grouped_ids(session: Session, index: Index) -> list[list[int]]:
    """Photo ids, the largest group first."""
    blocks, words = index.signatures.get(session), COLOUR.stop // 64
    ids = np.concatenate(
        [np.zeros(0, int), *(first + block["photo"].astype(int) for first, block in blocks.items())]
    )
    signs = np.vstack(
        [np.zeros((0, words), np.uint64), *(block["signs"][:words].T for block in blocks.values())]
    )
    order = np.argsort(ids)
    ids, pairs = ids[order], suspects(np.ascontiguousarray(signs[order]).view(np.uint8))
    # The pairs of one burst go together, so that its signatures are read once and not for each pair.
    pairs = pairs[np.argsort(_components(pairs, len(ids))[pairs[:, 0]], kind="stable")]
    alike = np.zeros(len(pairs), bool)
    for start in range(0, len(pairs), AT_ONCE):
        batch = ids[pairs[start : start + AT_ONCE]]
        found = np.unique(batch)
        one, other = _scaled(load_signatures(session, found.tolist()))[np.searchsorted(found, batch.T)]
        alike[start : start + AT_ONCE] = np.einsum("ij,ij->i", one, other) >= NEAR
    groups = [ids[group].tolist() for group in _groups(pairs[alike], len(ids))]
    grouped = {photo for group in groups for photo in group}
    return groups + [[photo] for photo in session.column("photos_with_copies") if photo not in grouped]


def stacks(session: Session, photos: Sequence[Photo]) -> list[list[int]]:
    """Among a page of photos, the ids of each burst or set of copies, in the page's order."""
    scaled = _scaled(load_signatures(session, [photo.id for photo in photos]))
    taken, likeness = np.array([photo.taken for photo in photos], "datetime64[s]"), scaled @ scaled.T
    in_burst = (np.abs(taken[:, None] - taken) <= np.timedelta64(BURST_SECONDS, "s")) & (likeness >= IN_BURST)
    pairs = np.argwhere(np.triu(in_burst | (likeness >= NEAR), 1))
    return [[photos[row].id for row in group] for group in _groups(pairs, len(photos))]


def suspects(signs: Array) -> Array:
    """(pairs, 2) of rows whose packed bits mostly agree."""
    random, found = np.random.default_rng(0), [np.zeros(0, int)]
    words = signs.view(np.uint64)
    for _ in range(ORDERS):
        keys = np.ascontiguousarray(signs[:, random.choice(signs.shape[1], 8, replace=False)]).view(">u8")[
            :, 0
        ]
        order = np.argsort(keys.astype(np.uint64))
        ordered = words[order]
        for gap in range(1, WINDOW + 1):
            close = (
                np.bitwise_count(ordered[gap:] ^ ordered[:-gap]).sum(axis=1)
                <= MOST_DIFFERENT * 8 * signs.shape[1]
            )
            one, other = order[gap:][close], order[:-gap][close]
            found.append(np.minimum(one, other) * len(signs) + np.maximum(one, other))
        keys = np.sort(np.concatenate(found))
        found = [keys[np.diff(keys, prepend=-1) > 0]]
    return np.stack(np.divmod(found[0], max(len(signs), 1)), axis=1)


def _scaled(signatures: Array) -> Array:
    scaled: Array = signatures * Likeness.of([], [], BALANCE).scale
    return scaled


def _components(pairs: Array, count: int) -> Array:
    graph = sparse.coo_array((np.ones(len(pairs)), pairs.T), shape=(count, count))
    numbers: Array = connected_components(graph, directed=False)[1]
    return numbers


def _groups(pairs: Array, count: int) -> list[Array]:
    numbers, paired = _components(pairs, count), np.unique(pairs)
    paired = paired[np.argsort(numbers[paired], kind="stable")]
    groups = np.split(paired, np.flatnonzero(np.diff(numbers[paired])) + 1) if len(paired) else []
    return sorted(groups, key=len, reverse=True)
