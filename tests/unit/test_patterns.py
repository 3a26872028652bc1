import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from cbir import BadInput
from cbir.analysis.features import NAMES
from cbir.arrays import unit
from cbir.recognition import importing, pattern_file
from cbir.recognition.candidates import best_candidates, hesitation, intuitionistic_pair
from cbir.recognition.discovery import unknown_groups
from cbir.recognition.fitting import fit
from cbir.recognition.library import Library
from cbir.recognition.names import stem
from cbir.recognition.pattern import Pattern
from cbir.recognition.starter import starter_library
from cbir.recognition.svm import fit_svms

TABLE_1 = b"""
[[pattern]]
name = "door"
[pattern.features]
eccentricity = [0.93, 0.1]
inertia = ["average", 0.01]
solidity = [0.8, 0.3]
axis_ratio = [0.427, 0.1]
orientation = [0.99, 0.46]
red = [0.33, 0.01]
green = [0.217, 0.01]
blue = [0.33, 0.01]

[[pattern]]
name = "glass pane"
[pattern.features]
eccentricity = [0.85, 0.1]
inertia = ["average", 0.01]
solidity = [0.9, 0.19]
axis_ratio = [0.5, 0.1]
orientation = [0.99, 0.3]
red = [0.15, 0.1]
green = [0.27, 0.1]
blue = [0.12, 0.1]
"""
DOOR = {"eccentricity": 0.93, "inertia": 0.4, "solidity": 0.8, "axis_ratio": 0.427, "orientation": 0.99}
DOOR |= {"red": 0.33, "green": 0.217, "blue": 0.33}
EMPTY = Library("dinov2")


def read(text, library=EMPTY):
    return importing.imported(library, pattern_file.parse(text), np.full(len(NAMES), 0.4))[0]


def possibility(library, **features):
    row = np.array([[features.get(name, 0) for name in NAMES]])
    return library.prototypes.possibility(row, np.zeros((1, 384)))[0]


@pytest.mark.parametrize(
    ("own", "rival", "degrees"), [(0, 1, (1, 1, 0)), (0, 0, (1, 0, 1)), (1, 1, (0, 0, 0))]
)
def test_the_three_extreme_cases(own, rival, degrees):
    patterns = [Pattern(name, features={"red": (d, 1)}) for name, d in (("own", own), ("rival", rival))]
    library = Library("dinov2").with_patterns(patterns)
    rows, p, n = best_candidates(possibility(library, red=0)[None], library.kin)
    assert rows[0, 0] == 0
    assert (p[0, 0], n[0, 0], hesitation(p[0, 0], n[0, 0])) == degrees


@given(arrays(float, st.tuples(st.just(3), st.integers(1, 6)), elements=st.floats(0, 1)), st.integers(0, 999))
def test_the_invariants(near, seed):
    kin = np.random.default_rng(seed).random((near.shape[1],) * 2) < 0.3
    _, p, n = best_candidates(near, kin | kin.T | np.eye(len(kin), dtype=bool))
    membership, non_membership = intuitionistic_pair(p, n)
    assert ((n >= 0) & (n <= p) & (p <= 1) & (membership + non_membership <= 1 + 1e-12)).all()
    np.testing.assert_allclose(1 - membership - non_membership, hesitation(p, n), atol=1e-12)


def test_a_parent_is_no_rival_and_a_sibling_is():
    family = [Pattern("sea", parent="Waters"), Pattern("water"), Pattern("lake", parent="water")]
    library = Library("dinov2").with_patterns(family)
    _, _, necessity = best_candidates(np.array([[0.9, 0.8, 0.3]]), library.kin)
    assert necessity[0] == pytest.approx([0.6, 0.8, 0])
    assert library.family("water") == [1, 2, 3] and library.family("sea") == [1]


def test_table_1_from_a_text_file():
    by_hand = 0.1 * 0.08**2 + 0.19 * 0.1**2 + 0.1 * (0.073**2 + 0.18**2 + 0.053**2 + 0.21**2)
    assert possibility(read(TABLE_1), **DOOR) == pytest.approx([1, 1 - by_hand**0.5], abs=1e-3)


def test_orientation_wraps_around():
    near = [possibility(read(TABLE_1), **DOOR | {"orientation": turn})[0] for turn in (0.04, 0.94)]
    assert near == pytest.approx([1 - (0.46 * 0.05**2) ** 0.5] * 2, abs=1e-3)


@pytest.mark.parametrize("weight", [b"0.46", b"0.001"])
def test_beside_fitted_patterns_a_written_one_is_possible_only_near_its_prototype(weight):
    library = read(TABLE_1.replace(b"0.46", weight), starter_library("dinov2"))
    row = library.patterns.index(library.pattern("door"))
    assert 0.5 < possibility(library, **DOOR)[row] <= 0.6
    regions = np.random.default_rng(0).random((2000, len(NAMES))), np.zeros((2000, 384))
    near, alone = (one.prototypes.possibility(*regions) for one in (library, starter_library("dinov2")))
    assert np.mean(near[:, row] > 0.35) < 0.01
    others = np.arange(alone.shape[1]) != row
    np.testing.assert_allclose(near[:, : len(others)][:, others], alone[:, others], atol=1e-6)


