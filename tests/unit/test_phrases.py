"""Reading phrases, with the library as it ships."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from phrases import PHRASES, judged

from cbir.analysis.colour import colour_distance
from cbir.query.colours import WORDS, parse_colour
from cbir.query.request import Query, SketchObject
from cbir.query.understanding import Understanding
from cbir.recognition.starter import starter_library
from cbir.scoring import weights
from cbir.search.terms import score

LIBRARY = starter_library("dinov2")


def reading(phrase, words=False):
    read = Understanding(Query(relations=[phrase]), LIBRARY, words, words)
    return read.understood.in_words(), read.ignored


def test_the_phrases_that_the_reader_was_built_on_are_read_as_meant():
    assert {phrase: faults for phrase, faults in judged(PHRASES[:100]).items() if faults} == {}


@pytest.mark.parametrize(
    ("phrase", "meant", "ignored"),
    [
        ("A man who doesn\N{RIGHT SINGLE QUOTATION MARK}t wear a tie", "man; no tie", []),
        ("beach -people", "beach; no person", []),
        ("a car-free road", "no car; road", []),
        ("no cars, buses or bikes", "no car; no bus; no bicycle", []),
        ("dog not on a sofa", "dog", ["not", "on", "sofa"]),
        ("a bus that is not red", "bus", ["not", "red"]),
        ("dog, not on the left", "dog", ["not", "on the left"]),
        ("a laptop, not a computer", "laptop", ["not", "computer"]),
        ("a fluffy dog chasing a zorb on the left", "dog", ["fluffy", "chasing", "zorb", "on the left"]),
        ("a puppy on a sofa", "dog; sofa; dog on sofa", ["puppy"]),
        ("a sofa, no puppies", "sofa", ["no", "puppies"]),
        ("twenty dogs, at least 2 cats", "dog; 2 or more × cat", ["twenty"]),
        ("sky above water\nboat inside water", "sky; water; boat; sky above water; boat inside water", []),
    ],
)
def test_with_words_off_what_plays_no_part_is_listed(phrase, meant, ignored):
    assert reading(phrase) == (meant, ignored)


@pytest.mark.parametrize(
    ("phrase", "meant"),
    [
        ("a dog running", "dog; the text 'a dog running'"),
        ("beach without people", "beach; no person; the text 'beach'"),
        ("a beach with no zorbs", "beach; the text 'a beach'; not 'zorbs'"),
        ("a windsock on the left", "windsock (left); the text 'a windsock on the left'"),
        ("a bed at the side", "bed; the text 'a bed at the side'"),
    ],
)
def test_with_words_on_the_phrase_is_a_text_too_but_for_what_it_denies(phrase, meant):
    assert reading(phrase, words=True) == (meant, [])


def test_a_label_may_be_a_short_phrase_and_an_unknown_one_is_left_out():
    drawn = [SketchObject("zorb", box=(0, 0, 1, 1)), SketchObject("Pink skies", box=(0, 0, 1, 0.5))]
    read = Understanding(Query(sketch=drawn), LIBRARY, False, False)
    assert read.understood.sketch == [SketchObject("sky", "pink", box=(0, 0, 1, 0.5))] and read.ignored == [
        "zorb"
    ]


VOCABULARY = sorted(
    {word for phrase, _ in PHRASES for word in phrase.split()} | {"or", "not", "free", "'s", "#", "-"}
)


@given(
    st.lists(st.lists(st.sampled_from(VOCABULARY), max_size=9).map(" ".join), min_size=20, max_size=20),
    st.booleans(),
)
def test_any_words_are_read_and_reading_the_reading_changes_nothing(phrases, words):
    for phrase in phrases:
        first = Understanding(Query(relations=[phrase]), LIBRARY, words, words).understood
        again = Query(sketch=first.sketch, relations=first.relations, text=first.text, avoid=first.avoid)
        assert Understanding(again, LIBRARY, words, words).understood == first


@pytest.mark.parametrize(
    ("picked", "word"),
    [("#ff0000", "red"), ("#22cc22", "green"), ("#00aaff", "blue"), ("#00f", "blue"), ("#ff0", "yellow")],
)
def test_a_pure_colour_names_a_hue(picked, word):
    distances = {name: colour_distance(parse_colour(picked), parse_colour(name)) for name in WORDS}
    assert min(distances, key=distances.get) == word and distances[word] < 0.06


def test_a_dull_colour_stays_as_it_was_picked():
    assert parse_colour("#808078") == pytest.approx(np.array([128, 128, 120]) / 255, abs=0.005)


@given(st.floats(0, 50), st.floats(0, 50), st.floats(weights.EVEN_LABEL / 4, 40))
def test_a_score_falls_with_the_cost_and_is_one_half_at_the_even_cost(one, other, even):
    assert 0 <= score(max(one, other), even) <= score(min(one, other), even) <= 1
    assert (score(0, even), score(even, even)) == (1, 0.5)
