import shutil

import numpy as np
import pytest
from pictures import encoded, sample, write_samples
from PIL import Image, ImageOps
from running import cli, cli_json, names

from cbir.analysis.decode import to_jpeg
from cbir.duplicates.copies import holding
from cbir.duplicates.detail import grey
from cbir.duplicates.pairs import candidate_pairs

LEFT = [0.05, 0.25, 0.35, 0.75]


def test_an_object_anywhere_or_here(photos, ids, scenes):
    anywhere = cli_json(
        "search", "--image", scenes / "wall-left.jpg", "--box", "0.05,0.25,0.35,0.75", "--top", 3
    )
    assert set(names(anywhere["results"])) == {"wall-left", "wall-right", "two-walls"}
    wall = [region.number for region in photos.describe(ids["wall-left"]).regions if region.label == "brick"]
    assert set(names(photos.search(photo=ids["wall-left"], regions=wall, where="here", top=2))) == {
        "wall-left",
        "two-walls",
    }


def test_several_examples_and_negatives(photos, ids):
    assert set(names(photos.search(examples=[{"photo": ids["cat"]}, {"photo": ids["rocket"]}], top=2))) == {
        "cat",
        "rocket",
    }
    no_wall = {"photo": ids["wall-left"], "box": LEFT, "negative": True}
    assert not {"wall-right", "two-walls"} & set(
        names(photos.search(photo=ids["meadow"], examples=[no_wall], top=3))
    )


def test_feedback_moves_the_ranking(photos, ids):
    def ranks(**marks):
        return {name: rank for rank, name in enumerate(names(photos.search(photo=ids["meadow"], **marks)))}

    before, after = ranks(), ranks(right=[ids["desert"]], wrong=[ids["wall-left"]])
    assert "wall-left" not in after and after["desert"] <= 1 and after["wall-right"] >= before["wall-right"]
    sketched = [
        {hit.id: hit.score for hit in photos.search(relations="sky", wrong=w)}
        for w in ([], [ids["wall-left"]])
    ]
    loss = {name: sketched[0][ids[name]] - sketched[1][ids[name]] for name in ("wall-right", "pagoda")}
    assert loss["wall-right"] > 0.1 > loss["pagoda"]


def test_the_balance_chooses_what_likeness_means(photos):
    colourless = encoded(
        sample("flower")
        .convert("L")
        .transform((300, 200), Image.Transform.QUAD, (0, 60, 60, 427, 640, 330, 560, 0))
    )
    assert names(photos.search(image=colourless, balance={"content": 1, "colour": 0}))[0] == "flower"
    orange = encoded(sample("flower").resize((8, 5)).resize((300, 200)))
    for balance in {"content": 0, "colour": 1}, {"content": 0, "colour": 0, "layout": 1}:
        assert names(photos.search(image=orange, balance=balance))[0] == "flower"


@pytest.mark.parametrize(
    "change",
    [
        ImageOps.mirror,
        lambda p: p.rotate(90, expand=True),
        lambda p: p.reduce(3),
        lambda p: p.crop((100, 40, 560, 330)),
    ],
    ids=["mirrored", "turned", "shrunk", "cropped"],
)
def test_an_altered_copy_finds_its_original(photos, change):
    copy = encoded(change(sample("pagoda")), quality=40)
    assert (best := photos.search(image=copy)[0]).score >= 0.9 and names([best]) == ["pagoda"]
    assert [(*names([hit]), hit.why.copy) for hit in photos.search(image=copy, copies=True)] == [
        ("pagoda", True)
    ]


def test_a_turned_crop_is_found_and_a_stranger_is_not(photos):
    crop = sample("coffee").crop((150, 50, 550, 380)).rotate(270, expand=True)
    assert names(photos.search(image=encoded(crop), copies=True)) == ["coffee"]
    assert (
        photos.search(image=encoded(Image.effect_mandelbrot((300, 200), (-2, -1, 1, 1), 50)), copies=True)
        == []
    )


@pytest.mark.parametrize("name", ["pagoda", "coffee", "motorcycle"])
def test_a_crop_of_any_size_agrees_with_its_photo_alone(name):
    whole, others = sample(name), [grey(to_jpeg(sample(one))) for one in (name, "cat", "rocket")]
    for side in np.arange(0.5, 0.95, 0.02):
        crop = whole.crop(tuple(np.tile(whole.size, 2) * [0.05, 0.03, 0.05 + side, 0.03 + side]))
        assert list(holding(grey(to_jpeg(crop)), others, thorough=False)) == [0], side


def test_near_duplicates_are_grouped(empty, tmp_path):
    folder = write_samples(tmp_path / "photos")
    (folder / "cat-small.jpg").write_bytes(encoded(sample("cat").resize((400, 266)), quality=80))
    shutil.copy(folder / "rocket.jpg", folder / "rocket-twin.jpg")
    cli("ingest", folder)
    groups = cli_json("duplicates")["groups"]
    assert [sorted(names(group)) for group in groups] == [["cat", "cat-small"], ["rocket-twin"]]
    assert cli("duplicates").count(".jpg") == 4


def test_candidate_pairs_are_found_among_many_without_all_pairs():
    random = np.random.default_rng(0)
    bits = random.random((5000, 896)) < 0.5
    bits[:100] = bits[100:200] ^ (random.random((100, 896)) < 0.1)
    assert candidate_pairs(np.packbits(bits, axis=1)).tolist() == [[n, n + 100] for n in range(100)]


def test_an_object_in_a_colour(photos, ids):
    wall = {"photo": ids["wall-left"], "box": LEFT}
    regions = photos.describe(ids["wall-right"]).regions
    red, blue = (
        next(
            hit for hit in photos.search(examples=[wall | {"colour": colour}]) if hit.id == ids["wall-right"]
        )
        for colour in ("red", "blue")
    )
    assert {regions[number].label for number in red.why.matches[0].regions} == {"brick"}
    assert "brick" not in {regions[number].label for number in blue.why.matches[0].regions}
    assert red.score > blue.score


def test_a_file_of_the_collection_is_searched_by_what_is_stored_of_it(photos, ids, samples, monkeypatch):
    monkeypatch.delattr("cbir.analysis.analyse.decode")
    hits = photos.search(image=samples / "cat.jpg")
    assert hits == photos.search(photo=ids["cat"]) and hits[0].score == pytest.approx(1, abs=1e-3)
