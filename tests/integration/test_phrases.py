"""Phrases, weak matches and marks, from the query to the answer."""

import msgspec
import pytest
from click.testing import CliRunner
from pictures import HIGH
from running import cli_json, names

from cbir.cli import main
from cbir.query import GOOD


def good(photos, **query):
    return names(photos.search(min_score=GOOD, **query))


@pytest.mark.parametrize(
    ("phrase", "wanted"),
    [
        ("two bricks", "two-walls"),
        ("sky between two bricks", "two-walls"),
        ("bricks on both sides", "two-walls"),
        ("there's a brick on the right-hand side, but none of the bricks on the left", "wall-right"),
        ("grass without bricks or gravel", "meadow"),
        ("a close-up of bricks", "yard"),
        ("small gravel in the middle", "island"),
    ],
)
def test_a_phrase_finds_its_scene(photos, phrase, wanted):
    assert names(photos.search(relations=phrase))[0] == wanted


def test_a_count_is_exact_and_a_space_can_be_empty(everyday):
    assert good(everyday, relations="two cats")[0] == "cat-cat"
    assert names(everyday.search(relations="one cat"))[0] != "cat-cat"
    assert "cat-person" in good(everyday, relations="a cat on the left")
    assert "cat-person" not in good(everyday, relations="a cat on the left, empty space on the right")


def test_what_was_understood_is_a_query_that_finds_the_same(photos):
    page = photos.page(relations="a mossy brick left of some grass, maybe gravel, no sky at the bottom")
    assert page.ignored == ["mossy"] and [one.label for one in page.understood.sketch][:2] == [
        "brick",
        "grass",
    ]
    assert photos.search(**msgspec.to_builtins(page.understood)) == page.results
    assert cli_json("search", "mossy brick")["ignored"] == ["mossy"]


def test_an_unknown_label_does_not_sink_a_sketch(photos):
    page = photos.page(sketch=[{"label": "zorb", "box": HIGH}, {"label": "sky", "box": HIGH}])
    assert page.ignored == ["zorb"] and page.results == photos.search(sketch=[{"label": "sky", "box": HIGH}])


def test_the_command_says_what_it_read_and_sets_weak_matches_apart(photos):
    some, none = (
        CliRunner().invoke(main, ["search", *one])
        for one in (["mossy gravel"], ["no sky", "--present", "sky"])
    )
    assert (
        some.stderr == "Understood: gravel\nIgnored: mossy\n"
        and "None of these is a good match" in none.stderr
    )
    above, below = (part.splitlines()[1:] for part in some.stdout.split("weak:"))
    assert min(float(line[:5]) for line in above) >= GOOD > max(float(line[:5]) for line in below)


def test_a_wrong_colour_costs_less_than_a_wrong_thing(photos):
    hits = photos.search(sketch=[{"label": "brick", "colour": "#00aaff"}])
    assert set(names(hits[:4])) == {"yard", "wall-left", "wall-right", "two-walls"}
    assert good(photos, sketch=[{"label": "grass", "colour": "#22cc22"}])


def test_a_wrong_mark_never_lifts_a_photo_that_lacks_what_is_sought(photos, ids):
    assert set(names(photos.search(relations="brick", wrong=[ids["wall-left"]], top=3))) == {
        "yard",
        "wall-right",
        "two-walls",
    }


def test_layout_means_the_same_things_in_the_same_places(photos, ids):
    hits = photos.search(photo=ids["wall-left"], balance={"content": 0.1, "colour": 0, "layout": 1})
    assert names(hits).index("two-walls") < names(hits).index("wall-right")
    assert {match.name for match in hits[0].why.matches} == {"sky", "grass", "brick"}


@pytest.mark.parametrize("text", ["asdfgh", "a penguin"])
def test_what_no_photo_shows_has_no_good_match(words_on, text):
    assert good(words_on, text=text) == [] == good(words_on, relations=text)
    assert good(words_on, relations="a cat") == ["cat"]
