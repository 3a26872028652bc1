import json

import pytest
from pictures import HIGH, LOW, encoded, sample
from running import cli, cli_json, names

from cbir import BadInput

LEFT, RIGHT = [0.05, 0.25, 0.35, 0.75], [0.65, 0.25, 0.95, 0.75]


def sketch(**boxes):
    return [{"label": label, "box": box} for label, box in boxes.items()]


def test_a_smaller_copy_finds_its_photo_first(photos):
    hits = photos.search(image=encoded(sample("pagoda").reduce(2), quality=50), top=5)
    assert names(hits)[0] == "pagoda"
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert len(hits) == 5 and 0 <= hits[-1].score < 0.7 < hits[0].score <= 1


def test_a_photo_of_the_collection_gives_what_its_file_gives(photos, ids, samples):
    assert photos.search(photo=ids["cat"]) == photos.search(image=samples / "cat.jpg")


@pytest.mark.parametrize(
    ("drawn", "wanted"),
    [
        (sketch(sky=HIGH, grass=LOW), "meadow"),
        (sketch(sky=HIGH, gravel=LOW), "desert"),
        (sketch(sky=HIGH, grass=LOW, brick=LEFT), "wall-left"),
        (sketch(sky=HIGH, grass=LOW, brick=RIGHT), "wall-right"),
        (sketch(brick=LEFT) + sketch(brick=RIGHT), "two-walls"),
    ],
)
def test_a_sketch_finds_its_scene(photos, drawn, wanted):
    assert names(photos.search(sketch=drawn))[0] == wanted


def test_the_command_prints_what_python_finds(photos, tmp_path):
    (tmp_path / "sketch.json").write_text(json.dumps(sketch(Skies=HIGH, grass=LOW)), "utf-8-sig")
    printed = cli_json("search", "--sketch", tmp_path / "sketch.json", "--top", 3)["results"]
    hits = photos.search(sketch=sketch(sky=HIGH, grass=LOW), top=3)
    assert [(hit["path"], hit["score"]) for hit in printed] == [(hit.path, hit.score) for hit in hits]
    assert "meadow.jpg" in cli("search", "--sketch", tmp_path / "sketch.json").splitlines()[1]


def test_describe_maps_places_to_labels(photos, scenes):
    seen = photos.describe(scenes / "meadow.jpg")
    assert [seen.regions[seen.region_map[row, 0]].label for row in (0, -1)] == ["sky", "grass"]
    for candidate in (candidate for region in seen.regions for candidate in region.candidates):
        assert 0 <= candidate.necessity <= candidate.possibility <= 1
        assert candidate.hesitation == candidate.possibility - candidate.necessity


def test_the_starter_library_works_at_once(empty, samples):
    seen = empty.describe(samples / "pagoda.jpg")
    assert seen.regions[seen.region_map[0, -1]].label == "sky"
    assert "flower" in {region.label for region in empty.describe(samples / "flower.jpg").regions}
    assert empty.search(sketch=sketch(vegetation=LOW)) == []


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"sketch": sketch(gras=LOW)}, "Did you mean 'grass'"),
        ({"sketch": sketch(sky=[0, 0, 320, 240])}, "fractions of the photo"),
        ({"sketch": sketch(sky=[0.5, 0, 0.2, 1])}, "x0 < x1"),
        ({"sketch": sketch(sky=[0, 0, float("nan"), 1])}, "fractions of the photo"),
        ({"sketch": sketch(sky=[0, 0, 1])}, "just 4 items"),
        ({"image": b"plain words"}, "not an image"),
        ({"image": "missing.jpg"}, "missing.jpg: No such file"),
        ({"photo": 999}, "no photo number 999"),
        ({"photo": 1, "top": 0}, "top"),
        ({"photo": 1, "tpo": 1}, "tpo"),
        ({"photo": 1, "top": 10_001}, "at most 10,000"),
        ({"photo": 1, "top": 10, "offset": 9_999}, "at most 10,000"),
        ({"box": HIGH}, "either an image or a photo"),
        ({"sketch": sketch(sky=HIGH) * 13}, "at most 12 items"),
        ({"sketch": [{"label": "sky", "outline": [[0, 0]] * 100_000}]}, "at most 500 items"),
        ({"sketch": [{"box": HIGH}]}, "needs a label"),
        ({"sketch": [{"colour": "reddish"}]}, "not a colour"),
        ({"relations": "skyy"}, "No pattern is called 'skyy'. Did you mean 'sky'"),
        ({"relations": "there is a"}, "names nothing"),
        ({"sketch": [{"label": "sky", "count": 5}] * 3}, "at most 12 objects"),
        ({"relations": [{"subject": 0, "relation": "above", "object": "sky"}]}, "0 isn't one"),
        ({"filters": {"taken": "01/02/2024"}}, "not a date"),
        ({"filters": {"size": "huge"}}, "not a size"),
        ({"wrong": [1]}, "only says what is wrong"),
    ],
)
def test_a_bad_query_is_told_why(photos, query, message):
    with pytest.raises(BadInput, match=message):
        photos.search(**query)
