"""Relations between objects, and the assignment."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cbir.recognition.facts import BOX, FRACTIONS, facts_type, quantise
from cbir.scoring.assignment import (
    CONVERSE,
    DIRECTIONS,
    PAIR,
    RELATIONS,
    _pair_cost,
    assign,
    directions,
    stated_degree,
)


def thing(box, atoms=0, neighbours=0):
    row = np.zeros(1, facts_type(20))
    values = quantise(np.append(box, np.reshape(box, (2, 2)).mean(axis=0)), FRACTIONS)
    for name, value in zip(
        [*BOX, "centre_x", "centre_y", "atoms", "neighbours"], [*values, atoms, neighbours], strict=True
    ):
        row[name] = value
    return row


def some_things(random, count):
    corners = np.sort(random.random((count, 2, 2)), axis=1).reshape(count, 4)
    return np.concatenate([thing(box, *random.integers(1, 32, 2)) for box in corners])


@given(st.integers(0, 2**32))
def test_directions_add_up_to_one_and_turn_round(seed):
    one, other = some_things(np.random.default_rng(seed), 2)
    above, below, right, left = directions(one, other)
    assert min(above, below, right, left) >= 0 and above + below + right + left == pytest.approx(1)
    assert directions(other, one) == pytest.approx((below, above, left, right))


@pytest.mark.parametrize(
    ("box", "neighbours", "holds"),
    [
        ([0, 0, 1, 0.5], 0b10, {"above"}),
        ([0.4, 0.7, 0.6, 0.8], 0b10, {"inside"}),
        ([0.4, 0.7, 0.6, 0.8], 0b100, set()),  # It lies within the box, on something else.
        ([0, 0.6, 0.1, 0.9], 0b1110, {"left of", "beside"}),
    ],
)
def test_plain_relations_to_a_lake(box, neighbours, holds):
    one, lake = thing(box, 0b1, neighbours)[0], thing([0, 0.5, 1, 1], 0b10)[0]
    assert {name for n, name in enumerate(DIRECTIONS) if stated_degree(one, lake, n, 0.5) > 0.9} == holds


@pytest.mark.parametrize(
    ("box", "holds"),
    [
        ([0.4, 0.3, 0.6, 0.52], {"on", "touching", "behind"}),
        ([0.4, 0.6, 0.6, 0.7], {"on", "touching", "in front of", "behind"}),  # Its box doesn't tell.
        ([0.0, 0.6, 0.22, 1.0], {"touching", "in front of"}),
        ([0.4, 0.0, 0.6, 0.2], {"behind"}),
    ],
)
def test_contacts_with_a_table(box, holds):
    one, table = thing(box)[0], thing([0.2, 0.5, 0.8, 0.9])[0]
    found = {name for n, name in enumerate(RELATIONS) if stated_degree(one, table, n, 0.5) > 0.8}
    assert found - set(DIRECTIONS) == holds


@given(st.integers(0, 2**32), st.integers(0, len(RELATIONS) - 1))
def test_a_relation_holds_as_far_as_its_converse_does(seed, relation):
    one, other = some_things(np.random.default_rng(seed), 2)
    forth, back = stated_degree(one, other, relation, 0.5), stated_degree(other, one, CONVERSE[relation], 0.5)
    assert 0 <= forth <= 1 and forth == pytest.approx(back)


@given(st.integers(0, 2**32), st.integers(1, 4))
def test_the_assignment_is_the_cheapest_of_all(seed, count):
    random, photos = np.random.default_rng(seed), 3
    sizes = random.integers(0, 4, (count, photos))
    ends = sizes.cumsum().reshape(count, photos)
    starts, facts = np.column_stack([ends[:, 0] - sizes[:, 0], ends]), some_things(random, sizes.sum() + 1)
    costs, missing = random.uniform(-1, 5, len(facts)).astype(np.float32), np.full(count, 5, np.float32)
    pairs = np.zeros((count, count), PAIR)
    pairs["exclusive"], pairs["firmly"], pairs["plainly"] = random.random(pairs.shape) < 0.7, 0.3, 0.5
    pairs["halved"], pairs["stated"] = (
        random.random(pairs.shape),
        3 * (random.random((count, count, len(RELATIONS))) < 0.15),
    )

    def cost(rows):
        unary = sum(costs[row] if row >= 0 else 5 for row in rows)
        return unary + sum(
            _pair_cost(facts, rows[i], rows[j], pairs[i, j]) for i, j in combinations(range(count), 2)
        )

    chosen = assign(facts, costs, starts, missing, pairs, totals := np.zeros(photos, np.float32))
    for photo in range(photos):
        every = product(*([*range(*starts[q, photo : photo + 2]), -1] for q in range(count)))
        assert totals[photo] == pytest.approx(min(map(cost, every)), abs=1e-4)
        assert totals[photo] == pytest.approx(cost(chosen[photo]), abs=1e-4)
