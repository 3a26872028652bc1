"""Edits of the library, each followed by its opposite."""

import random

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from cbir.recognition import editing, importing, pattern_file
from cbir.recognition.library import Library
from cbir.recognition.pattern import Pattern
from cbir.recognition.rules import Rule
from cbir.recognition.starter import _shipped, starter_library, with_starter
from cbir.teaching.renaming import Move

STARTER = starter_library("dinov2")
REGIONAL = _shipped("dinov2-patterns")  # The whole vocabulary would make hundreds of edits slow.
SMALL = replace(
    REGIONAL, patterns=tuple(replace(p, detector=STARTER.pattern(p.name).detector) for p in REGIONAL.patterns)
)
RED = {"red": (1, 1)}


def read(library, text):
    return editing.linked(library, importing.imported(library, pattern_file.parse(text), None)[0])


def add(library, name):
    return editing.linked(library, library.with_patterns([Pattern(name, origin="regions", features=RED)]))


def rename(library, name, new_name):
    return editing.linked(library, editing.renamed(library, library.pattern(name), new_name))


def delete(library, name):
    return editing.linked(library, editing.without(library, library.pattern(name)))


def add_starter(library):
    return editing.linked(library, with_starter(library)[0])


def seen(library):
    """What users can tell of a library, whatever its patterns' ids and order."""
    groups = zip(library.patterns, library.skyline_groups, strict=True)
    patterns = {
        p.name: (library.lineage(p), p.synonyms, p.origin == "starter", p.numbers, group)
        for p, group in groups
    }
    return library.labels, patterns, library.active_rules


def forgetful(library, name):
    """The library with no trace of a pattern, as cbir 0.4 stored it after a deletion."""
    library = delete(library, name)
    patterns = tuple(replace(p, deleted_parents=()) for p in library.patterns)
    return replace(library, patterns=patterns, rules=replace(library.rules, pairs=library.active_rules))


@pytest.mark.parametrize("seed", range(12))
def test_each_edit_is_undone_by_its_opposite(seed):
    chance = random.Random(seed)
    library = read(SMALL, 'rules = [["animal", "above", "sky", -1], ["chair", "beside", "furniture", 1]]')
    often = ["water", "sea", "ground", "road", "chair", "cow", "tree", "sky"]
    for step in range(8):
        name = chance.choice([n for n in often if library.named(n)] or [library.patterns[0].name])
        offered = ["animal", "furniture", "river", "vegetation", f"new {step}", *often]
        free = chance.choice([n for n in offered if not library.named(n)])
        text = pattern_file.export_patterns(library, [name])
        assert seen(read(delete(library, name), text)) == seen(library)
        assert seen(rename(rename(library, name, free), free, name)) == seen(library)
        assert seen(delete(add(library, free), free)) == seen(library)
        assert seen(read(library, pattern_file.export_patterns(library))) == seen(library)
        library = chance.choice([rename(library, name, free), add(library, free), delete(library, name)])
        library = msgspec.json.decode(msgspec.json.encode(library), type=Library)


@pytest.mark.parametrize("seed", range(4))
def test_deletions_are_undone_in_any_order(seed):
    names, library, files = ["water", "sea", "wave", "ground", "road", "sky"], STARTER, []
    chance = random.Random(seed)
    for name in chance.sample(names, len(names)):
        files.append(pattern_file.export_patterns(STARTER, [name]))
        library = delete(library, name)
    assert not set(names) & set(library.labels) and '["water", "above"' not in pattern_file.export_rules(
        library
    )
    assert seen(add_starter(library)) == seen(STARTER)
    for text in chance.sample(files, len(files)):
        library = read(library, text)
    assert seen(library) == seen(STARTER)


@pytest.mark.parametrize("name", ["water", "sea", "ground"])
def test_a_library_with_no_trace_of_a_pattern_gets_its_rules_and_kinds(name):
    assert seen(add_starter(forgetful(STARTER, name))) == seen(STARTER)
    library = read(forgetful(STARTER, name), pattern_file.export_patterns(STARTER, [name]))
    assert seen(library)[:2] == seen(STARTER)[:2] and set(library.active_rules) == set(STARTER.active_rules)


def test_an_export_needs_none_of_the_other_patterns_in_its_rules():
    library = read(Library("dinov2"), pattern_file.export_patterns(STARTER, ["water"]))
    assert library.labels == ["water"] and not library.active_rules
    assert set(add_starter(library).active_rules) == set(STARTER.active_rules)


def test_the_starter_leaves_alone_what_the_user_changed():
    library = replace(STARTER, rules=replace(STARTER.rules, pairs=(Rule("sky", "above", "cow", 1),)))
    library = rename(library, "cow", "Daisy Belle")
    assert with_starter(library) == (library, [])


def test_a_parent_outlives_a_pattern_that_cbir_0_4_stored_under_its_name():
    stored = STARTER.with_patterns([Pattern("animal", origin="regions", features=RED)])
    assert seen(delete(stored, "animal")) == seen(STARTER)
    lost = tuple(replace(p, parent=None) if p.parent == "animal" else p for p in STARTER.patterns)
    assert seen(add_starter(replace(STARTER, patterns=lost))) == seen(STARTER)


def test_the_rules_of_a_deleted_pattern_dont_pass_to_one_with_that_synonym():
    library = read(add(SMALL, "river"), 'rules = [["river", "above", "sky", 1]]')
    np.testing.assert_array_equal(delete(library, "river").evaluation, SMALL.evaluation)


def test_a_former_name_finds_its_pattern_until_another_takes_it():
    library = rename(rename(SMALL, "cow", "ox"), "ox", "bull")
    assert library.label("Cows") == library.label("ox") == "bull" and "cow" not in library.labels
    assert add(library, "cow").label("cow") == "cow"
    assert not delete(add(library, "cow"), "cow").members("cow")
    assert not delete(library, "bull").members("cow")


@pytest.mark.parametrize(
    ("typed", "rewritten"),
    [
        ("No Roads", "no lane"),
        ("sky above road,  road sign beside a road", "sky above lane, road sign beside a lane"),
        ("Sky ABOVE tree; grey road on the left", "sky above tree; grey lane on the left"),
        ("road sign and railroad", "road sign and railroad"),
    ],
)
def test_a_query_follows_its_pattern_when_the_name_passes_on(typed, rewritten):
    def query(name, text):
        relations = [text, {"subject": name, "relation": "above", "object": 0}]
        return {
            "sketch": [{"label": name}],
            "relations": relations,
            "filters": {"absent": name},
            "text": "road",
        }

    before = rename(STARTER, "road", "lane")
    assert Move(STARTER, before).query(query("road", typed)) == query("road", typed)
    assert Move(before, add(before, "road")).query(query("road", typed)) == query("lane", rewritten)
