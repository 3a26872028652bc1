import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cbir.arrays import cheapest, unit
from cbir.index.cells import cells, probed_runs
from cbir.index.hamming import sign_products
from cbir.recognition.quantisation import binary_codes, rotated


@given(st.integers(0, 2**32), st.integers(0, 5000), st.integers(1, 600), st.sampled_from([3, 1000]))
def test_the_cheapest_are_those_of_a_full_sort(seed, size, count, levels):
    random = np.random.default_rng(seed)
    costs = np.where(random.random(size) < 0.3, np.inf, random.integers(levels, size=size)).astype(np.float32)
    order = np.argsort(costs, kind="stable")
    assert cheapest(costs, count).tolist() == order[np.isfinite(costs[order])][:count].tolist()


@given(seed=st.integers(0, 2**32), cosine=st.floats(-0.9, 0.9))
def test_binary_codes_estimate_an_inner_product_without_bias(seed, cosine):
    random = np.random.default_rng(seed)
    query = unit(random.normal(size=384))
    vectors = unit(cosine * query + (1 - cosine**2) ** 0.5 * unit(random.normal(size=(200, 384))))
    errors = (
        sign_products(binary_codes(vectors).T.copy(), rotated(query) / np.float32(384**0.5)) - vectors @ query
    )
    assert abs(errors.mean()) < 0.08 * abs(cosine) + 0.015 and errors.std() < 0.05


def test_embeddings_are_rotated_rigidly_and_as_in_stored_collections():
    rotation = rotated(np.eye(576, dtype=np.float32))
    np.testing.assert_allclose(rotation @ rotation.T, np.eye(576), atol=1e-5)
    assert rotation[[0, 300, 575], [0, 200, 575]] == pytest.approx([0.0696, -0.0174, 0.0160], abs=1e-4)


def test_each_cells_typical_object_lies_in_it():
    assert cells().of(cells().typical).tolist() == list(range(len(cells().typical)))


def test_the_cheapest_cells_are_probed_until_they_hold_enough(monkeypatch):
    monkeypatch.setattr("cbir.index.cells.PROBED", 3.5)  # 35 of these 100 postings.
    costs, counts = np.array([1, 2, 9, 3, 0, 8.0]), np.array([10, 10, 30, 10, 10, 30])
    assert probed_runs(costs, counts).tolist() == [[0, 2], [3, 5]]
