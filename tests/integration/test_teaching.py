import shutil
import threading

import pytest
from pictures import HIGH, LOW, encoded, sample, scene, write_labelled_set
from running import cli, cli_json, names

from cbir import BadInput
from cbir.commands.choices import CHOICES

WALL = [0.05, 0.25, 0.35, 0.75]


def label_at(photos, image, x, y):
    seen = photos.describe(image)
    rows, columns = seen.region_map.shape
    return seen.regions[seen.region_map[int(y * rows), int(x * columns)]].label


def known(photos):
    return {label.name: label.photos for label in photos.labels()}


def test_evaluate_reports_on_the_users_own_set(photos, tmp_path):
    folder = write_labelled_set(tmp_path / "test", 6, seed=50)
    report = cli_json("evaluate", folder)
    assert report["pixel_accuracy"] > 95 and report["mean_iou"] > 90 and report["after"]["false"] == 0
    assert "Pixel accuracy on 6 photos" in cli("evaluate", folder)


def test_a_pattern_from_one_region_finds_its_like_and_relabels_without_files(photos, ids, monkeypatch):
    cli("patterns", "delete", "bricks")
    assert label_at(photos, ids["wall-right"], 0.8, 0.5) != "brick"
    monkeypatch.delattr("cbir.analysis.analyse.analyse")
    cli("patterns", "learn", "Wall", f"{ids['wall-left']}:{','.join(map(str, WALL))}")
    assert [label_at(photos, ids["wall-right"], x, 0.7) for x in (0.8, 0.2)] == ["Wall", "grass"]
    assert (
        names(photos.search(sketch=[{"label": "walls", "box": [0.65, 0.25, 0.95, 0.75]}]))[0] == "wall-right"
    )
    assert photos.status().stale_labels == 0


def test_a_counter_example_takes_the_label_away(photos, ids):
    photos.patterns.teach("brick", [], against=[{"photo": ids["yard"], "box": HIGH}])
    assert label_at(photos, ids["yard"], 0.5, 0.2) != "brick"
    assert label_at(photos, ids["wall-left"], 0.2, 0.5) == "brick"


def test_a_correction_outlives_relabelling_the_file_and_the_segmenter(empty, tmp_path):
    file = tmp_path / "photos/meadow.jpg"
    file.parent.mkdir()
    file.write_bytes(data := encoded(scene("sky", ("grass", LOW))[0]))
    cli("ingest", file.parent)
    cli("patterns", "correct", f"{empty.search(top=10_000)[0].id}:0,0,1,0.5", "River")
    cli("patterns", "rename", "water", "aqua")
    file.unlink()
    (file.parent / "other.jpg").write_bytes(encoded(sample("cat")))
    cli("ingest", file.parent)
    file.write_bytes(data)
    cli("ingest", file.parent, "--segmenter", "layers", "--encoder", "none")
    assert label_at(empty, 1, 0.5, 0.2) == label_at(empty, file, 0.5, 0.2) == "aqua"
    (hit,) = empty.search(sketch=[{"label": "aqua", "box": HIGH}], top=1)
    assert names([hit]) == ["meadow"]


def test_a_region_can_be_corrected_to_unknown_and_back(photos, ids):
    for label in None, "grass":
        photos.patterns.correct({"photo": ids["meadow"], "box": HIGH}, label)
        assert label_at(photos, ids["meadow"], 0.5, 0.2) == label


def test_what_was_taught_survives_a_change_of_encoder_without_its_files(empty, scenes, tmp_path):
    cli("ingest", scenes)
    cli("patterns", "teach", write_labelled_set(tmp_path / "set"), "--replace")
    shutil.rmtree(tmp_path / "set")
    wall = next(photo.id for photo in empty.search(top=10_000) if "wall-left" in photo.path)
    empty.patterns.delete("brick")
    empty.patterns.rename("grass", "lawn")
    empty.patterns.teach("wall", [{"photo": wall, "box": WALL}])
    cli("configure", "--encoder", "none")
    assert empty.status().pending == 7 and names(empty.search(image=scenes / "yard.jpg"))[0] == "yard"
    cli("ingest")
    assert set(known(empty)) == {"sky", "lawn", "gravel", "wall"}
    assert [label_at(empty, scenes / "two-walls.jpg", *at) for at in ((0.8, 0.5), (0.5, 0.9))] == [
        "wall",
        "lawn",
    ]


