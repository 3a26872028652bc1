"""The detector, its vocabulary, and the maths of naming and teaching detections."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from pictures import SAMPLES, encoded, sample

from cbir.analysis.analyse import analyse
from cbir.analysis.boxes import distinct_boxes, overlap
from cbir.analysis.detections import MOST, WIDTH, Detections
from cbir.analysis.detector import SAME, best_detections
from cbir.analysis.recipe import Recipe
from cbir.arrays import sigmoid, unit
from cbir.cataloguing import object_table
from cbir.recognition import naming, starter
from cbir.recognition.detectors import Detectors, blended, detector_of
from cbir.recognition.editing import renamed, without
from cbir.recognition.few_detections import fitted_detector
from cbir.recognition.library import Library
from cbir.recognition.pattern import Pattern
from cbir.recognition.rules import Rule, Rules
from cbir.recognition.scene import recognise, scenes_of
from cbir.recognition.starter import starter_library, with_vocabulary, without_vocabulary

LIBRARY = starter_library("dinov2")
seeds = st.integers(0, 2**32)


@pytest.fixture(scope="module")
def analyses():
    return {name: analyse(encoded(sample(name)), Recipe()) for name in SAMPLES}


@pytest.fixture(scope="module")
def scenes(analyses):
    return scenes_of(list(analyses.values()), LIBRARY)


@given(seeds)
def test_suppression_keeps_the_best_and_leaves_no_box_unaccounted_for(seed):
    random = np.random.default_rng(seed)
    boxes, scores = np.sort(random.random((30, 2, 2)), axis=1).reshape(-1, 4), random.random(30)
    kept = distinct_boxes(boxes, scores, 30, 0.3)
    repeats = overlap(boxes, boxes[kept]) > 0.3
    assert (repeats[kept] == np.eye(len(kept))).all()
    assert (repeats & (scores[kept] >= scores[:, None])).any(axis=1).all()


def test_the_one_fork_is_kept_before_the_sixth_orange():
    corners = np.indices((6, 6)).reshape(2, -1).T / 6
    boxes, objectness, embeddings = (
        np.hstack([corners, corners + 1 / 6]),
        np.linspace(0.9, 0.8, 36),
        np.zeros((36, 2)),
    )
    embeddings[:-1, 0], embeddings[-1, 1], objectness[-1] = 1, 1, 0.16
    assert list(best_detections(boxes, objectness, embeddings)) == [0, 1, 2, 3, 4, 5, 35, *range(6, MOST - 1)]


def test_a_zero_shot_pattern_is_a_label_only_where_it_suits_the_photo_better_than_other_names(scenes):
    cat, tabby, dog = (LIBRARY.pattern(name) for name in ("cat", "tabby", "dog"))
    word = Pattern("moggy", origin="word", detector=replace(cat.detector, zero_shot=True))
    library, photo = Library("dinov2").with_patterns([word]), list(SAMPLES).index("cat")
    own, kind, other = Detectors.of([cat.detector, tabby.detector, dog.detector]).texts

    def best(embedding):
        names = recognise(scenes.regions, scenes.detections, np.tile(embedding, (7, 1)), library).names
        return names.possibility[photo].max(), names.is_label[photo].any()

    for embedding in 0.12 * own, 0.12 * kind:
        assert best(embedding) == (pytest.approx(1, abs=0.2), True)
    for embedding in 0.12 * other, 0 * own:
        assert best(embedding) == (pytest.approx(0.08, abs=0.02), False)


def test_detections_come_back_from_their_bytes(analyses):
    found = Detections.join([one.detections for one in analyses.values()])
    assert (Detections.unpack(found.pack()).records == found.records).all()
    assert (found.boxes[:, 0] == [0, 0, 1, 1]).all() and 2 < found.used.sum(axis=1).mean() <= MOST
    assert not Detections.unpack([None, b""]).used.any()


def test_an_outline_lies_in_its_box(analyses):
    found = analyses["coffee"].detections
    for mask, box in zip(found.masks(0, (255, 255))[found.used[0]], found.records["box"][0], strict=False):
        assert 0 < mask.sum() == mask[box[1] : box[3], box[0] : box[2]].sum()


@pytest.mark.parametrize(
    ("recipe", "least"), [(Recipe(detail="fine"), SAME), (Recipe(segmenter="layers"), 0.8)], ids=str
)
def test_detections_do_not_depend_on_the_regions(analyses, recipe, least):
    ours, theirs = (
        one.detections for one in (analyses["coffee"], analyse(encoded(sample("coffee")), recipe))
    )
    assert overlap(ours.boxes[0, :3], theirs.boxes[0]).max(axis=1).min() > least


@pytest.mark.parametrize("has_words", [False, True])
def test_the_shortcut_to_candidates_equals_working_out_every_pair(analyses, scenes, has_words):
    detectors, found = LIBRARY.detectors, scenes.detections
    embeddings = has_words * unit(detectors.texts[:: len(detectors.texts) // 6][:7] + 0.3) * np.float32(0.12)
    backing = detectors.backing(embeddings @ detectors.texts.T)[:, None]
    every = sigmoid(blended(detectors.own_odds(found.embeddings), found.objectness[..., None], backing))
    best = -np.sort(-every, axis=2)[..., : naming.KEPT] * found.used[..., None]
    names = recognise(scenes.regions, found, embeddings, LIBRARY).names
    np.testing.assert_allclose(names.possibility, best * (best >= naming.FAINTEST), atol=1e-4)


def test_necessity_is_the_lead_over_the_best_rival_and_kin_are_no_rivals(scenes):
    names, compared = scenes.names, 0
    for at in zip(*np.nonzero(names.rows >= 0), strict=True):
        rows, near = names.rows[at[:2]], names.possibility[at[:2]]
        rivals = [
            p for row, p in zip(rows, near, strict=True) if row >= 0 and not LIBRARY.kin[names.rows[at], row]
        ]
        assert names.necessity[at] == pytest.approx(max(names.possibility[at] - max(rivals, default=0), 0))
        compared += len(rivals) < (rows >= 0).sum() - 1
    assert compared > 10


def test_the_filters_labels_are_those_of_the_objects(scenes):
    table = object_table(range(7), scenes, LIBRARY)
    for photo, ids in enumerate(scenes.borne(LIBRARY)):
        keys = table.keys[table.labelled.facts["is_label"] & (table.labelled.photo == photo)]
        assert set(keys) == {LIBRARY.key(name) for one in ids for name in LIBRARY.lineage(LIBRARY.by_id[one])}


def test_a_rule_against_what_is_around_lowers_consistency_and_can_cost_a_label(scenes, monkeypatch):
    coffee, row = list(SAMPLES).index("coffee"), LIBRARY.patterns.index(LIBRARY.pattern("cup"))
    relations = "above", "below", "beside", "inside", "surrounds"
    hostile = replace(LIBRARY, rules=Rules(tuple(Rule("cup", way, "tableware", -1) for way in relations)))

    def cup(library):
        names = recognise(scenes.regions, scenes.detections, np.zeros((7, 768)), library).names
        at = np.unravel_index(
            (names.possibility[coffee] * (names.rows[coffee] == row)).argmax(), (MOST, naming.KEPT)
        )
        return [
            field[coffee][at]
            for field in (names.possibility, names.necessity, names.consistency, names.is_label)
        ]

    possibility, necessity, *_ = cup(LIBRARY)
    monkeypatch.setattr(naming, "LABELLED", (possibility + necessity) / 2 - 1e-3)
    assert cup(replace(LIBRARY, rules=Rules()))[2:] == [0, True]
    assert cup(hostile)[2] < -0.1 and not cup(hostile)[3]


def test_the_learnt_rules_know_that_a_boat_is_not_on_a_table():
    boat, table, chair = (
        LIBRARY.patterns.index(LIBRARY.pattern(name)) for name in ("boat", "table", "chair")
    )
    assert LIBRARY.evaluation[0, boat, table] < -0.5 and not LIBRARY.evaluation[:2, chair, table].any()


@given(seeds)
def test_a_detector_gives_the_log_odds_that_it_was_made_from(seed):
    random = np.random.default_rng(seed)
    direction, bias, embeddings = (
        random.normal(size=WIDTH),
        random.normal(0, 5),
        unit(random.normal(size=(9, WIDTH))),
    )
    odds = Detectors.of([detector_of(direction, bias)]).own_odds(embeddings)[:, 0]
    np.testing.assert_allclose(odds, embeddings @ direction + bias, atol=0.01)


@given(seeds)
def test_a_fitted_detector_takes_its_examples_and_not_their_near_counter_examples(seed):
    random = np.random.default_rng(seed)
    shared, (one, other) = random.normal(size=WIDTH), 0.7 * random.normal(size=(2, 1, WIDTH))
    examples, others = (unit(shared + own + 0.3 * random.normal(size=(6, WIDTH))) for own in (one, other))
    fitted = Detectors.of([fitted_detector(None, examples[:3], others[:3])])
    assert fitted.own_odds(examples).min() > 0 > fitted.own_odds(others).max()


def test_the_vocabulary_is_wide_and_has_families_plurals_and_both_spellings():
    assert len(LIBRARY.patterns) >= 1200
    assert LIBRARY.lineage(LIBRARY.pattern("poodles")) == ["poodle", "dog", "animal"]
    assert LIBRARY.lineage(LIBRARY.pattern("waves")) == ["wave", "sea", "water"]
    typed = {
        "women": "woman",
        "policemen": "police officer",
        "tire": "tyre",
        "couches": "sofa",
        "cell-phone": "mobile phone",
    }
    typed |= {
        "glass": "glass",
        "glasses": "glasses",
        "skis": "ski",
        "bookshelves": "bookcase",
        "river": "river",
    }
    assert {word: LIBRARY.label(word) for word in typed} == typed
    assert all(LIBRARY.find(pattern.name) == pattern for pattern in LIBRARY.patterns)
    assert "person" not in LIBRARY.lineage(LIBRARY.pattern("shirt"))


@pytest.mark.parametrize(
    ("word", "offered"),
    [("bicicle", "'bicycle'"), ("fluffy dog", "'dog'"), ("zzyzx", "has them all"), ("idea", "has them all")],
)
def test_an_unknown_word_is_offered_a_near_spelling_or_meaning_or_nothing(word, offered):
    assert offered in str(LIBRARY.unknown(word))


def test_an_old_library_gains_the_vocabulary_and_keeps_what_its_user_did():
    old = starter._shipped("dinov2-patterns")
    old = without(renamed(old, old.pattern("dog"), "doggo"), old.pattern("cat"))
    horse, cup = old.pattern("horse"), Pattern("cup", origin="regions", features={"red": (1, 1)})
    old = old.with_patterns(
        [
            replace(horse, scale=replace(horse.scale, midpoint=1)),
            cup,
            replace(cup, name="lamp", origin="word"),
        ]
    )
    new = with_vocabulary(old)
    assert all(new.by_id[pattern.id].name == pattern.name for pattern in old.patterns)
    assert (
        new.lineage(new.pattern("poodle")) == ["poodle", "doggo", "animal"]
        and new.pattern("dog").detector.alone
    )
    assert not new.members("cat") and new.pattern("kitten").parent == "animal"
    assert new.pattern("horse").scale.midpoint == 1 and not new.pattern("horse").detector.alone
    assert new.pattern("cup") == old.pattern("cup") and new.pattern("mug").parent == "cup"
    assert new.pattern("lamp").numbers == LIBRARY.pattern("lamp").numbers


def test_a_replaced_library_gains_nothing_and_no_encoder_loses_the_vocabulary():
    own = Library("dinov2").with_patterns([Pattern("kiln", features={"red": (1, 1)})])
    assert with_vocabulary(own) == own
    assert all(pattern.is_regional for pattern in without_vocabulary(LIBRARY).patterns)
