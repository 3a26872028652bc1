"""Shortlists against the exact ranking: recall@20, where a photo that ties with the twentieth counts."""

from unittest.mock import patch

import numpy as np
from harness import heading, parser, row
from queries import KINDS, filtered, queries
from synthetic import large

from cbir.index import likely
from cbir.index.shortlist import passing
from cbir.search.filters import filter_values
from cbir.search.parsing import parse_query
from cbir.search.plan import Planner
from cbir.search.ranking import AT_ONCE, Ranker

TOP = 20


def exact_scores(photos, body, as_of, widest):
    """Of every photo, or of a shortlist that is `widest` long and reads more tints. Filters don't change a score."""
    with photos.database.transaction(snapshot=True) as session:
        state, query = photos.states.get(session), parse_query(body)
        plan = Planner(session, state, photos.index, query, as_of).plan()
        ranker = Ranker(session, state, photos.index, query, plan, as_of)
        with patch.object(likely, "TINTS_READ", 3 * likely.TINTS_READ):
            ids = sorted(ranker.shortlist(widest)[0]) if widest else list(range(1, as_of + 1))
        batches = (ranker.score(ids[start : start + AT_ONCE]) for start in range(0, len(ids), AT_ONCE))
        return {scored.id: scored.score for batch in batches for scored in batch}


def recalls(photos, plain, narrowed, widest):
    """Without the filter, and with it."""
    found, exact = [], {}
    for body in plain, narrowed:
        page = photos.page(**body, top=TOP)
        if widest or not exact:
            exact |= {hit.id: hit.score for hit in page.results} | exact_scores(
                photos, body, page.as_of, widest
            )
        with photos.database.transaction() as session:
            filters = filter_values(parse_query(body).filters, photos.state.library)
            allowed = passing(session, filters, np.array(list(exact))).tolist()
        twentieth = sorted(exact[photo] for photo in allowed)[-TOP]
        found.append(np.mean([exact[hit.id] >= twentieth - 1e-6 for hit in page.results]))
    return found


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("size", type=int)
    arguments.add_argument("--queries", type=int, default=12, help="of each kind")
    arguments.add_argument(
        "--widest", type=int, help="rank only a shortlist this long, where all would take hours"
    )
    arguments.add_argument("--kinds", nargs="+", default=[kind for kind in KINDS if kind != "upload"])
    arguments.add_argument(
        "--encoder", choices=["dinov2", "none"], default="dinov2", help="none has no words"
    )
    options = arguments.parse_args()
    with large(options, options.size, options.encoder) as photos:
        heading(f"Query, at {options.size:,} photos", "Recall@20", "With a filter")
        kinds = queries(photos, options.data)
        for kind in options.kinds:
            bodies = kinds[kind][-options.queries :]
            both = [
                recalls(photos, *pair, options.widest) for pair in zip(bodies, filtered(bodies), strict=True)
            ]
            row(kind, *(f"{mean:.3f}" for mean in np.mean(both, axis=0)))
