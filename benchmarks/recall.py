"""Shortlists against the exact ranking, recall@20, and the time of a query, on all the public photos."""

import statistics
import time

import numpy as np
from harness import collection, heading, machine, parser, row

from cbir.search.parsing import parse_query
from cbir.search.plan import Planner
from cbir.search.ranking import SHORTLIST, Ranker

QUERIES = 100


def queries(photos, everything):
    """Queries of each kind, made from photos at random."""
    random, kinds = (
        np.random.default_rng(0),
        {kind: [] for kind in ("example", "object", "sketch", "one box", "relations")},
    )
    for number in random.permutation(len(everything)):
        photo = everything[number].id
        traced = [one for one in photos.sketch_of(photo) if "label" in one][:4]
        if len(traced) < 2 or traced[0]["label"] == traced[1]["label"]:
            continue
        for one in traced:
            corners = (np.reshape(one["box"], (2, 2)) + random.normal(0, 0.06, (2, 2))).clip(0, 0.99)
            one["box"] = [*corners.min(axis=0), *corners.max(axis=0) + 0.01]
        upper, lower = sorted(traced[:2], key=lambda one: one["box"][1] + one["box"][3])
        kinds["example"].append({"photo": photo})
        kinds["object"].append({"photo": photo, "box": traced[-1]["box"]})
        kinds["sketch"].append({"sketch": traced})
        kinds["one box"].append({"sketch": traced[-1:]})
        kinds["relations"].append({"relations": f"{upper['label']} above {lower['label']}, no car"})
        if len(kinds["example"]) == QUERIES:
            break
    return kinds


def measured(photos, query, ids):
    """Recall, where a photo that ties with the exact twentieth counts; and milliseconds."""
    start = time.perf_counter()
    page = photos.page(**query)
    took = 1000 * (time.perf_counter() - start)
    with photos.database.transaction() as session:
        state, parsed = photos.states.get(session), parse_query(query)
        ranker = Ranker(
            session, state, parsed, Planner(session, state, parsed, page.as_of).plan(), page.as_of
        )
        exact = {scored.id: scored.score for scored in ranker.score(ids)}
    twentieth = sorted(exact.values())[-20]
    return np.mean([exact[hit.id] >= twentieth for hit in page.results]), took


if __name__ == "__main__":
    options = parser(__doc__).parse_args()
    with collection(
        options,
        "all",
        [
            "ingest",
            *options.data.rglob("images"),
            options.data / "open-photos",
            options.data / "camera",
            options.data / "formats",
        ],
    ) as photos:
        everything = photos.search(top=10_000)
        print(f"{machine()}; {len(everything):,} photos; a shortlist of {SHORTLIST}")
        heading("Query", "Recall@20", "Median ms, from Python")
        for kind, asked in queries(photos, everything).items():
            recalls, times = zip(
                *(measured(photos, query, [p.id for p in everything]) for query in asked), strict=True
            )
            row(kind, f"{np.mean(recalls):.3f}", round(statistics.median(times)))
