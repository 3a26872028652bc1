"""Every change to the library is listed, and can be undone."""

import pytest
from msgspec.structs import replace
from pictures import HIGH, LOW
from running import cli, cli_json

from cbir import NotFound

CHANGES = {
    "Taught “lawn”": lambda patterns, part: patterns.teach("lawn", [part]),
    "Narrowed “grass”": lambda patterns, part: patterns.teach("grass", [], [part]),
    "Corrected a part": lambda patterns, part: patterns.correct(part, "gravel"),
    "Renamed “brick”": lambda patterns, _: patterns.rename("brick", "wall"),
    "Deleted “brick”": lambda patterns, _: patterns.delete("brick"),
    "Imported “red”": lambda patterns, _: patterns.import_(
        '[[pattern]]\nname = "red"\nfeatures = {red = [1, 1]}'
    ),
    "Changed the spatial rules": lambda patterns, _: patterns.set_rules("rules = []"),
}


def everything(photos):
    """The library, and how every photo is labelled."""
    labels = [
        [(region.label, region.corrected) for region in photos.describe(hit.id).regions]
        for hit in photos.search(top=100)
    ]
    return replace(photos.state.library, last_id=0), labels  # An id is never used twice.


@pytest.mark.parametrize("what", CHANGES)
def test_undoing_a_change_brings_back_all_that_was(photos, ids, what):
    photos.patterns.correct({"photo": ids["meadow"], "box": LOW}, "brick")
    before = everything(photos)
    CHANGES[what](photos.patterns, {"photo": ids["meadow"], "box": LOW})
    assert everything(photos) != before and photos.patterns.history()[0].what.startswith(what)
    assert len(photos.patterns.undo()) == 1
    assert everything(photos) == before


def test_undoing_goes_back_through_later_changes_even_after_a_restore(photos, ids, tmp_path):
    before, known = everything(photos), len(photos.patterns.history())
    for change in [*list(CHANGES.values())[:4], lambda patterns, _: patterns.delete("wall")]:
        change(photos.patterns, {"photo": ids["desert"], "box": HIGH})
    cli("backup", tmp_path / "backup")
    cli("restore", tmp_path / "backup", "--replace")
    listed = cli_json("patterns", "history")
    assert len(listed) == known + 5
    assert cli("patterns", "undo", listed[4]["id"]).count("Undone") == 5
    assert everything(photos) == before


def test_what_changed_nothing_is_not_listed_and_there_may_be_nothing_to_undo(empty):
    empty.patterns.add_starter()
    assert empty.patterns.history() == []
    with pytest.raises(NotFound, match="nothing to undo"):
        empty.patterns.undo()
