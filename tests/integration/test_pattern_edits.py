"""What users taught outlives imports, renames and deletions, in each interface."""

import os

import pytest
from cbir.web.access import Access
from cbir.web.app import create_app
from pictures import HIGH, LOW
from running import cli, names

from cbir import BadInput

RED_BRICK = '[[pattern]]\nname = "Bricks"\nfeatures = {red = [0.7, 1]}'


@pytest.fixture
def client(photos):
    client = create_app(photos, Access("token")).test_client()
    client.get("/?token=token")
    return client


def test_export_delete_and_import_restore_the_starters_water(empty, tmp_path):
    before = empty.labels(), empty.patterns.rules()
    (tmp_path / "water.toml").write_text(cli("patterns", "export", "water"))
    for restoring in ["import", tmp_path / "water.toml"], ["starter"]:
        cli("patterns", "delete", "water")
        assert '"water", "' not in empty.patterns.rules().partition("[skyline]")[0]
        cli("patterns", *restoring)
        assert (empty.labels(), empty.patterns.rules()) == before


def test_editing_the_rules_spares_those_of_a_deleted_pattern(empty):
    before, text = set(empty.state.library.active_rules), empty.patterns.export("water")
    empty.patterns.delete("water")
    empty.patterns.set_rules(empty.patterns.rules())
    empty.patterns.import_(text[text.index("[[pattern]]") :])
    assert set(empty.state.library.active_rules) == before


def test_a_taught_pattern_is_replaced_only_when_asked(photos, client, tmp_path):
    before, file = photos.state, tmp_path / "brick.toml"
    file.write_text(RED_BRICK)
    with pytest.raises(BadInput, match="its own 'brick'"):
        photos.patterns.import_(RED_BRICK)
    assert "--overwrite" in cli("patterns", "import", file, fails=True)
    assert client.post("/api/patterns/import", data=RED_BRICK).status_code == 400
    assert client.post("/api/patterns/import?dry_run=true", data=RED_BRICK).json["replaced"] == ["brick"]
    assert photos.state == before

    exported = photos.patterns.export("brick")
    assert photos.patterns.import_(exported).replaced == []
    assert photos.state.library.pattern("brick").origin == "set"
    assert "Replaced the existing brick" in cli("patterns", "import", file, "--overwrite")
    assert client.post("/api/patterns/import?overwrite=true", data=exported).json["replaced"] == ["brick"]


def test_a_starter_pattern_is_replaced_with_a_word_and_can_be_had_back(empty):
    before = empty.labels()
    assert empty.patterns.import_(RED_BRICK.replace("Bricks", "door")).replaced == ["door"]
    empty.patterns.delete("door")
    assert empty.patterns.add_starter() == ["door"] and empty.labels() == before


def test_a_saved_search_keeps_its_meaning_while_two_patterns_swap_names(photos, client):
    query = {
        "sketch": [{"label": "sky", "box": HIGH}],
        "relations": "sky above grass",
        "filters": {"present": ["grass"]},
    }
    assert client.post("/api/searches", json={"name": "mine", "page": "/sketch", "query": query}).json["done"]
    found = names(photos.search(**query))
    for name, new_name in ("sky", "spare"), ("grass", "sky"), ("spare", "grass"):
        photos.patterns.rename(name, new_name)
        (saved,) = client.get("/api/searches").json["searches"]
        assert names(photos.search(**saved["query"])) == found


def test_a_former_name_answers_searches_and_can_be_taught_anew(photos, ids):
    found = names(photos.search(relations="grass"))
    photos.patterns.rename("grass", "lawn")
    photos.patterns.import_(photos.patterns.export(), replace=True)
    assert names(photos.search(relations="grass")) == found
    assert "former name of 'lawn'" in cli("patterns", "delete", "grass", fails=True)
    assert photos.patterns.teach("grass", [{"photo": ids["meadow"], "box": LOW}]) == "grass"
    assert {"grass", "lawn"} <= {label.name for label in photos.labels()}


def test_a_rename_doesnt_take_the_annotations_of_a_deleted_class(photos):
    def annotations():
        with photos.database.transaction() as session:
            return set(session.column("annotation_names"))

    photos.patterns.delete("brick")
    before = annotations()
    photos.patterns.rename("grass", "brick")
    assert len(annotations()) == len(before)
    photos.patterns.rename("brick", "grass")
    assert annotations() == before


@pytest.mark.parametrize("folder", ["x" * 300, "a\0b", "~nosuchuser/set"], ids=["long", "NUL", "no user"])
def test_a_path_that_the_system_refuses_is_told_why(empty, folder):
    with pytest.raises(BadInput, match=r"too long|NUL|no user"):
        empty.patterns.teach_set(folder)


def test_masks_that_cant_be_listed_are_not_taken_for_none(empty, labelled_set, monkeypatch):
    def refuse(path):
        raise PermissionError(13, "Permission denied", os.fspath(path))

    monkeypatch.setattr("pathlib.Path.iterdir", refuse)  # Modes don't stop root.
    with pytest.raises(BadInput, match="masks: Permission denied"):
        empty.patterns.teach_set(labelled_set)
