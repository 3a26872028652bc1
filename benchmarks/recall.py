"""Shortlists against the exact ranking: recall@20, where a photo that ties with the twentieth counts."""

import numpy as np
from harness import heading, parser, row
from queries import filtered, queries
from synthetic import large

from cbir.index.shortlist import passing
from cbir.search.filters import filter_values
from cbir.search.parsing import parse_query
from cbir.search.plan import Planner
from cbir.search.ranking import AT_ONCE, Ranker

TOP = 20


def recall(photos, body, widest):
    page = photos.page(**body, top=TOP)
    with photos.database.transaction(snapshot=True) as session:
        state, query = photos.states.get(session), parse_query(body)
        plan = Planner(session, state, photos.index, query, page.as_of).plan()
        ranker = Ranker(session, state, photos.index, query, plan, page.as_of)
        if widest:
            ids = sorted({*ranker.shortlist(widest)[0], *(hit.id for hit in page.results)})
        else:
            ids = sorted(passing(session, filter_values(query.filters, state.library)).tolist())
        exact = {
            scored.id: scored.score
            for start in range(0, len(ids), AT_ONCE)
            for scored in ranker.score(ids[start : start + AT_ONCE])
        }
    twentieth = sorted(exact.values())[-TOP]
    return np.mean([exact[hit.id] >= twentieth - 1e-6 for hit in page.results])


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("size", type=int)
    arguments.add_argument("--queries", type=int, default=12, help="of each kind")
    arguments.add_argument(
        "--widest", type=int, help="rank only a shortlist this long, where all would take hours"
    )
    arguments.add_argument(
        "--kinds", nargs="+", default=["example", "object", "sketch", "relations", "text", "new word"]
    )
    options = arguments.parse_args()
    with large(options, options.size) as photos:
        heading(f"Query, at {options.size:,} photos", "Recall@20", "With a filter")
        kinds = queries(photos, options.data)
        for kind in options.kinds:
            bodies = kinds[kind][-options.queries :]
            both = (
                [recall(photos, body, options.widest) for body in some] for some in (bodies, filtered(bodies))
            )
            row(kind, *(f"{np.mean(recalls):.3f}" for recalls in both))
