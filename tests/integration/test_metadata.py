"""What photos say of themselves is read, kept fresh, filtered by and searched."""

import io
import json
import tarfile
from datetime import datetime

import pytest
from pictures import encoded, sample, write_samples
from running import cli, cli_json, eventually, names, serving
from tagging import FACE, bag, tagged, xmp

from cbir import BadInput

PARIS = {"Exif.GPSInfo.GPSLatitude": "48/1 51/1 30/1", "Exif.GPSInfo.GPSLongitude": "2/1 17/1 40/1"}
TAKEOUT = {"title": "x.jpg", "description": "Lift-off at dawn", "people": [{"name": "Anna Berg"}]}
TAKEOUT |= {"photoTakenTime": {"timestamp": "1559997296"}, "geoData": {"latitude": 28.6, "longitude": -80.6}}


@pytest.fixture
def album(empty, tmp_path):
    folder = write_samples(tmp_path / "Summer trip", ["coffee"])
    cat = {
        "Exif.Image.Model": "Canon EOS 40D",
        "Xmp.dc.subject": "Zoë",
        "Xmp.xmp.Rating": "5",
        "Xmp.dc.title": "Nap time",
    }
    (folder / "DSCN0010.jpg").write_bytes(
        tagged(cat | PARIS | {"Exif.Photo.DateTimeOriginal": "2021:03:04 05:06:07"})
    )
    (folder / "IMG-20180102-WA0001.jpg").write_bytes(encoded(sample("flower")))
    (folder / "launch(1).jpg").write_bytes(encoded(sample("rocket")))
    (folder / "launch.jpg.supplemental-metadata(1).json").write_text(json.dumps(TAKEOUT))
    (folder / "suit.jpg").write_bytes(encoded(sample("astronaut")))
    (folder / "suit.xmp").write_bytes(
        xmp(bag("dc:subject", "Zoë", "work"), FACE.format("Anna Berg"), "<xmp:Rating>3</xmp:Rating>")
    )
    cli("ingest", folder)
    return folder


def test_every_filter(empty, album):
    for filters, found in [
        ({"taken": "none"}, "coffee suit"),
        ({"taken": ["Undated", 2018]}, "IMG-20180102-WA0001 coffee suit"),
        ({"taken": 2019}, "launch(1)"),
        ({"keyword": "ZOE"}, "DSCN0010 suit"),
        ({"keyword": ["zoë", "work"]}, "suit"),
        ({"person": "anna berg"}, "launch(1) suit"),
        ({"title": "nap"}, "DSCN0010"),
        ({"caption": ["dawn lift", "nap", "'; --x"]}, "launch(1)"),
        ({"rating": "3.."}, "DSCN0010 suit"),
        ({"rating": 5}, "DSCN0010"),
        ({"camera": ["canon 40d", "(["]}, "DSCN0010"),
        ({"near": [48.86, 2.29]}, "DSCN0010"),
        ({"near": "48.86, 2.35"}, ""),
        ({"near": ["48.86,2.35,5 km", "28,-80,100"]}, "DSCN0010 launch(1)"),
    ]:
        assert sorted(names(empty.search(filters=filters))) == found.split(), filters
    (hit,) = cli_json("search", "a person", "--person", "Anna Berg", "--keyword", "work")["results"]
    assert hit["people"] == ["Anna Berg"]
    assert "Takeout" in cli("describe", "--photo", empty.search(filters={"taken": 2019})[0].id)
    for name, value in {"near": "Paris", "rating": "6", "caption": "!"}.items():
        with pytest.raises(BadInput, match=value):
            empty.search(filters={name: value})


