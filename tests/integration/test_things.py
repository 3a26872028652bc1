"""Things in everyday photos, with the library as it ships: found, explained, corrected and taught."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pictures import encoded, sample
from running import cli, cli_json, eventually, names

from cbir import NotFound
from cbir.analysis.boxes import overlap
from cbir.analysis.features import NAMES
from cbir.cataloguing import relabel_photos

CUP = [0.29, 0.05, 0.69, 0.75]  # In the photo of coffee.
LEFT, RIGHT = [0, 0.1, 0.5, 0.9], [0.5, 0.1, 1, 0.9]


def thing(photos, photo, label):
    return max(
        (one for one in photos.describe(photo).objects if label in one.labels and one.detection),
        key=lambda one: one.candidates[0].possibility,
    )


def bearing(photos, label):
    return sorted(names(photos.search(filters={"present": label}, top=100)))


def test_things_are_found_by_name_in_their_boxes(everyday):
    for word, wanted in ("cups", "coffee"), ("motorbike", "motorcycle"):
        assert names(cli_json("search", word)["results"])[0] == wanted
    (hit,) = everyday.search(sketch=[{"label": "cup", "box": [0.25, 0.1, 0.65, 0.7]}], top=1)
    (match,) = hit.why.matches
    assert overlap(np.array([match.box]), np.array([CUP])) > 0.6 and match.regions
    assert everyday.describe(hit.id).outlines[match.detection] and 0 <= match.necessity <= match.possibility
    assert bearing(everyday, "cup") == ["coffee"] and "cat" in bearing(everyday, "animal")


def test_sides_tell_two_photos_of_the_same_things_apart(everyday):
    assert names(everyday.search(relations="a cat on the left, a person on the right", top=1)) == [
        "cat-person"
    ]
    assert names(everyday.search(relations="person left of cat", top=1)) == ["person-cat"]
    (hit,) = everyday.search(sketch=[{"label": "cat", "box": RIGHT}, {"label": "person", "box": LEFT}], top=1)
    cat, person = hit.why.matches
    assert names([hit]) == ["person-cat"] and cat.box[0] > 0.4 and person.box[2] < 0.6


def test_two_things_of_one_kind_need_two_detections(everyday):
    two, one = everyday.search(sketch=[{"label": "cat"}] * 2, top=2)
    assert names([two]) == ["cat-cat"] and two.score > 1.1 * one.score
    assert sorted(match.box[0] > 0.4 for match in two.why.matches) == [False, True]


def test_an_object_has_a_box_an_outline_features_and_candidates(everyday, samples):
    cup = thing(everyday, samples / "coffee.jpg", "cup")
    corners = np.array(cup.outline)
    assert (corners >= np.subtract(cup.box[:2], 0.02)).all() and (corners <= np.add(cup.box[2:], 0.02)).all()
    assert list(cup.features) == list(NAMES) and cup.features["area"] == pytest.approx(cup.area)
    assert cup.features["red"] > cup.features["blue"] and cup.features["solidity"] > 0.8
    assert all(one.hesitation == pytest.approx(one.possibility - one.necessity) for one in cup.candidates)
    assert cup.box in [one["box"] for one in cli_json("describe", samples / "coffee.jpg")["objects"]]
    assert "cup" in cli("describe", samples / "coffee.jpg")


def test_a_thing_is_listed_once(everyday, everyday_ids):
    listed = [everyday.describe(everyday_ids[name]).objects for name in ("cat", "cat-person")]
    assert [sum("cat" in one.labels for one in objects) for objects in listed] == [1, 1]


def test_a_photos_own_sketch_has_its_things_and_finds_it(everyday, everyday_ids):
    sketch = everyday.sketch_of(everyday_ids["cat-person"])
    lineages = [
        everyday.state.library.lineage(everyday.state.library.pattern(one["label"])) for one in sketch
    ]
    assert {"cat", "person"} <= {name for lineage in lineages for name in lineage}
    assert names(everyday.search(sketch=sketch, top=1)) == ["cat-person"]


def test_a_box_around_a_thing_searches_for_that_thing(everyday, everyday_ids):
    photo = everyday_ids["cat-person"]
    hits = everyday.search(photo=photo, box=thing(everyday, photo, "cat").box, top=4)
    assert set(names(hits)) == {"cat", "cat-cat", "cat-person", "person-cat"}
    assert all(hit.why.matches[0].detection for hit in hits)


def test_a_correction_changes_one_thing_and_no_pattern(everyday, everyday_ids):
    photo, library = everyday_ids["cat-person"], everyday.state.library
    regions, cat = everyday.describe(photo).regions, thing(everyday, photo, "cat")
    everyday.patterns.correct({"photo": photo, "box": cat.box}, "rabbit")
    rabbit = thing(everyday, photo, "rabbit")
    assert (rabbit.box, rabbit.labels, rabbit.corrected) == (cat.box, ["rabbit"], True)
    assert bearing(everyday, "rabbit") == ["cat-person"] and "cat-person" not in bearing(everyday, "cat")
    assert "cat-person" in bearing(everyday, "person")
    assert everyday.state.library == library and everyday.describe(photo).regions == regions
    everyday.patterns.correct({"photo": photo, "box": cat.box}, None)
    assert not bearing(everyday, "rabbit")


def test_a_new_name_is_learnt_from_one_thing_and_travels_in_a_file(everyday, everyday_ids):
    photo = everyday_ids["cat"]
    everyday.patterns.teach("Chelsea", [{"photo": photo, "box": thing(everyday, photo, "cat").box}])
    assert (
        {"cat", "cat-cat"} <= set(bearing(everyday, "Chelsea")) <= set(bearing(everyday, "animal")) | {"cat"}
    )
    taught, text = everyday.state.library.pattern("Chelsea"), everyday.patterns.export("Chelsea")
    everyday.patterns.delete("Chelsea")
    everyday.patterns.import_(text)
    assert everyday.state.library.pattern("Chelsea").numbers == taught.numbers and not taught.is_regional


@pytest.mark.parametrize("label", ["cat", "person", "sky", "tree"])
def test_marking_an_outline_wrong_never_spreads_a_pattern(everyday, everyday_ids, label):
    def possibilities():
        hits = everyday.search(sketch=[{"label": label}], top=100)
        return {hit.id: hit.why.matches[0] for hit in hits}, set(bearing(everyday, label))

    before, holders = possibilities()
    photo, match = next(iter(before.items()))
    part = {"regions": match.regions} if match.detection is None else {"box": match.box}
    old = everyday.state.library.pattern(label)
    everyday.patterns.teach(label, [], against=[{"photo": photo} | part])
    after, left = possibilities()
    assert left <= holders and after[photo].box != match.box
    new = everyday.state.library.pattern(label)
    assert (new.features, new.appearance) == (
        old.features,
        old.appearance,
    ) and new.scale.midpoint <= old.scale.midpoint


def test_with_no_encoder_there_are_only_regions_and_the_things_come_back_with_it(everyday, samples):
    cli("ingest", samples, "--encoder", "none")
    assert all(one.detection is None for one in everyday.describe(samples / "coffee.jpg").objects)
    with pytest.raises(NotFound, match="No pattern is called 'cup'"):
        everyday.search(relations="cup")
    cli("ingest", samples, "--encoder", "dinov2")
    assert bearing(everyday, "cup") == ["coffee"]


def test_a_corrected_thing_stays_so_when_its_file_is_edited(empty, tmp_path):
    (file := tmp_path / "cat.jpg").write_bytes(encoded(sample("cat")))
    cli("ingest", file)
    empty.patterns.correct({"photo": 1, "box": thing(empty, 1, "cat").box}, "rabbit")
    file.write_bytes(encoded(sample("cat").point(lambda value: value + 15)))
    cli("ingest", file)
    assert bearing(empty, "rabbit") == ["cat"] and not bearing(empty, "cat")


def test_a_relabelling_that_waited_for_another_is_not_skipped(everyday, everyday_ids):
    photo = everyday_ids["coffee"]

    def forget_things():
        with everyday.database.transaction() as session:
            session.connection.execute("UPDATE detection SET records = '' WHERE photo_id = %s", [photo])
            relabel_photos(session, everyday.states, [photo])

    with ThreadPoolExecutor() as other:
        with everyday.database.transaction() as session:
            relabel_photos(session, everyday.states, [photo])
            second = other.submit(forget_things)
            eventually(lambda: session.connection.execute("SELECT FROM pg_locks WHERE NOT granted").rowcount)
        second.result()
    assert not bearing(everyday, "cup")
