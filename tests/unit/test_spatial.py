import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cbir.analysis.directions import contacts, grid_directions, sampled_directions
from cbir.analysis.features import AREA, NAMES
from cbir.analysis.histograms import edge_patterns, histograms
from cbir.analysis.layers import layers, light_levels
from cbir.analysis.pooling import region_masks
from cbir.analysis.regions import Regions
from cbir.analysis.shape import shape_features
from cbir.analysis.waterfall import waterfall
from cbir.recognition import consistency
from cbir.recognition.library import Library, Method
from cbir.recognition.pattern import Pattern
from cbir.recognition.refinement import refine
from cbir.recognition.relations import area_weighted, region_degrees, skyline_degrees
from cbir.recognition.rules import INSIDE, Rule, Rules, learn_rules, skyline_tables
from cbir.recognition.typicality import known_odds

KINDS = ["sky", "snow", "buildings", "ground", "trees", "grass", "water", "tiger"]
seeds = st.integers(0, 2**32)


def library(refinement, *rules):
    return Library("dinov2", rules=Rules(rules), method=Method(refinement=refinement)).with_patterns(
        map(Pattern, KINDS)
    )


def three_regions(above):
    features = np.zeros((3, len(NAMES)))
    features[:, AREA] = 1 / 3
    side = (1 - above - above.T) / 2
    return Regions.pack(3, features, np.eye(3, 384), above, side, np.zeros((3, 3)))


def hypotheses(*regions):
    rows, possibility = np.zeros((1, 3, 3), int), np.zeros((1, 3, 3), "f")
    for number, region in enumerate(regions):
        rows[0, number, : len(region)] = [KINDS.index(name) for name in region]
        possibility[0, number, : len(region)] = list(region.values())
    return rows, possibility


def refined(regions, known, *candidates):
    rows, possibility = hypotheses(*candidates)
    choice, _ = refine(regions, rows, possibility, known_odds(regions, rows, possibility, known), known)
    return [KINDS[rows[0, number, pick]] if pick < 3 else None for number, pick in enumerate(choice[0])]


STACKED = three_regions(np.triu(np.ones((3, 3)), 1))
FIGURE_4 = three_regions(np.array([[0, 1, 1], [0, 0, 0.97], [0, 0.03, 0]]))
FIGURE_4_CANDIDATES = {"snow": 0.44, "sky": 0.43}, {"buildings": 0.36}, {"ground": 0.42}


def test_table_2():
    tables = skyline_tables(library("skyline").skyline_groups)
    pairs = consistency.pair_scores(*hypotheses(*FIGURE_4_CANDIDATES), skyline_degrees(FIGURE_4), tables)[0]
    choices = [(first, second, third) for third in (2, 0) for second in (2, 0) for first in (2, 1, 0)]
    published = [0, 0, 0, 0, 0.31, -0.32, 0, 0.36, 0.37, 0.28, 0.96, 0.34]
    assert consistency.consistency(pairs, np.array(choices)) == pytest.approx(published, abs=0.0101)


@pytest.mark.parametrize(
    ("variant", "labels"),
    [
        ("skyline", ["sky", "buildings", "ground"]),
        ("remove-only", ["snow", None, "ground"]),
        ("none", ["snow", "buildings", "ground"]),
    ],
)
def test_figure_4_under_each_variant(variant, labels):
    assert refined(FIGURE_4, library(variant), *FIGURE_4_CANDIDATES) == labels


def test_when_all_conflict_the_most_possible_stays():
    assert refined(STACKED, library("skyline"), {"grass": 0.5}, {"trees": 0.8}, {"sky": 0.6}) == [
        None,
        "trees",
        None,
    ]


def test_the_stretch_rule_gives_trees_a_fair_chance():
    diagonal = three_regions(np.array([[0, 0.5, 0], [0, 0, 0], [0, 0, 0]]))
    assert (
        refined(diagonal, library("skyline"), {"trees": 0.6, "grass": 0.5}, {"water": 0.9}, {})[0] == "trees"
    )


def test_what_is_not_a_background_is_left_alone():
    candidates = {"tiger": 0.6, "grass": 0.5}, {"sky": 0.9}, {"grass": 0.9}
    assert refined(STACKED, library("skyline"), *candidates) == ["tiger", "sky", "grass"]


def test_a_rule_tips_a_close_call_and_not_a_sure_one():
    known = library("learnt", Rule("sky", "below", "grass", -1))
    assert (
        refined(STACKED, known, {"grass": 0.99}, {"grass": 0.99}, {"sky": 0.6, "water": 0.55})[2] == "water"
    )
    assert refined(STACKED, known, {"grass": 0.99}, {"grass": 0.99}, {"sky": 0.99, "water": 0.2})[2] == "sky"


