"""Teaching from other tools' sets."""

import labelling_tools as tools
from labelling_tools import write
from pictures import encoded, sample
from running import cli, cli_json, names


def test_boxes_teach_what_they_hold_and_not_what_lies_around(empty, scenes, tmp_path):
    tools.yolo(tmp_path / "set")
    cli("ingest", scenes)
    assert "brick, gravel" in cli("patterns", "teach", tmp_path / "set", "--replace")
    assert set(names(empty.search(relations="bricks", top=4))) >= {"wall-left", "wall-right", "two-walls"}
    assert "meadow" not in names(empty.search(filters={"present": "brick"}))
    report = cli_json("evaluate", tmp_path / "set")
    assert report["pixel_accuracy"] > 80 and report["objects"]["brick"]["average_precision"] == 100


def test_a_folder_for_each_class_teaches_what_outlasts_a_change_of_method(everyday, tmp_path):
    for kind, name in {"my pet": "cat", "my drink": "coffee", "my bike": "motorcycle"}.items():
        for turn in -10, 10:
            write(tmp_path / f"set/{kind}/{turn}.jpg", encoded(sample(name).rotate(turn)))
    everyday.patterns.teach_set(tmp_path / "set")
    for features in "all", "appearance":
        everyday.patterns.configure(features=features)
        hit, *_ = everyday.search(relations="my drink", filters={"present": "my drink"})
        assert hit.path.endswith("coffee.jpg")
    assert "my pet" in cli("evaluate", tmp_path / "set")


def test_a_box_around_a_thing_teaches_the_detector(everyday, tmp_path):
    (cup,) = [one for one in everyday.describe(sample("coffee")).objects if "cup" in one.labels][:1]
    x0, y0, x1, y1 = cup.box
    for name in "coffee", "cat", "rocket":
        write(tmp_path / f"set/{name}.jpg", encoded(sample(name)))
    write(tmp_path / "set/coffee.txt", f"0 {(x0 + x1) / 2} {(y0 + y1) / 2} {x1 - x0} {y1 - y0}")
    write(tmp_path / "set/classes.txt", "heirloom")
    everyday.patterns.teach_set(tmp_path / "set")
    (hit,) = everyday.search(relations="heirloom", filters={"present": "heirloom"})
    assert hit.why.matches[0].detection is not None and hit.path.endswith("coffee.jpg")
