"""Re-rank candidates by their full costs, until the best are known.

Where every term's estimate is a lower bound, that is when no bound can beat them, and the result is exact.
Otherwise one rule decides: re-rank OVERSAMPLING times as far down the candidates as the best were found.
"""

from collections.abc import Iterator

import numpy as np

from ..arrays import Array
from .candidates import Candidates
from .terms import Terms

OVERSAMPLING = 2.0  # It gives the kinds of query in benchmarks/recall.py a recall of 0.95 or more.
DEPTH_QUANTILE = 0.9  # Of the best photos' places among the candidates, so that one stray doesn't count.
FIRST_TIER, GROWTH = 20, 4  # Photos are settled in tiers: a default page, then four times as many each time.
FIRST_BATCH = 64  # Candidates that are re-ranked before the rule is first tried.
AT_ONCE = 512  # Photos whose rows are read together, which bounds memory.
DEEPEST = 1000  # The most that are re-ranked for each photo settled. It bounds the time of a hopeless query.


def estimates(terms: Terms) -> Array:
    each = [
        term.estimates() if weight == 1 else np.float32(weight) * term.estimates() for weight, term in terms
    ]
    return np.asarray(sum(each[1:], each[0]))


def costs(terms: Terms, ids: Array) -> Array:
    order, total = np.argsort(ids), np.zeros(len(ids), np.float32)
    for start in range(0, len(ids), AT_ONCE):
        batch = order[start : start + AT_ONCE]
        for weight, term in terms:
            total[batch] += np.float32(weight) * term.costs(ids[batch]).astype(np.float32)
    return total


def ranked(terms: Terms, candidates: Candidates) -> Iterator[list[tuple[float, int]]]:
    """The cost and id of every candidate, a tier at a time. Tiers don't depend on the page, so pages never overlap."""
    is_exact, settled, tier = all(term.is_bound for _, term in terms), 0, FIRST_TIER
    ids, found, is_open = np.zeros(0, np.intp), np.zeros(0, np.float32), np.zeros(0, bool)
    while True:
        order = np.lexsort((ids, found))
        best, following = order[is_open[order]][: tier - settled], candidates.next
        wanted, most = max(len(ids), FIRST_BATCH, tier), np.inf
        if following is None or len(ids) >= DEEPEST * tier:
            wanted = 0
        elif len(best) == tier - settled and is_exact:
            most = found[best[-1]]
            wanted *= following < (most, ids[best[-1]])
        elif len(best) == tier - settled:
            lacking = round(OVERSAMPLING * np.quantile(best, DEPTH_QUANTILE)) - len(ids)
            wanted = max(lacking, FIRST_BATCH) * (lacking > 0)
        if wanted:
            new = candidates.take(wanted, most)
            ids, found = np.append(ids, new), np.append(found, costs(terms, new))
            is_open = np.append(is_open, np.isfinite(found[len(is_open) :]))
        elif len(best):
            yield list(zip(found[best].tolist(), ids[best].tolist(), strict=True))
            is_open[best], settled, tier = False, settled + len(best), tier * GROWTH
        else:
            return
