"""Search against brute force, on a few thousand synthetic photos."""

from typing import get_args

import numpy as np
import pytest
from conftest import opened
from hypothesis import given
from hypothesis import strategies as st
from pictures import HIGH, LOW, MATERIALS
from synthetic import ADD_SOURCE, BATCH, Originals, add_batch

from cbir.index.cache import Snapshot
from cbir.query.parsing import parse_query
from cbir.recognition.rules import Relation
from cbir.scoring import weights
from cbir.search import ranking
from cbir.search.plan import Planner
from cbir.search.terms import even_cost, score

IDS = np.arange(1, 15 + 24 * BATCH)

RELATIONS = [*get_args(Relation), "on", "behind", "touching"]
fractions = st.sampled_from([0, 1, 0.5]) | st.floats(0, 1)
spans = st.tuples(st.integers(0, 9), st.integers(1, 10)).map(lambda s: (s[0] / 10, min(sum(s), 10) / 10))
boxes = st.tuples(spans, spans).map(lambda s: [s[0][0], s[1][0], s[0][1], s[1][1]])
places = st.one_of(
    st.just({}),
    boxes.map(lambda box: {"box": box}),
    boxes.map(lambda box: {"outline": [box[:2], box[2:], [box[0], box[3]]]}),
)
kinds = st.fixed_dictionaries(
    {"label": st.sampled_from(MATERIALS)},
    optional={
        "colour": st.sampled_from(["green", "#8c5a46"]),
        "roughly": st.booleans(),
        "size": st.sampled_from(["small", "large"]),
        "count": st.integers(1, 2),
        "need": st.sampled_from(["optional", "forbidden"]),
    },
)
statements = st.builds("{} {} {}".format, *map(st.sampled_from, [MATERIALS, RELATIONS, MATERIALS]))
filters = st.fixed_dictionaries(
    {},
    optional={
        "taken": st.sampled_from(["2012", "2005..2015", "2010-06"]),
        "orientation": st.just("landscape"),
        "present": st.sampled_from(MATERIALS),
        "absent": st.just("gravel"),
    },
)
sketches = st.fixed_dictionaries(
    {
        "sketch": st.lists(st.builds(dict.__or__, kinds, places), min_size=1, max_size=4),
        "relations": st.lists(statements, max_size=2),
        "certainty": fractions,
        "exactness": fractions,
        "mirror": st.booleans(),
    }
)


@pytest.fixture(scope="module")
def large(new_database, filled_database, tmp_path_factory):
    with opened(new_database(filled_database), tmp_path_factory.mktemp("home")) as photos:
        originals = Originals(photos)
        with photos.database.transaction() as session:
            session.connection.execute(ADD_SOURCE)
            for ids in IDS[14:].reshape(-1, BATCH).tolist():
                add_batch(session, photos.state, originals, ids)
        yield photos


def brute_force(photos, query):
    """The index's estimate, the full cost and the score of every photo."""
    with photos.database.transaction() as session:
        index = Snapshot(photos.index, session, photos.state.recipe)
        terms = Planner(index, photos.state, parse_query(query)).terms()
        costs = ranking.costs(terms, IDS)
        return (
            ranking.estimates(terms)[IDS],
            costs,
            [score(cost, even_cost(terms)) for cost in costs.tolist()],
        )


@given(query=sketches)
def test_a_bound_never_exceeds_the_full_cost(large, query):
    bounds, costs, _ = brute_force(large, query)
    assert (bounds <= costs + 1e-5).all()


@given(query=sketches, filters=filters, top=st.sampled_from([5, 20, 90]))
def test_a_search_by_labels_equals_brute_force(large, query, filters, top):
    _, costs, scores = brute_force(large, query)
    passing = [photo.id for photo in large.search(filters=filters, top=10_000)]
    best = sorted(passing, key=lambda photo: (costs[photo - 1], photo))[:top]
    hits = large.search(**query, filters=filters, top=top)
    assert [hit.id for hit in hits] == best
    assert [hit.score for hit in hits] == pytest.approx([scores[photo - 1] for photo in best], abs=1e-6)


def test_bounds_spare_most_photos_from_being_scored(large, monkeypatch):
    scored, costs = [], ranking.costs
    monkeypatch.setattr(ranking, "costs", lambda terms, ids: scored.extend(ids) or costs(terms, ids))
    large.search(sketch=[{"label": "sky", "box": HIGH}, {"label": "grass", "box": LOW}])
    assert 20 <= len(scored) < len(IDS) / 10


ESTIMATED = [
    {"photo": 3},
    {"photo": 9, "box": [0.3, 0.55, 0.7, 0.95]},
    {"sketch": [{"colour": "#a0b4e0", "box": HIGH}, {"colour": "green", "box": LOW}]},
    {"photo": 9, "relations": "sky above gravel"},
]


@pytest.mark.parametrize("query", ESTIMATED)
def test_estimates_find_nearly_all_of_the_best(large, query):
    costs = brute_force(large, query)[1]
    assert sum(costs[hit.id - 1] <= np.sort(costs)[19] + 1e-5 for hit in large.search(**query)) >= 18


@pytest.mark.parametrize("query", ESTIMATED)
def test_a_score_is_the_same_on_any_page_and_pages_never_overlap(large, query, monkeypatch):
    monkeypatch.setattr(ranking, "OVERSAMPLING", 0)  # So that good photos turn up late.
    scores = brute_force(large, query)[2]
    hits = [hit for offset in range(0, 400, 50) for hit in large.search(**query, top=50, offset=offset)]
    assert len({hit.id for hit in hits}) == 400
    assert [hit.score for hit in hits] == pytest.approx([scores[hit.id - 1] for hit in hits], abs=1e-5)


def test_a_change_of_weight_leaves_no_index_stale(large, monkeypatch):
    query = {"sketch": [{"label": "brick", "box": [0.6, 0.2, 1, 0.8]}]}
    before = large.search(**query)
    for name in "BELIEF", "CUT", "LEFT_OUT":
        monkeypatch.setattr(weights, name, 0.1)
    after = large.search(**query)
    assert [hit.id for hit in after] == IDS[
        np.argsort(brute_force(large, query)[1], kind="stable")[:20]
    ].tolist()
    assert [hit.id for hit in after] != [hit.id for hit in before]
