import io
import itertools
import os
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from documents import chat, text_page
from pictures import encoded, material, sample, scene
from PIL import Image, ImageFilter
from running import cli, cli_json, names

from cbir.duplicates import linking, quality


@pytest.fixture
def ingest(empty, tmp_path):
    """Writes pictures or files' bytes under their names, and ingests the folder."""

    def write(**files):
        for name, content in files.items():
            data = content if isinstance(content, bytes) else encoded(content)
            (tmp_path / f"pictures/{name}.jpg").write_bytes(data)
        cli("ingest", tmp_path / "pictures")

    (tmp_path / "pictures").mkdir()
    return write


def saved(picture, quality):
    return Image.open(io.BytesIO(encoded(picture, quality=quality)))


def scaled(picture, factor, method=Image.Resampling.LANCZOS):
    return picture.resize((round(picture.width * factor), round(picture.height * factor)), method)


def second_shot(picture):
    """From the same spot, with one small thing moved."""
    moved = picture.copy()
    moved.paste(picture.crop((200, 150, 250, 200)), (208, 156))
    return moved


def marks(group):
    return [(*names([photo]), photo.relation, photo.keep is not None) for photo in group]


WORSE = {
    "quality 40": lambda p: saved(p, 40),
    "quality 40, then 98": lambda p: saved(saved(p, 40), 98),
    "enlarged": lambda p: saved(scaled(p, 2), 92),
    "enlarged, of a soft picture": lambda p: saved(scaled(p, 1.5), 90),
    "enlarged a little": lambda p: saved(scaled(p, 1.3, Image.Resampling.BICUBIC), 92),
    "enlarged in blocks": lambda p: saved(scaled(p, 2, Image.Resampling.NEAREST), 92),
    "shrunk": lambda p: saved(scaled(p, 0.8), 100),
    "shrunk and sharpened": lambda p: saved(scaled(p, 0.6).filter(ImageFilter.UnsharpMask(1, 80, 0)), 95),
}


@pytest.mark.parametrize("change", WORSE)
@pytest.mark.parametrize("name", ["astronaut", "coffee", "flower", "pagoda"])
def test_an_original_keeps_more_than_its_copy(name, change):
    original = saved(sample(name).filter(ImageFilter.GaussianBlur(1.5 * ("soft" in change))), 90)
    one, other = (quality.measure(picture) for picture in (original, WORSE[change](original)))
    assert (quality.compare(one, other), quality.compare(other, one)) == (1, -1)


