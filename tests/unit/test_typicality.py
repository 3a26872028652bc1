"""Telling an odd region of a taught kind from a region of an untaught one."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from cbir.analysis.features import AREA, NAMES
from cbir.analysis.regions import Regions
from cbir.arrays import unit
from cbir.recognition.labelling import label
from cbir.recognition.learning import Evidence, learn
from cbir.recognition.library import Library
from cbir.recognition.typicality import SLACK, SLOPE, fit_typicality

KINDS = ["cow", "dog", "grass", "sky", "tree"]


def photos_of(embeddings):
    """Each has one region."""
    features, apart = np.zeros((1, len(NAMES))), np.zeros((1, 1))
    features[:, AREA] = 1
    return Regions.join([Regions.pack(20, features, one[None], apart, apart, apart) for one in embeddings])


def taught(others=0):
    """A library, and its kinds' means. `others` of the regions are shown as being of no kind."""
    random = np.random.default_rng(0)
    means, kinds = unit(random.normal(size=(len(KINDS), 384))), np.arange(100) % len(KINDS)
    shares = np.zeros((100, 20, 1 + len(KINDS)), np.float32)
    shares[np.arange(100), 0, (1 + kinds) * (np.arange(100) >= others)] = 1
    regions = photos_of(means[kinds] + 0.03 * random.normal(size=(100, 384)))
    return learn(Library("dinov2"), Evidence(regions, shares, KINDS), "set"), means


@given(st.integers(0, 2**32))
def test_a_kinds_own_regions_gain_the_same_on_average_however_spread_they_are(seed):
    random = np.random.default_rng(seed)
    embeddings, shares = unit(random.normal(size=(40, 16))), random.random((40, 3)) ** 4
    lines = fit_typicality(embeddings, shares)
    added = embeddings @ lines[:, :-1].T + lines[:, -1]
    np.testing.assert_allclose((added * shares).sum(axis=0) / shares.sum(axis=0), SLOPE * SLACK, atol=1e-3)


def test_a_typical_region_bears_its_label_at_a_possibility_that_would_leave_it_unknown():
    library, means = taught()
    cow, regions = library.pattern("cow"), photos_of(means[:1])
    distance = library.prototypes.squared_distances(*regions.flat)[0, 0]
    cow = replace(cow, scale=replace(cow.scale, midpoint=distance - 1.4 * cow.scale.softness))
    plain = replace(cow, appearance=replace(cow.appearance, typicality=b""))
    with_it, without = (label(regions, library.with_patterns([one]))[0] for one in (cow, plain))
    assert with_it["possibility"][0, 0] == without["possibility"][0, 0] == pytest.approx(0.2, abs=0.01)
    assert (with_it["label"][0], without["label"][0]) == (cow.id, 0)


def test_an_untypical_region_is_unknown_at_a_possibility_that_would_label_it():
    library, means = taught()
    cow, regions = library.pattern("cow"), photos_of(unit(np.random.default_rng(1).normal(size=(1, 384))))
    distance = library.prototypes.squared_distances(*regions.flat)[0, 0]
    cow = replace(cow, scale=replace(cow.scale, midpoint=distance + cow.scale.softness))
    (found,) = label(regions, library.with_patterns([cow]))
    assert found["possibility"][0, 0] > 0.7 and found["label"][0] == 0
    assert list(label(photos_of(means), library)["label"][:, 0]) == list(library.ids)


def test_a_set_that_shows_regions_of_no_kind_needs_no_typicality():
    assert taught()[0].typicality.any(axis=1).all() and not taught(others=10)[0].typicality.any()
