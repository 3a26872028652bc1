import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from cbir.index.bins import bins, runs
from cbir.index.mirror import Held, Things
from cbir.index.parts import evened
from cbir.index.products import Doubt, widest
from cbir.index.records import SHADES, SPANS, THING, TINT
from cbir.index.signs import Probe
from cbir.index.sought import Sought
from cbir.index.tints import Tints, tints_in
from cbir.search.joining import colour_tree, joins
from cbir.search.matching import Sketch
from cbir.search.pairing import OPTIONS, best_pairing, cheapest_options, of_options
from cbir.search.wanted import Wanted
from hypothesis import given
from hypothesis import strategies as st

from cbir.arrays import cheapest, unit
from cbir.query.colours import colour_gap, parse_colour
from cbir.recognition.library import starter_library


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
    photo, cost = random.integers(7, size=count), random.integers(9, size=count) / 4  # With ties.
    options = of_options(np.arange(count), cheapest_options(photo, cost, 7), 99)
    for row, found in enumerate(options.tolist()):
        cheapest = sorted(np.flatnonzero(photo == row), key=cost.item)[:OPTIONS]
        assert found == cheapest + [99] * (OPTIONS + 1 - len(cheapest))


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


@given(st.integers(0, 2**32), st.integers(1, 9), st.sampled_from([1, 1.5]))
def test_each_join_is_the_cheapest_that_is_left(seed, count, evenness):
    random = np.random.default_rng(seed)
    area, traits = random.uniform(0.1, 1, 9) * (np.arange(9) < count), random.random((9, 3))
    touching = np.triu(random.random((9, 9)) < 0.3, 1)
    touching |= touching.T
    groups = {region: [region] for region in range(count)}

    def cost(pair):
        one, other = map(groups.get, pair)
        gap = np.subtract(*(np.average(traits[group], 0, area[group]) for group in (one, other)))
        weight = 1 / (1 / area[one].sum() + 1 / area[other].sum())
        return gap @ gap * weight**evenness * (1 if touching[np.ix_(one, other)].any() else 5)

    for join in joins(area[None], (traits @ traits.T)[None], touching[None], 5, evenness):
        for one, other, touch in zip(join.one, join.other, join.touch, strict=True):
            assert (one, other) == min(combinations(groups, 2), key=cost)
            assert touch == touching[np.ix_(groups[one], groups[other])].any()
            groups[one] += groups.pop(other)
    assert len(groups) == 1


def test_a_sky_that_a_pole_cuts_in_two_is_one_group_of_colour_in_two_pieces():
    area, rgb = np.array([[0.6, 0.1, 0.3]]), np.array([[[0.3, 0.5, 0.9], [0.1, 0.1, 0.1], [0.3, 0.5, 0.88]]])
    made, scattered = colour_tree(area, rgb, np.array([[[0, 1, 0], [1, 0, 1], [0, 1, 0]]], bool))
    assert made.tolist() == [[0b101, 0b111]] and scattered[0, 0] == pytest.approx(1 / 3)


@given(st.integers(0, 2**32), st.sampled_from([0, 1, 3000]), st.sampled_from([0, 0.1, 1]))
def test_blocks_give_back_the_tints_of_the_chosen_bins(seed, count, share):
    random, tints = np.random.default_rng(seed), np.zeros(count, TINT)
    for name, size in ("across", len(SPANS)), ("down", len(SPANS)), ("shade", len(SHADES)):
        tints[name] = random.integers(size, size=count)
    tints["photo"], is_chosen = np.arange(count), random.random(bins().count) < share
    found = tints_in({0: Tints(tints), 5000: Tints(tints[:0]), 10_000: Tints(tints)}, runs(is_chosen))
    wanted = np.flatnonzero(is_chosen[bins().of(tints)])
    assert sorted(found["photo"]) == [*wanted, *wanted + 10_000]
    assert (found["shade"] == tints["shade"][found["photo"] % 10_000]).all()


EXITING = """
import atexit
atexit.register(lambda: print(len(tints.read(np.array([[0, len(tints.counts)]])))))
import numpy as np
from cbir.index.tints import TINT, Tints
tints = Tints(np.zeros(3, TINT))
"""


def test_tints_stay_open_for_a_thread_that_is_at_work_while_python_exits():
    done = subprocess.run([sys.executable, "-c", EXITING], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("1\n", "")


def test_histograms_are_turned_rigidly_and_as_in_stored_collections():
    turn = evened(np.eye(576, dtype=np.float32))
    np.testing.assert_allclose(turn @ turn.T, np.eye(576), atol=1e-5)
    assert turn[[0, 300, 575], [0, 200, 575]] == pytest.approx([0.0696, -0.0174, 0.0160], abs=1e-4)


def test_each_bins_typical_tint_lies_in_it():
    assert bins().of(bins().typical).tolist() == list(range(bins().count))


def test_a_vector_that_signs_say_nothing_of_is_compared_in_full_beside_any_other():
    assert widest([Doubt(1, np.inf), Doubt(1.3), Doubt(1, 0, 0.02)]) == Doubt(1.3, np.inf, 0.02)
    assert widest([]) == Doubt(1)


def test_the_starter_library_is_wide_and_its_families_have_roots():
    library = starter_library("dinov2")
    assert len(library.patterns) >= 100
    assert library.lineage(library.pattern("waves")) == ["wave", "sea", "water"]
    assert {name for name in library.labels if not library.find(name)} == {"animal", "furniture", "vehicle"}


def test_a_label_reads_misplaced_tints_of_its_colour_where_a_bare_colour_reads_well_placed_others(
    monkeypatch,
):
    """Every photo has a car, and a tint for one bin."""
    library, count = starter_library("dinov2"), bins().count
    tints, things = np.zeros(count, TINT), np.zeros(count, THING)
    for name, column in bins().typical.items():
        tints[name] = column
    tints["photo"] = things["photo"] = np.arange(count)
    things["key"], things["across"], things["down"] = library.keys("car")[0], 63, 63
    held = Held({0: Things(things)}, {0: Tints(tints)}, {})
    is_red = colour_gap(SHADES[tints["shade"]], parse_colour("red")) < 0.01
    monkeypatch.setattr("cbir.index.likely.TINTS_READ", 1.5 * is_red.sum() / count**0.5)

    def share_read(name, family):
        wanted = Wanted(name, family=family, colour=parse_colour("red"), box=np.array([0, 0.8, 1, 1]))
        rows, _ = next(Sought(wanted, Sketch([wanted], [], 0.5, 0.5), library, held).readings(held.things))
        return is_red[rows["photo"]].sum() / is_red.sum()

    assert share_read("car", (1,)) > share_read("red", ()) + 0.1 > 0.2