def test_the_best_copy_is_first_and_similar_shots_are_told_from_copies(empty, ingest, tmp_path):
    original = sample("pagoda")
    ingest(poor=encoded(original, quality=40), large=scaled(original, 2), small=scaled(original, 0.6))
    ingest(original=original, twin=original, shot=second_shot(original), other=sample("cat"))
    (group,) = empty.duplicates()
    assert marks(group)[0] == ("original", "best", True) and marks(group)[-1] == ("shot", "similar", True)
    assert sorted(marks(group)[1:-1]) == [(name, "copy", False) for name in ("large", "poor", "small")]
    assert [photo.copy_of for photo in group] == [None, *[group[0].id] * 3, None]
    assert [Path(file.path).stem for file in group[0].files] == ["original", "twin"]
    assert cli_json("duplicates")["groups"][0][0]["keep"] == str(tmp_path / "pictures/original.jpg")
    rows = [line.split() for line in cli("duplicates").splitlines()]
    assert [row[0] for row in rows] == ["keep", "identical", "copy", "copy", "copy", "keep"]
    assert rows[0][1:5] == ["best", "640x427", str(-(-group[0].size // 1000)), "kB"]
    assert "shot" not in names(empty.search(photo=group[0].id, copies=True))
    assert len(empty.stacks(empty.search(photo=group[0].id))[0]) == 5


def test_a_burst_is_grouped_and_a_recoloured_picture_is_no_copy(empty, ingest):
    coffee, cat = sample("coffee"), sample("cat")
    tinted = cat.convert("YCbCr")
    cb = np.array(tinted.getchannel("Cb"))
    cb[100:160, 200:260] += 40
    tinted = Image.merge("YCbCr", [tinted.getchannel("Y"), Image.fromarray(cb), tinted.getchannel("Cr")])
    ingest(a=coffee.crop((0, 0, 580, 390)), b=coffee.crop((14, 8, 594, 398)), cat=cat, tinted=tinted)
    assert [[photo.relation for photo in group] for group in empty.duplicates()] == [["best", "similar"]] * 2


def test_links_and_offline_paths_are_marked_and_never_offered(empty, ingest, tmp_path):
    folder = tmp_path / "pictures"
    for name, data in {
        tmp_path / "outside.jpg": encoded(sample("coffee")),
        folder / "z-cat.jpg": encoded(sample("cat")),
        folder / "rocket.jpg": encoded(sample("rocket")),
    }.items():
        name.write_bytes(data)
    (folder / "a-cat.jpg").symlink_to(folder / "z-cat.jpg")
    shutil.copy(folder / "z-cat.jpg", folder / "m-cat.jpg")
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        archive.write(folder / "z-cat.jpg", "zipped.jpg")
    (folder / "linked.jpg").symlink_to(tmp_path / "outside.jpg")
    os.link(folder / "rocket.jpg", folder / "hard.jpg")
    ingest(coffee=scaled(sample("coffee"), 0.7), gone=sample("pagoda"), here=scaled(sample("pagoda"), 0.7))
    (folder / "gone.jpg").unlink()
    found = {
        group[0].keep and Path(group[0].keep).stem: [
            (Path(file.path).stem, file.kind) for photo in group for file in photo.files
        ]
        for group in empty.duplicates()
    }
    assert found == {
        "z-cat": [("z-cat", "file"), ("m-cat", "file"), ("zipped", "in archive"), ("a-cat", "symbolic link")],
        "coffee": [("coffee", "file"), ("linked", "symbolic link")],
        "here": [("here", "file"), ("gone", "offline")],
        None: [("hard", "hard link"), ("rocket", "hard link")],
    }
    assert "gone.jpg  (offline)" in cli("duplicates")


@pytest.mark.parametrize(
    "pictures",
    [
        lambda: [chat(0), chat(1), chat(0, last="see you at 11")],
        lambda: [text_page(seed) for seed in range(3)],
        lambda: [text_page(seed, photographed=True) for seed in range(3)],
    ],
    ids=["screenshots", "pages", "photographed pages"],
)
def test_different_text_in_one_layout_is_no_duplicate(empty, ingest, pictures):
    first, second, third = pictures()
    ingest(first=first, second=second, third=third)
    everything = empty.search()
    assert empty.duplicates() == [] and empty.stacks(everything) == []
    for photo in everything:
        assert [hit.id for hit in empty.search(photo=photo.id, copies=True)] == [photo.id]
    ingest(small=encoded(scaled(first, 0.7), quality=70))
    assert [marks(group) for group in empty.duplicates()] == [
        [("first", "best", True), ("small", "copy", False)]
    ]


def test_plain_sky_is_a_copy_of_nothing(photos):
    sky = Image.fromarray(material("sky")[:240, :320].astype(np.uint8))
    for crop in (
        sky,
        scene("sky", seed=100)[0].crop((0, 0, 200, 110)),
        sample("rocket").crop((130, 0, 290, 110)),
    ):
        assert not any(hit.why.copy for hit in photos.search(image=encoded(crop)))
        assert photos.search(image=encoded(crop), copies=True) == []


def test_a_crop_finds_its_best_original_first(empty, ingest):
    original = sample("coffee")
    ingest(small=scaled(original, 0.5), poor=encoded(original, quality=40), original=original)
    crop = encoded(scaled(original.crop((100, 40, 520, 340)), 0.5))
    assert names(empty.search(image=crop)) == ["original", "poor", "small"]
    ingest(large=scaled(original, 2))
    hits = empty.search(image=crop, copies=True)
    assert len(hits) == 4 and names(hits)[0] == "original"


def test_comparisons_grow_as_the_photos_do(empty, ingest, monkeypatch):
    ingest(**{f"chat{number}": chat(0, last=f"see you at {number}0 {number}") for number in range(16)})
    calls = itertools.count()
    monkeypatch.setattr(linking, "is_copy", lambda *pair: next(calls) < 0)
    assert empty.duplicates() == [] and 0 < next(calls) <= 16 * linking.TRIES / 2


def test_a_result_shows_its_path_in_the_folder_that_was_asked_for(empty, tmp_path):
    folders = [tmp_path / name for name in ("a", "b", "b2")]
    for folder in folders:
        folder.mkdir()
        (folder / "cat.jpg").write_bytes(encoded(sample("cat")))
    cli("ingest", *folders)
    for folder, example in itertools.product(folders, [[], ["--image", folders[0] / "cat.jpg"]]):
        assert cli("search", "--folder", folder, "--paths", *example) == f"{folder}/cat.jpg\n"
        (hit,) = cli_json("search", "--folder", folder, *example)["results"]
        assert hit["path"] == hit["paths"][0] == f"{folder}/cat.jpg" and len(hit["paths"]) == 3
