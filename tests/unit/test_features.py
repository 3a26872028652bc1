import higra
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage import measure

from cbir.analysis.analyse import describe
from cbir.analysis.features import NAMES
from cbir.analysis.shape import shape_features
from cbir.analysis.texture import texture_features
from cbir.analysis.waterfall import merged
from cbir.analysis.watershed import flood

seeds = st.integers(0, 2**32)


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


def test_patch_vectors_part_what_colour_cannot():
    lab, patches = blobs(0) / 50, np.zeros((4, 8, 2), "f")
    patches[:, :4, 0] = patches[:, 4:, 1] = 1
    halves = merged(lab, patches, 20)
    assert not set(halves[:, :18].ravel()) & set(halves[:, -18:].ravel())


@given(seeds)
def test_shape_features_agree_with_scikit_image(seed):
    region_map = merged(blobs(seed), None, 6)
    ours = shape_features(region_map)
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
    assert all(
        ((values >= -1e-9) & (values <= 1 + 1e-9)).all() for values in shape_features(region_map).values()
    )
    features = describe(region_map, np.ones((40, 56, 3)), np.random.default_rng(seed).random((80, 112)))
    assert features.shape[1] == len(NAMES) and ((features >= 0) & (features <= 1)).all()


def test_an_upright_bar_inside_a_frame():
    region_map = np.zeros((10, 10), int)
    region_map[1:9, 4:6] = 1
    frame, bar = ({name: values[n] for name, values in shape_features(region_map).items()} for n in (0, 1))
    assert (bar["left"], bar["top"], bar["right"], bar["bottom"]) == (0.4, 0.1, 0.6, 0.9)
    assert (bar["solidity"], bar["axis_ratio"], bar["orientation"] % 1) == pytest.approx((1, 0.25, 0))
    assert (frame["area"], frame["filled_area"], frame["convex_area"], frame["euler_number"]) == (
        0.84,
        1,
        1,
        0.5,
    )


def test_upright_stripes_have_texture_across_and_none_down():
    texture = texture_features(np.zeros((4, 4), int), np.tile([0.0, 1.0], (8, 4)))
    assert texture["texture_x_fine_low"] == 1 and texture["texture_y_fine_high"] == 0