@pytest.mark.parametrize(
    ("choice", "value"), [(c, v) for c, (values, _) in CHOICES.items() for v in values[1:]]
)
def test_every_variant_can_be_chosen_and_has_starter_patterns(empty, samples, choice, value):
    assert cli_json("configure", f"--{choice}", value)[choice] == value
    assert label_at(empty, samples / "pagoda.jpg", 0.9, 0.1) == "sky"


def test_the_svm_recogniser_learns_a_set(photos, ids):
    cli("configure", "--recogniser", "svm", "--refinement", "skyline")
    assert not any(pattern.features for pattern in photos.state.library.patterns)
    seen = photos.describe(ids["wall-left"])
    assert {region.label for region in seen.regions if region.area > 0.05} == {"sky", "grass", "brick"}
    assert min(c.possibility for region in seen.regions for c in region.candidates) >= 0.2999


def test_export_and_import_carry_a_pattern(photos, ids, tmp_path):
    before = known(photos)
    (tmp_path / "all.toml").write_text(cli("patterns", "export"))
    cli("patterns", "delete", "sky")
    assert "sky" not in known(photos)
    cli("patterns", "import", tmp_path / "all.toml", "--replace")
    assert known(photos) == before


def test_a_written_pattern_is_imported(photos, ids):
    photos.patterns.import_(
        '[[pattern]]\nname = "red"\nfeatures = {red = [0.7, 1], area = ["average", 0.01]}', True
    )
    assert photos.state.library.pattern("red").features["area"][0] == pytest.approx(0.05, abs=0.001)
    assert label_at(photos, ids["yard"], 0.5, 0.2) == "red"


def test_rules_can_be_read_and_edited(photos, tmp_path):
    assert '["grass", "above", "sky", -' in cli("patterns", "rules")
    (tmp_path / "rules.toml").write_text(
        'rules = [["Bricks", "surrounds", "sky", 0.5]]\n[skyline]\nbelow = ["gravel"]'
    )
    cli("patterns", "rules", "--load", tmp_path / "rules.toml")
    assert (
        '[\n  ["brick", "surrounds", "sky", 0.5],\n]' in (said := cli("patterns", "rules"))
        and '["gravel"]' in said
    )
    with pytest.raises(BadInput, match="Did you mean 'sky'"):
        photos.patterns.set_rules('rules = [["skye", "above", "grass", 1]]')


def test_an_unknown_thing_in_several_photos_is_offered_for_naming(photos, ids):
    photos.patterns.delete("brick")
    walls = {ids[name] for name in ("wall-left", "wall-right", "two-walls", "yard")}
    group = next(g for g in photos.patterns.suggestions() if {part.photo for part in g.examples} <= walls)
    assert f"cbir patterns learn NAME {group.examples[0].photo}:" in cli("patterns", "suggest")
    photos.patterns.teach("wall", group.examples)
    found = {i for i in ids.values() if "wall" in {region.label for region in photos.describe(i).regions}}
    assert walls - {ids["yard"]} <= found <= walls


def test_the_tree_names_the_telling_features(photos):
    tree = cli("patterns", "tree", "sky", "grass")
    assert "class: sky" in tree and "class: grass" in tree and "Telling features: none" not in tree


def test_search_works_while_the_library_changes(photos):
    renamer = threading.Thread(
        target=lambda: [photos.patterns.rename(f"n{n}" if n else "brick", f"n{n + 1}") for n in range(8)]
    )
    renamer.start()
    while renamer.is_alive():
        assert (
            names(photos.search(sketch=[{"label": "sky", "box": HIGH}, {"label": "grass", "box": LOW}]))[0]
            == "meadow"
        )
    assert known(photos)["n8"] >= 4


def test_a_failed_teaching_changes_nothing(photos, tmp_path):
    before, folder = photos.state, write_labelled_set(tmp_path / "set", 3)
    (folder / "images/2.jpg").write_text("oops")
    assert "2.jpg" in cli("patterns", "teach", folder, "--replace", fails=True)
    assert "has no label" in cli("patterns", "teach", tmp_path, fails=True)
    assert "already" in cli("patterns", "rename", "sky", "Grass", fails=True)
    assert "no region 99" in cli("patterns", "learn", "thing", "1:99", fails=True)
    assert photos.state == before


def test_a_loose_box_means_the_thing_and_not_its_background(photos, ids):
    photos.patterns.teach("patch", [{"photo": ids["island"], "box": [0.15, 0.15, 0.85, 0.85]}])
    assert [label_at(photos, ids["island"], x, 0.5) for x in (0.5, 0.22, 0.78)] == ["patch", "grass", "grass"]
