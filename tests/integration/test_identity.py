"""A photo keeps its id, its corrections and its saved searches for as long as it is the same photo."""

import shutil

import pytest
from cbir.web.access import Access
from cbir.web.app import create_app
from pictures import encoded, sample, write_samples
from PIL import Image, ImageEnhance
from running import cli, names

from cbir import NotFound

PAGODA = sample("pagoda")
RATED = encoded(PAGODA, xmp=b'<x:xmpmeta xmlns:x="adobe:ns:meta/">Rating=5</x:xmpmeta>')
SKY = (0.9, 0.1)
# Each edit, and where it leaves that spot of the sky.
EDITS = {
    "rated": (RATED, SKY),
    "brightened": (encoded(ImageEnhance.Brightness(PAGODA).enhance(1.2)), SKY),
    "turned": (encoded(PAGODA.transpose(Image.Transpose.ROTATE_180)), (0.1, 0.9)),
    "cropped": (encoded(PAGODA.crop((200, 0, 640, 330))), (0.86, 0.13)),
}


@pytest.fixture
def web(empty):
    client = create_app(empty, Access("token")).test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = "Bearer token"
    return client


def region_at(photos, photo, x, y):
    seen = photos.describe(photo)
    rows, columns = seen.region_map.shape
    return seen.regions[seen.region_map[int(y * rows), int(x * columns)]]


def saved(web):
    return web.get("/api/searches").json["searches"][0]["query"]


@pytest.fixture
def file(empty, web, tmp_path):
    """Photo 1, whose sky is corrected to a boat, and is the object of a saved search."""
    cli("ingest", folder := write_samples(tmp_path / "photos", ["pagoda"]))
    cli("ingest", write_samples(folder, ["cat"]))
    sky = {"photo": 1, "regions": [region_at(empty, 1, *SKY).number]}
    empty.patterns.correct(sky, "boat")
    web.post("/api/searches", json={"name": "sky", "page": "/example", "query": {"examples": [sky]}})
    return folder / "pagoda.jpg"


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_in_place_keeps_everything_and_so_does_undoing_it(empty, web, file, edit):
    for data, spot in EDITS[edit], (file.read_bytes(), SKY):
        file.write_bytes(data)
        cli("ingest")
        sky = region_at(empty, 1, *spot)
        assert empty.original(1) == data and empty.photo(1).size == len(data) and sky.label == "boat"
        assert sky.number in saved(web)["examples"][0]["regions"] and len(empty.search()) == 2
        assert sum(region.area for region in empty.describe(1).regions if region.label == "boat") < 0.6


def test_another_picture_at_the_same_path_is_another_photo(empty, file):
    file.write_bytes(encoded(sample("rocket")))
    cli("ingest")
    assert {hit.id for hit in empty.search()} == {2, 3}
    assert not any(region.corrected for region in empty.describe(3).regions)


def test_a_file_that_is_caught_half_written_stays_the_same_photo(empty, web, file):
    web.post("/api/searches/delete", json={"name": "sky"})
    for data in EDITS["brightened"][0][:5000], EDITS["brightened"][0]:
        file.write_bytes(data)
        cli("ingest")
    assert empty.photo(1).path == str(file) and region_at(empty, 1, *SKY).label == "boat"


@pytest.mark.parametrize("returns_rated", [False, True])
def test_a_photo_that_leaves_and_returns_gets_its_id_back(empty, web, file, returns_rated):
    web.post("/api/searches/delete", json={"name": "sky"})
    data = file.read_bytes()
    file.unlink()
    cli("ingest")
    with pytest.raises(NotFound):
        empty.thumbnail(1)
    file.with_name("back.jpg").write_bytes(RATED if returns_rated else data)
    cli("ingest")
    assert names([empty.photo(1)]) == ["back"] and region_at(empty, 1, *SKY).label == "boat"


def test_editing_one_of_two_copies_keeps_the_corrections_of_both(empty, file):
    copy = shutil.copy(file, file.with_name("copy.jpg"))
    cli("ingest")
    copy.write_bytes(RATED)
    cli("ingest")
    assert empty.photo(1).paths == [str(file)] and empty.photo(3).paths == [str(copy)]
    assert [region_at(empty, photo, *SKY).label for photo in (1, 3)] == ["boat", "boat"]


def test_a_saved_search_outlives_its_example_which_goes_with_it(empty, web, file):
    file.unlink()
    for choices in [], ["--segmenter", "waterfall"]:
        cli("ingest", *choices)
        assert (
            names(web.post("/api/search", json=saved(web)).json["results"])
            == names(empty.search())
            == ["cat"]
        )
        assert web.get("/api/photos/1").json["regions"] and web.get("/photos/1/preview").status_code == 200
    web.post("/api/searches/delete", json={"name": "sky"})
    assert web.get("/photos/1/thumbnail").status_code == 404


def test_search_goes_on_with_the_old_analyses_until_the_new_take_over(empty, web, file, monkeypatch):
    from cbir.ingest import daemon

    def look():
        return empty.search(image=file), empty.search(relations="boat"), empty.status().photos

    before, take_over, seen = look(), daemon.take_over, []
    cli("configure", "--encoder", "none", "--segmenter", "layers")
    assert look() == before and empty.status().pending == 2 and empty.state.choices["encoder"] == "none"

    def watched(database, states, _):
        return take_over(database, states, lambda *_: seen.append(look()))

    monkeypatch.setattr(daemon, "take_over", watched)
    cli("ingest", file)  # Naming one file renews all.
    assert seen == [before] and empty.state.recipe.encoder == "none" and empty.status().pending == 0
    assert [hit.id for hit in empty.search(image=file)] == [1, 2]
    sky = region_at(empty, 1, *SKY)
    assert sky.label == "boat" and sky.number in saved(web)["examples"][0]["regions"]


def test_a_change_of_recipe_can_be_taken_back(empty, file):
    before = empty.search(photo=1)
    for encoder in "none", "dinov2":
        cli("configure", "--encoder", encoder)
    cli("ingest")
    assert empty.search(photo=1) == before and empty.state.next_recipe is None


def test_a_change_of_method_keeps_sharpening_by_counter_examples(empty, scenes):
    cli("ingest", scenes)
    plain = empty.state.library.pattern("sky")
    skies = [
        (hit.id, one)
        for hit in empty.search()
        for one in empty.describe(hit.id).regions
        if one.label == "sky"
    ]
    faintest = sorted(skies, key=lambda pair: pair[1].candidates[0].possibility)[:3]
    empty.patterns.teach(
        "sky", [], against=[{"photo": photo, "regions": [one.number]} for photo, one in faintest]
    )
    empty.patterns.configure(features="appearance")
    assert empty.state.library.pattern("sky").scale.midpoint < plain.scale.midpoint