def test_rules_are_learnt_against_what_never_happens():
    degrees = area_weighted(region_degrees(STACKED), STACKED.area).repeat(5, axis=0)
    rules = {
        (r.subject, r.relation, r.object) for r in learn_rules(degrees, np.eye(3)[None].repeat(5, 0), "abc")
    }
    assert rules == {("b", "above", "a"), ("c", "above", "a"), ("c", "above", "b")}


def random_problem(seed, regions):
    random = np.random.default_rng(seed)
    pairs = random.normal(0, 0.2, (1, regions, 3, regions, 3)) * (1 - np.eye(regions))[:, None, :, None]
    return random.normal(size=(1, regions, 3)), (pairs + pairs.transpose(0, 3, 4, 1, 2)).astype("f")


def totals(own, pairs, choices):
    return consistency.consistency(pairs[0], choices) + own[0][np.arange(own.shape[1]), choices].sum(axis=1)


@given(seeds, st.integers(1, 6))
def test_the_maximum_is_exact_where_that_is_cheap(seed, regions):
    own, pairs = random_problem(seed, regions)
    best = totals(own, pairs, np.array(list(itertools.product(range(3), repeat=regions)))).max()
    assert totals(own, pairs, consistency.maximise(own, pairs))[0] == pytest.approx(best, abs=1e-4)


def test_a_search_too_large_to_finish_still_improves():
    own, pairs = random_problem(0, 40)
    assert totals(own, pairs, consistency.maximise(own, pairs)) > totals(own, pairs, own.argmax(axis=2))


@given(st.integers(10, 60), st.integers(10, 60))
def test_directions_add_up_to_one_and_both_ways_agree(row, column):
    region_map = np.zeros((77, 77), int)
    region_map[row:] = 1
    region_map[row:, column:] = 2
    (above, right), (sampled_above, _) = grid_directions(region_map), sampled_directions(region_map)
    np.testing.assert_allclose(above + above.T + right + right.T, 1, atol=1e-4)
    np.testing.assert_allclose(above, sampled_above, atol=0.05)


def test_the_degree_is_cos_squared_of_the_angle():
    region_map = np.zeros((4, 5), int)
    region_map[0, 4], region_map[3, 0] = 1, 2
    above, right = sampled_directions(region_map)
    assert (above[1, 2], right[1, 2], above[2, 1], right[2, 1]) == pytest.approx((9 / 25, 16 / 25, 0, 0))


def test_an_island_is_inside_and_a_shore_is_not():
    region_map = np.zeros((30, 30), int)
    region_map[10:15, 10:15], region_map[25:] = 1, 2
    shapes = shape_features(region_map, region_masks(region_map))
    features = np.stack([shapes.get(name, np.zeros(3)) for name in NAMES], axis=1)
    regions = Regions.pack(3, features, np.eye(3), *grid_directions(region_map), contacts(region_map))
    assert region_degrees(regions)[0, INSIDE].round(1).tolist() == [[0, 0, 0], [1, 0, 0], [0, 0, 0]]


def test_light_levels_and_their_overlapping_objects():
    rgb = np.zeros((30, 30, 3))
    rgb[:15, :, 0] = rgb[:, :15, 2] = 1
    assert light_levels(rgb)[[0, -1], [0, -1]].tolist() == [[2, 0, 2], [0, 0, 0]]
    assert len(set(layers(rgb, 4)[[3, 3, -3, -3], [3, -3, 3, -3]])) == 4


def test_the_waterfall_keeps_the_strong_edge():
    lab = np.random.default_rng(0).normal(0, 2, (40, 40, 3)).astype("f")
    lab[:, 20:, 0] += 60
    region_map = waterfall(lab, 20)
    assert region_map.max() < 20 and not set(region_map[:, :18].ravel()) & set(region_map[:, 22:].ravel())


def test_histograms_count_edge_patterns_and_colours():
    grey = np.zeros((8, 8))
    grey[:, 4:] = 1
    assert edge_patterns(grey)[4, :4].tolist() == [0, 0, 0b100100100, 0b110110110]
    counts = histograms(np.zeros((4, 4), int), np.full((8, 8, 3), [255, 0, 70]), grey)[0]
    assert len(counts) == 576 and counts[:512].sum() == counts[512 + 3 * 16 + 1] == 64
