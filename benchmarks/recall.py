"""Search against brute force over every photo: recall@20, where a photo that ties with the twentieth counts."""

from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
from harness import heading, parser, row
from queries import KINDS, filtered, queries
from synthetic import large

from cbir.index.cache import Snapshot
from cbir.query.filters import filter_values
from cbir.query.parsing import parse_query
from cbir.search import example_term, ranking, sketch_term, text_term
from cbir.search.plan import Planner
from cbir.storage.objects import load_objects
from cbir.storage.photos import load_detections
from cbir.storage.vectors import load_region_embeddings, load_vectors

TOP, BATCH = 20, ranking.AT_ONCE


def exact_costs(photos, bodies, size):
    """(queries, ids). Each batch of photos is read once for all queries."""
    read = {}

    def once(key, load, *arguments):
        if key not in read:
            read[key] = load(*arguments)
        return read[key]

    def vectors(session, kind, ids):
        return once((kind, np.asarray(ids).tobytes()), load_vectors, session, kind, ids)

    def batch_vectors(term, ids, loaded=example_term.ExampleTerm._loaded):
        return once(("joined", len(term._scale)), loaded, term, ids)

    def atoms(*arguments, make=sketch_term.Atoms):
        return once("atoms", make, *arguments)

    with photos.database.transaction(snapshot=True) as session, ExitStack() as patches:
        state = photos.states.get(session)
        index = Snapshot(photos.index, session, state.recipe)
        plans = [Planner(index, state, parse_query(body)).terms() for body in bodies]
        for terms in plans:
            ranking.costs(terms, np.array([1]))  # Each finds its neighbours.
        for target, name, stand_in in [
            (
                sketch_term,
                "load_objects",
                lambda s, r, ids, *_: once("objects", load_objects, s, r, ids, True, True),
            ),
            (
                sketch_term,
                "load_region_embeddings",
                lambda *given: once("regions", load_region_embeddings, *given),
            ),
            (sketch_term, "load_detections", lambda *given: once("detections", load_detections, *given)),
            (sketch_term, "Atoms", atoms),
            (example_term.ExampleTerm, "_vectors", batch_vectors),
            (text_term, "load_products", lambda s, kind, ids, vector: vectors(s, kind, ids) @ vector),
        ]:
            patches.enter_context(patch.object(target, name, stand_in))
        costs = np.full((len(bodies), size + 1), np.inf, np.float32)
        for start in range(1, size + 1, BATCH):
            read.clear()
            ids = np.arange(start, min(start + BATCH, size + 1))
            costs[:, ids] = [ranking.costs(terms, ids) for terms in plans]
    return costs


def recall(photos, body, costs):
    """Filters don't change a cost, so one row of them serves with and without."""
    with photos.database.transaction() as session:
        filters = filter_values(parse_query(body).filters, photos.state.library)
        passing = np.frombuffer(session.value("passing", ids=None, **filters), ">i8")
    twentieth = np.partition(costs[passing], TOP - 1)[TOP - 1]
    return sum(costs[hit.id] <= twentieth + 1e-4 for hit in photos.search(**body, top=TOP)) / TOP


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("size", type=int)
    arguments.add_argument("--queries", type=int, default=50, help="of each kind, at most")
    arguments.add_argument("--kinds", nargs="+", default=[kind for kind in KINDS if kind != "upload"])
    arguments.add_argument(
        "--encoder", choices=["dinov2", "none"], default="dinov2", help="none has no words"
    )
    options = arguments.parse_args()
    with large(options, options.size, options.encoder) as photos:
        kinds = queries(photos, options.data)
        asked = {kind: kinds[kind][-options.queries :] for kind in options.kinds}
        costs = iter(
            exact_costs(photos, [body for bodies in asked.values() for body in bodies], options.size)
        )
        heading(f"Query, at {options.size:,} photos", "Queries", "Recall@20", "With a filter")
        for kind, bodies in asked.items():
            pairs = zip(bodies, filtered(bodies), costs, strict=False)
            both = [
                [recall(photos, body, exact) for body in (plain, narrowed)]
                for plain, narrowed, exact in pairs
            ]
            row(kind, len(bodies), *(f"{mean:.3f}" for mean in np.mean(both, axis=0)))