def test_an_export_that_is_cut_off_anywhere_is_refused():
    text = pattern_file.export_patterns(read(TABLE_1))
    for end in range(len(pattern_file.FIRST_LINE), len(text) - 1):
        with pytest.raises(BadInput, match="cut off"):
            read(text[:end])
    assert read(text.strip().replace("\n", "\r\n")) == read(TABLE_1)


@pytest.mark.parametrize("end", ["[pattern.scale]", "[pattern.appearance]"])
def test_an_export_with_no_end_mark_is_read_unless_it_lost_its_scale(end):
    def unmarked(library):
        return "\n".join(pattern_file.export_patterns(library).splitlines()[1:-1])

    assert read(unmarked(read(TABLE_1))) == read(TABLE_1)
    text = unmarked(starter_library("none"))
    assert len(read(text).patterns) == 27
    with pytest.raises(BadInput, match="cut off"):
        read(text.rpartition(end)[0])


def test_a_file_copied_from_a_web_page_reads_the_same():
    assert read(TABLE_1.decode().replace(" ", "\N{NO-BREAK SPACE}")) == read(TABLE_1)


def test_a_file_saved_on_windows_reads_the_same():
    assert read(b"\xef\xbb\xbf" + TABLE_1.replace(b"\n", b"\r\n").replace(b"solidity", b"Solidity")) == read(
        TABLE_1
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"solidity", b"softness", "no feature 'softness'"),
        (b"[0.8, 0.3]", b"[0.8, 3]", "'solidity' must be at most 1, and not 3"),
        (b"[0.8, 0.3]", b"[nan, 1]", "and not NaN"),
        (b'"door"', b'"unknown"', "another name"),
        (b'"door"', b"door", "line 3"),
        (b"glass pane", b"Door", "more than one pattern called 'door'"),
    ],
)
def test_a_bad_file_is_told_why(old, new, message):
    with pytest.raises(BadInput, match=message):
        read(TABLE_1.replace(old, new))


@pytest.mark.parametrize("recogniser", ["patterns", "svm"])
@pytest.mark.parametrize("encoder", ["dinov2", "none"])
def test_each_starter_library_knows_the_eight_backgrounds_and_survives_export(encoder, recogniser):
    library = starter_library(encoder, recogniser)
    for name in "sky", "water", "snow", "trees", "grass", "sand", "ground", "buildings":
        assert library.skyline_groups[library.patterns.index(library.pattern(name))] > 0
    assert library.find("vegetation") == library.find("tree")
    again = read(pattern_file.export_patterns(library), Library(encoder))
    assert again.rules == library.rules
    np.testing.assert_array_equal(again.prototypes.appearance, library.prototypes.appearance)
    np.testing.assert_array_equal(again.prototypes.weights, library.prototypes.weights)


def test_weights_go_to_the_feature_that_tells():
    features = np.random.default_rng(0).random((400, len(NAMES))).astype("f")
    solid = features[:, NAMES.index("solidity")] > 0.5
    fitted = fit(features, np.zeros((400, 1)), np.stack([0 * solid, solid, ~solid], axis=1) / 10)
    assert [NAMES[column] for column in fitted.weights.argmax(axis=1)] == ["solidity"] * 2
    assert all(((numbers >= 0) & (numbers <= 1)).all() for numbers in (fitted.weights, fitted.values))
    assert np.mean((fitted.possibility(features, np.zeros((400, 1)))[:, 0] > 0.6) == solid) > 0.93


def test_in_an_overlap_both_svms_say_yes():
    random = np.random.default_rng(0)
    side = np.arange(600) % 2
    vectors = unit(np.stack([random.normal(side - 0.5, 0.5), np.ones(600)], axis=1))
    fitted = fit_svms(vectors, np.stack([0 * side, 1 - side, side], axis=1), np.zeros((600, 2), bool))
    between, beyond = fitted.possibility(np.zeros((2, len(NAMES))), unit(np.array([[0, 1], [1, 1]])))
    assert between == pytest.approx([0.75, 0.75], abs=0.06)  # Three to one.
    assert beyond[0] < 0.3 < 0.9 < beyond[1]


def test_unknown_regions_group_only_across_photos():
    vectors = unit(np.eye(3)[[0] * 5 + [1] * 4 + [2] * 4] + 0.01)
    groups = unknown_groups(vectors, np.array([0, 1, 2, 3, 3, 0, 1, 2, 2, 9, 9, 9, 9]))
    assert [(count, set(vectors[np.concatenate(rows)].argmax(axis=1))) for count, rows in groups] == [
        (4, {0}),
        (3, {1}),
    ]


def test_plurals_share_a_stem_and_other_words_dont():
    pairs = (
        "sky Skies,bus buses,glass glasses,horse horses,box boxes,person people,movie movies,potato potatoes"
    )
    assert all(stem(one) == stem(many) for one, many in map(str.split, pairs.split(",")))
    assert len({stem(word) for word in ["can", "cane", "car", "care", "plan", "plane"]}) == 6
