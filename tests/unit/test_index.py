import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cbir.arrays import unit
from cbir.index.shortlist import _cheapest
from cbir.index.signs import Probe
from cbir.recognition.library import starter_library


@given(st.integers(0, 2**32), st.integers(0, 5000), st.integers(1, 600), st.sampled_from([3, 1000]))
def test_the_cheapest_are_those_of_a_full_sort(seed, size, count, levels):
    random = np.random.default_rng(seed)
    costs = np.where(random.random(size) < 0.3, np.inf, random.integers(levels, size=size)).astype(np.float32)
    order = np.argsort(costs, kind="stable")
    assert _cheapest(costs, count).tolist() == order[np.isfinite(costs[order])][:count].tolist()


@pytest.mark.parametrize("digits", [1, 2])
@given(seed=st.integers(0, 2**32), cosine=st.floats(-0.9, 0.9))
def test_signs_estimate_an_inner_product_without_bias(digits, seed, cosine):
    random = np.random.default_rng(seed)
    query = unit(random.normal(size=768))
    vectors = unit(cosine * query + (1 - cosine**2) ** 0.5 * unit(random.normal(size=(200, 768))))
    probe = Probe(query / 768**0.5, digits)
    errors = probe.products[probe.misses(np.packbits(vectors > 0, axis=1).view("<u8").T)] - vectors @ query
    assert abs(errors.mean()) < 0.12 * abs(cosine) + 0.015 and errors.std() < 0.05


def test_the_starter_library_is_wide_and_its_families_have_roots():
    library = starter_library("dinov2")
    assert len(library.patterns) >= 100
    assert library.lineage(library.pattern("waves")) == ["wave", "sea", "water"]
    assert {name for name in library.labels if not library.find(name)} == {"animal", "furniture", "vehicle"}
