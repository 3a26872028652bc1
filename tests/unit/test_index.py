import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cbir.arrays import cheapest, unit
from cbir.index.products import Doubt, widest
from cbir.index.signs import Probe
from cbir.recognition.library import starter_library
from cbir.search.pairing import OPTIONS, best_pairing, cheapest_options, of_options


@given(st.integers(0, 2**32), st.integers(0, 5000), st.integers(1, 600), st.sampled_from([3, 1000]))
def test_the_cheapest_are_those_of_a_full_sort(seed, size, count, levels):
    random = np.random.default_rng(seed)
    costs = np.where(random.random(size) < 0.3, np.inf, random.integers(levels, size=size)).astype(np.float32)
    order = np.argsort(costs, kind="stable")
    assert cheapest(costs, count).tolist() == order[np.isfinite(costs[order])][:count].tolist()


@pytest.mark.parametrize("digits", [1, 2])
@given(seed=st.integers(0, 2**32), cosine=st.floats(-0.9, 0.9))
def test_signs_estimate_an_inner_product_without_bias(digits, seed, cosine):
    random = np.random.default_rng(seed)
    query = unit(random.normal(size=768))
    vectors = unit(cosine * query + (1 - cosine**2) ** 0.5 * unit(random.normal(size=(200, 768))))
    probe = Probe(query / 768**0.5, digits)
    errors = probe.products[probe.misses(np.packbits(vectors > 0, axis=1).view("<u8").T)] - vectors @ query
    assert abs(errors.mean()) < 0.12 * abs(cosine) + 0.015 and errors.std() < 0.05


@given(st.integers(0, 2**32), st.integers(0, 60))
def test_options_are_each_photos_cheapest_readings_and_then_missing(seed, count):
    random = np.random.default_rng(seed)
    photo, cost = random.integers(7, size=count), random.random(count)
    options = of_options(cost, cheapest_options(photo, cost, 7), 9)
    for row, found in enumerate(options.tolist()):
        cheapest = sorted(cost[photo == row])[:OPTIONS]
        assert found == cheapest + [9] * (OPTIONS + 1 - len(cheapest))


@given(st.integers(0, 2**32), st.permutations([0, 1, 2]))
def test_a_pairing_costs_what_it_says_and_is_the_best_where_the_beam_holds_all(seed, order):
    random = np.random.default_rng(seed)
    start, costs = random.random(5), {number: random.random((5, 2 + (number == 1))) for number in order}
    first, second = random.random((5, 2, 3)), random.random((5, 2, 3))
    total, chosen = best_pairing(start, costs, [(0, 1, first), (2, 1, second)])
    every = costs[0][:, :, None, None] + costs[1][:, None, :, None] + costs[2][:, None, None]
    every += start[:, None, None, None] + first[..., None] + second.swapaxes(1, 2)[:, None]
    np.testing.assert_allclose(total, every.min(axis=(1, 2, 3)))
    np.testing.assert_allclose(total, every[np.arange(5), chosen[0], chosen[1], chosen[2]])


def test_a_vector_that_signs_say_nothing_of_is_compared_in_full_beside_any_other():
    assert widest([Doubt(1, np.inf), Doubt(1.3), Doubt(1, 0, 0.02)]) == Doubt(1.3, np.inf, 0.02)
    assert widest([]) == Doubt(1)


def test_the_starter_library_is_wide_and_its_families_have_roots():
    library = starter_library("dinov2")
    assert len(library.patterns) >= 100
    assert library.lineage(library.pattern("waves")) == ["wave", "sea", "water"]
    assert {name for name in library.labels if not library.find(name)} == {"animal", "furniture", "vehicle"}
