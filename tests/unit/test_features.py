import higra
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage import color, measure

from cbir.analysis.analyse import describe
from cbir.analysis.features import NAMES
from cbir.analysis.lab import to_lab
from cbir.analysis.pooling import region_masks
from cbir.analysis.shape import shape_features
from cbir.analysis.texture import texture_features
from cbir.analysis.ward import ward
from cbir.analysis.waterfall import merged
from cbir.analysis.watershed import flood

seeds = st.integers(0, 2**32)


def shapes(region_map):
    return shape_features(region_map, region_masks(region_map))


def blobs(seed, shape=(40, 56)):
    return ndimage.gaussian_filter(np.random.default_rng(seed).normal(0, 300, (*shape, 3)), (3, 3, 0)).astype(
        "f"
    )


@given(seeds, st.integers(1, 20))
def test_segments_are_few_connected_and_numbered_without_gaps(seed, most):
    region_map = merged(blobs(seed), None, most)
    assert set(np.unique(region_map)) == set(range(region_map.max() + 1))
    assert measure.label(region_map + 1, connectivity=1).max() == region_map.max() + 1 <= most


@given(seeds, st.floats(0, 0.6))
def test_the_watershed_agrees_with_higra(seed, level):
    graph, random = higra.get_4_adjacency_graph((9, 13)), np.random.default_rng(seed)
    heights = random.random(graph.num_edges()) * (random.random(graph.num_edges()) > level)
    basins = flood(graph.num_vertices(), *graph.edge_list(), heights)
    assert higra.is_in_bijection(basins, higra.labelisation_watershed(graph, heights).ravel())
    assert set(basins) == set(range(basins.max() + 1))


def squared_error(groups, area, means):
    return sum(
        area[inside] @ np.square(means[inside] - np.average(means[inside], 0, area[inside])).sum(axis=1)
        for inside in groups == np.unique(groups)[:, None]
    )


def test_ward_in_rounds_is_as_good_as_one_pair_at_a_time():
    graph, ratios = higra.get_4_adjacency_graph((20, 28)), []
    for seed in range(10):
        means, area = blobs(seed, (20, 28)).reshape(-1, 3), np.random.default_rng(seed).uniform(1, 9, 560)
        tree, _ = higra.binary_partition_tree_ward_linkage(graph, means.astype(float), area, "none")
        order = np.maximum(np.arange(tree.num_vertices()) - 559.0, 0)
        exact = higra.labelisation_horizontal_cut_from_num_regions(tree, order, 30).ravel()
        groups = ward(area, means, *graph.edge_list(), 30)
        assert set(groups) == set(range(30)) and len(set(exact)) == 30
        ratios.append(squared_error(groups, area, means) / squared_error(exact, area, means))
    assert np.mean(ratios) == pytest.approx(1, abs=0.01)


@given(seeds, st.integers(1, 50))
def test_ward_leaves_just_enough_connected_groups_among_ties(seed, most):
    means = np.random.default_rng(seed).integers(0, 2, (63, 1))
    groups = ward(np.ones(63), means, *higra.get_4_adjacency_graph((7, 9)).edge_list(), most)
    assert measure.label(groups.reshape(7, 9) + 1, connectivity=1).max() == groups.max() + 1 == most


def test_lab_agrees_with_scikit_image():
    pixels = np.random.default_rng(0).integers(0, 256, (60, 50, 3), np.uint8)
    pixels[:10] //= 16
    assert np.abs(to_lab(pixels) - color.rgb2lab(pixels)).max() < 1e-3


@given(seeds)
def test_boxes_and_filled_areas_of_ragged_regions_agree_with_scikit_image(seed):
    region_map = measure.label(1 + (np.random.default_rng(seed).random((12, 14)) < 0.25), connectivity=1) - 1
    ours = shapes(region_map)
    for number, theirs in enumerate(measure.regionprops(region_map + 1)):
        assert ours["filled_area"][number] * 168 == pytest.approx(theirs.area_filled)
        box = np.array([ours[side][number] for side in ("top", "left", "bottom", "right")])
        assert box * [12, 14, 12, 14] == pytest.approx(theirs.bbox)


def test_patch_vectors_part_what_colour_cannot():
    lab, patches = blobs(0) / 50, np.zeros((4, 8, 2), "f")
    patches[:, :4, 0] = patches[:, 4:, 1] = 1
    halves = merged(lab, patches, 20)
    assert not set(halves[:, :18].ravel()) & set(halves[:, -18:].ravel())


@given(seeds)
def test_shape_features_agree_with_scikit_image(seed):
    region_map = merged(blobs(seed), None, 6)
    ours = shapes(region_map)
    for number, theirs in enumerate(measure.regionprops(region_map + 1)):
        assert ours["area"][number] * region_map.size == pytest.approx(theirs.area)
        assert ours["filled_area"][number] * region_map.size == pytest.approx(theirs.area_filled)
        assert ours["euler_number"][number] == 1 / (2 - measure.euler_number(theirs.image, connectivity=1))
        assert ours["solidity"][number] == pytest.approx(theirs.solidity, abs=0.15)
        assert ours["major_axis"][number] * np.hypot(40, 56) == pytest.approx(
            theirs.axis_major_length, abs=0.5
        )
        assert ours["centre_x"][number] * 56 - 0.5 == pytest.approx(theirs.centroid[1])


@given(seeds)
def test_every_feature_lies_in_the_unit_interval_unclipped(seed):
    region_map = merged(blobs(seed), None, 20)
    assert all(((values >= -1e-9) & (values <= 1 + 1e-9)).all() for values in shapes(region_map).values())
    features = describe(region_map, np.ones((40, 56, 3)), np.random.default_rng(seed).random((80, 112)))
    assert features.shape[1] == len(NAMES) and ((features >= 0) & (features <= 1)).all()


def test_an_upright_bar_inside_a_frame():
    region_map = np.zeros((10, 10), int)
    region_map[1:9, 4:6] = 1
    frame, bar = ({name: values[n] for name, values in shapes(region_map).items()} for n in (0, 1))
    assert (bar["left"], bar["top"], bar["right"], bar["bottom"]) == (0.4, 0.1, 0.6, 0.9)
    assert (bar["solidity"], bar["axis_ratio"], bar["orientation"] % 1) == pytest.approx((1, 0.25, 0))
    assert (frame["area"], frame["filled_area"], frame["convex_area"], frame["euler_number"]) == (
        0.84,
        1,
        1,
        0.5,
    )


def test_upright_stripes_have_texture_across_and_none_down():
    texture = texture_features(np.ones((1, 4, 4), bool), np.tile([0.0, 1.0], (8, 4)))
    assert texture["texture_x_fine_low"] == 1 and texture["texture_y_fine_high"] == 0
