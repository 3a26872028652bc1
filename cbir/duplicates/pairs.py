"""Pairs of photos with nearly the same global descriptor, without comparing all pairs.

Photos are sorted many times, each time by other bits of their binary codes. Near-duplicates share
most bits, so in some order they end up side by side. Only neighbours in an order are compared.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..analysis.descriptor import COLOUR, SIZE
from ..arrays import Array
from ..query.request import Balance
from ..scoring.examples import balanced
from ..storage.session import Session
from ..storage.vectors import load_binary_codes, load_vectors

NEAR = 0.93  # The similarity of two frames of a burst. Two views of one scene are mostly below 0.9.
LOOSEST = 0.8  # Of thresholds. Further apart, few pairs end up side by side.
BALANCE = Balance(layout=0.25)  # The same things in other places are another picture.
ORDERS, WINDOW = 48, 3
SLACK = 0.05  # The share of their bits in which a candidate pair may differ, beyond what their angle flips.
AT_ONCE = 4096


def alike_pairs(session: Session, threshold: float = NEAR) -> list[Array]:
    """(pairs, 2) of photo ids, for each connected set of photos whose similarity reaches the threshold."""
    ids, codes = _binary_codes(session)
    pairs = candidate_pairs(codes, threshold)
    # The pairs of one burst go together, so that its descriptors are read once and not for each pair.
    pairs = np.concatenate([pairs[:0], *_by_component(pairs, len(ids))])
    alike = np.zeros(len(pairs), bool)
    for start in range(0, len(pairs), AT_ONCE):
        batch = ids[pairs[start : start + AT_ONCE]]
        found = np.unique(batch)
        one, other = descriptors(session, found.tolist())[np.searchsorted(found, batch.T)]
        alike[start : start + AT_ONCE] = np.einsum("ij,ij->i", one, other) >= threshold
    return [ids[component] for component in _by_component(pairs[alike], len(ids))]


def descriptors(session: Session, ids: Sequence[int]) -> Array:
    """Global descriptors, scaled so that their inner products are similarities."""
    scaled: Array = load_vectors(session, "descriptor", ids) * balanced(BALANCE)
    return scaled


def candidate_pairs(codes: Array, threshold: float = NEAR) -> Array:
    """(pairs, 2) of rows whose packed bits mostly agree."""
    random, found = np.random.default_rng(0), [np.zeros(0, int)]
    words, most = codes.view(np.uint64), (np.arccos(threshold) / np.pi + SLACK) * 8 * codes.shape[1]
    for _ in range(ORDERS):
        chosen = np.ascontiguousarray(codes[:, random.choice(codes.shape[1], 8, replace=False)])
        order = np.argsort(chosen.view(">u8")[:, 0].astype(np.uint64))
        ordered = words[order]
        for gap in range(1, WINDOW + 1):
            close = np.bitwise_count(ordered[gap:] ^ ordered[:-gap]).sum(axis=1) <= most
            one, other = order[gap:][close], order[:-gap][close]
            found.append(np.minimum(one, other) * len(codes) + np.maximum(one, other))
        keys = np.sort(np.concatenate(found))
        found = [keys[np.diff(keys, prepend=-1) > 0]]
    return np.stack(np.divmod(found[0], max(len(codes), 1)), axis=1)


def _binary_codes(session: Session) -> tuple[Array, Array]:
    """All photos' ids in order, and the binary codes of their descriptors' content and colour, as packed bits."""
    firsts, centre = range(0, session.value("id_space") + 1, 4 * AT_ONCE), np.zeros(SIZE)
    read = [
        load_binary_codes(session, "descriptor", first, first + firsts.step - 1, centre) for first in firsts
    ]
    ids, codes = (
        np.concatenate([ids for ids, _ in read]),
        np.vstack([bits[:, : COLOUR.stop // 8] for _, bits in read]),
    )
    order = np.argsort(ids)
    return ids[order], codes[order]


def _by_component(pairs: Array, count: int) -> list[Array]:
    if not len(pairs):
        return []
    graph = sparse.coo_array((np.ones(len(pairs)), pairs.T), shape=(count, count))
    numbers = connected_components(graph, directed=False)[1][pairs[:, 0]]
    order = np.argsort(numbers, kind="stable")
    return np.split(pairs[order], np.flatnonzero(np.diff(numbers[order])) + 1)