def test_a_phrase_finds_names_keywords_and_captions(empty, album):
    def good(phrase):
        page = empty.page(relations=phrase, min_score=0.5)
        assert page.ignored == []
        again = {name: getattr(page.understood, name) for name in page.understood.__struct_fields__}
        assert empty.search(min_score=0.5, **again) == page.results
        return names(page.results)

    assert good("DSCN0010") == good("dscn0010.JPG") == good("0010") == ["DSCN0010"]
    assert sorted(good("Anna")) == ["launch(1)", "suit"]
    assert good("Anna and Zoe")[0] == "suit" and good("a cat with Zoe")[0] == "DSCN0010"
    assert good("Zoe without Anna") == ["DSCN0010"]
    assert len(good("summer")) == 5
    assert empty.search(relations="dawn")[0].why.fulltext == ["dawn"]
    with pytest.raises(BadInput, match="pytest"):  # A folder above the source.
        empty.search(relations="pytest")


def test_with_words_on_a_name_comes_before_anything_that_merely_looks_like_it(words_on, tmp_path):
    (write_samples(tmp_path / "more", []) / "DSCN0010.jpg").write_bytes(encoded(sample("cat").rotate(90)))
    cli("ingest", tmp_path / "more")
    assert names(words_on.search(relations="DSCN0010", min_score=0.5)) == ["DSCN0010"]


def test_sidecars_and_names_are_followed_without_a_new_analysis(empty, album):
    def suit():
        return empty.photo(photo.id)

    def analyses():
        return empty.sql("SELECT photo_id, xmin::text FROM analysis ORDER BY 1")

    (photo,), before = empty.search(filters={"keyword": "work"}), analyses()
    with serving() as server:
        server.wait_for(photos=5)
        (album / "suit.xmp").write_bytes(
            xmp(bag("dc:subject", "orbit"), "<exif:DateTimeOriginal>1995</exif:DateTimeOriginal>")
        )
        eventually(lambda: suit().keywords == ["orbit"])
        assert (suit().taken, suit().taken_from, suit().people) == (datetime(1995, 1, 1), "sidecar", [])
        (album / "suit.xmp").unlink()
        eventually(lambda: suit().taken is None)
    (album / "launch.jpg.supplemental-metadata(1).json").write_text("{}")
    (album / "suit.jpg").rename(album / "eileen 1999-07-23.jpg")
    cli("ingest")
    assert suit().taken_from == "file name" and empty.search(relations="Eileen")[0].id == photo.id
    assert empty.search(filters={"person": "Anna Berg"}) == [] and analyses() == before


def test_what_was_read_stays_while_the_disk_is_away_and_goes_with_the_photo(empty, album, tmp_path):
    album.rename(tmp_path / "unplugged")
    cli("ingest")
    assert names(empty.search(filters={"keyword": "work"})) == ["suit"]
    (tmp_path / "unplugged").rename(album)
    (album / "suit.jpg").unlink()
    cli("ingest")
    assert empty.sql("SELECT FROM metadata WHERE 'work' = ANY (keywords)") == []


def test_captions_beside_the_members_of_a_shard(empty, tmp_path):
    members = {
        "0.jpg": encoded(sample("cat")),
        "0.txt": b"Tabby, resting",
        "1.json": b'{"caption": "An espresso", "key": "1"}',
    }
    with tarfile.open(shard := tmp_path / "00000.tar.gz", "w:gz") as tar:
        for name, data in (members | {"1.jpg": encoded(sample("coffee"))}).items():
            (header := tarfile.TarInfo(name)).size = len(data)
            tar.addfile(header, io.BytesIO(data))
    cli("ingest", shard)
    assert sorted(hit.caption for hit in empty.search()) == ["An espresso", "Tabby, resting"]


def test_pictures_that_are_served_carry_none_of_it(empty, album):
    (photo,) = empty.search(filters={"rating": 5})
    assert not any(mark in empty.thumbnail(photo.id) for mark in (b"Exif", b"xmpmeta", b"Canon"))


def test_a_deleted_photo_that_a_saved_search_names_is_still_described(empty, album):
    (photo,) = empty.search(filters={"keyword": "work"})
    with empty.database.transaction() as session:
        session.run("save_search", name="mine", page="/", query=json.dumps({"photo": photo.id}))
    (album / "suit.jpg").unlink()
    cli("ingest")
    seen = cli_json("describe", "--photo", photo.id)
    assert seen["regions"] and seen["photo"] is None
