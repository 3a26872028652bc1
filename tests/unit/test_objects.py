"""From regions to the table of objects."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import encoded, sample

from cbir.analysis.analyse import analyse
from cbir.analysis.recipe import Recipe
from cbir.recognition.candidates import family_degrees
from cbir.recognition.facts import AREAS, FRACTIONS, boxes, members
from cbir.recognition.grouping import components, packed, ward_tree
from cbir.recognition.labelling import label, labels_type
from cbir.recognition.objects import RegionGroups
from cbir.recognition.starter import starter_library

LIBRARY = starter_library("dinov2")


@pytest.fixture(scope="module", params=[("pagoda", "normal"), ("motorcycle", "fine")], ids=str)
def seen(request):
    regions = analyse(encoded(sample(request.param[0])), Recipe(detail=request.param[1])).regions
    return regions, label(regions, LIBRARY)


@given(st.integers(0, 2**32), st.integers(1, 9))
def test_each_join_is_the_cheapest_that_is_left(seed, count):
    random = np.random.default_rng(seed)
    area, traits = random.uniform(0.1, 1, 9) * (np.arange(9) < count), random.random((9, 3))
    touching = np.triu(random.random((9, 9)) < 0.3, 1)
    touching |= touching.T
    groups = [[region] for region in range(count)]

    def cost(pair):
        gap = np.subtract(*(np.average(traits[group], 0, area[group]) for group in pair))
        return (
            gap
            @ gap
            / sum(1 / area[group].sum() for group in pair)
            * (1 if touching[np.ix_(*pair)].any() else 5)
        )

    made = ward_tree(area[None], (traits @ traits.T)[None], touching[None], 5).made[0]
    for bits in made[made > 0]:
        pair = min(combinations(groups, 2), key=cost)
        groups = [group for group in groups if group not in pair] + [pair[0] + pair[1]]
        assert np.flatnonzero(members(bits[None], 9)).tolist() == sorted(groups[-1])
    assert len(groups) == 1


def test_a_sky_that_a_pole_cuts_in_two_is_one_group_in_two_pieces():
    area, rgb = np.array([[0.6, 0.1, 0.3]]), np.array([[[0.3, 0.5, 0.9], [0.1, 0.1, 0.1], [0.3, 0.5, 0.88]]])
    touching = np.array([[[0, 1, 0], [1, 0, 1], [0, 1, 0]]], bool)
    tree = ward_tree(area, rgb @ rgb.swapaxes(1, 2), touching, 3)
    assert tree.made.tolist() == [[0b101, 0b111]] and tree.scattered[0, 0] == pytest.approx(1 / 3)
    assert components(np.array([[True, False, True]]), packed(touching)).tolist() == [[0b001, 0, 0b100]]


def test_an_objects_facts_are_those_of_its_regions(seen):
    regions, labels = seen
    scene, corners = RegionGroups(regions, labels), regions.boxes[0]
    for objects, _ in scene.labelled(LIBRARY), scene.unlabelled():
        inside = members(objects.facts["atoms"], regions.area.shape[1])
        wanted = [[*corners[one, :2].min(axis=0), *corners[one, 2:].max(axis=0)] for one in inside]
        np.testing.assert_allclose(boxes(objects.facts), wanted, atol=FRACTIONS[1])
        np.testing.assert_allclose(AREAS[objects.facts["size"]], inside @ regions.area[0], atol=0.005)
        assert not (objects.facts["atoms"] & objects.facts["neighbours"]).any()


def test_each_label_that_a_region_bears_has_an_object_and_so_have_its_ancestors(seen):
    objects, keys = RegionGroups(*seen).labelled(LIBRARY)
    borne = {name for i in seen[1]["label"][0] if i for name in LIBRARY.lineage(LIBRARY.by_id[i])}
    assert len(borne) > 2 and set(keys[objects.facts["is_label"]]) == set(map(LIBRARY.key, borne))


def test_objects_get_the_necessity_that_candidates_show(seen):
    labels, compared = seen[1], 0
    _, family, _, (possibility, necessity, _) = family_degrees(labels, LIBRARY, 0.1)
    for row, key in enumerate(LIBRARY.label_keys[family]):
        same = (labels["pattern"][0] == key) & (labels["possibility"][0] == possibility[row, :, None])
        region, _ = np.nonzero(same & (labels["necessity"][0] > 0))
        np.testing.assert_allclose(
            necessity[row, region], labels["necessity"][0][same & (labels["necessity"][0] > 0)], atol=0.025
        )
        compared += len(region)
    assert compared >= 10


def test_kinds_of_one_parent_are_no_rivals_when_the_parent_is_asked_for():
    labels = np.zeros(1, labels_type(1))
    labels["pattern"] = [LIBRARY.key(name) for name in ("cow", "horse", "grass")]
    labels["possibility"], labels["necessity"] = [0.9, 0.8, 0.2], [0.1, 0, 0]
    _, family, _, degrees = family_degrees(labels, LIBRARY, 0.1)
    necessity = {LIBRARY.labels[row]: value for row, value in zip(family, degrees[1, :, 0], strict=True)}
    assert necessity == pytest.approx({"animal": 0.7, "cow": 0.1, "horse": 0, "grass": 0}, abs=1e-3)
