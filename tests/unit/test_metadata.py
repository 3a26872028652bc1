from datetime import datetime

import pillow_jxl  # noqa: F401  Importing registers it.
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import encoded, sample
from PIL import ExifTags, Image
from tagging import FACE, bag, tagged, xmp

from cbir.metadata.dates import date_in_name
from cbir.metadata.fulltext import lexemes
from cbir.metadata.record import Metadata, overlaid
from cbir.metadata.sidecars import read_sidecar, sidecar_names
from cbir.metadata.tags import read_tags

NOON, DAY = datetime(2019, 6, 8, 12, 34, 56), datetime(2019, 6, 8)
LATER = {"Exif.Image.DateTime": "2024:01:02 03:04:05"}


@pytest.mark.parametrize(
    ("tags", "source"),
    [
        ({"Exif.Photo.DateTimeOriginal": "2019:06:08 12:34:56"} | LATER, "EXIF"),
        ({"Exif.Photo.DateTimeOriginal": "2019-06-08T12:34:56+02:00"}, "EXIF"),
        (
            {
                "Exif.Photo.DateTimeOriginal": "0000:00:00 00:00:00",
                "Exif.Photo.DateTimeDigitized": "2019:06:08 12:34:56",
            },
            "EXIF, digitised",
        ),
        ({"Xmp.photoshop.DateCreated": "2019-06-08T12:34:56.50-08:00"} | LATER, "XMP"),
        (
            {"Iptc.Application2.DateCreated": "2019-06-08", "Iptc.Application2.TimeCreated": "12:34:56+01:00"}
            | LATER,
            "IPTC",
        ),
        ({"Exif.Image.DateTime": "2019:06:08 12:34:56"}, "EXIF, modified"),
    ],
)
def test_the_most_trusted_date_is_taken(tags, source):
    assert read_tags(tagged(tags)).date == (NOON, source)


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "AVIF", "JXL"])
def test_exif_is_read_in_every_format_even_compressed(form):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2019:06:08 12:34:56"
    data = encoded(sample("cat").resize((64, 48)), form, exif=exif.tobytes(), compress_metadata=True)
    assert (b"brob" in data) == (form == "JXL")
    assert read_tags(data).date == (NOON, "EXIF")


@pytest.mark.parametrize(
    ("name", "date"),
    [
        ("IMG_20190608_123456.jpg", NOON),
        ("PXL_20190608_123456789.MP.jpg", NOON),
        ("signal-2019-06-08-123456.jpg", NOON),
        ("Screenshot 2019-06-08 at 12.34.56\u202fPM.png", NOON),
        ("IMG-20190608-WA0001.jpg", DAY),
        ("2019-06-08 party 2.jpg", DAY),
        ("08-06-2019.jpg", None),
        ("000000201906081.jpg", None),
        ("20191345.jpg", None),
        ("20990608.jpg", None),
        ("20190608-3f2a-4b1c-9d8e-123456789abc.jpg", None),
    ],
)
def test_dates_in_names(name, date):
    assert date_in_name(name) == date


def test_what_a_camera_and_windows_write():
    said = read_tags(
        tagged(
            {
                "Exif.Image.Make": "OLYMPUS IMAGING CORP.",
                "Exif.Image.Model": "E-M5",
                "Exif.Image.ImageDescription": "OLYMPUS DIGITAL CAMERA",
                "Exif.Image.XPKeywords": " ".join(map(str, "Köln;summer\0".encode("utf-16-le"))),
                "Exif.GPSInfo.GPSLatitude": "33/1 51/1 36/1",
                "Exif.GPSInfo.GPSLatitudeRef": "S",
                "Exif.GPSInfo.GPSLongitude": "70/1 30/1 0/0",
                "Exif.GPSInfo.GPSLongitudeRef": "W",
            }
        )
    )
    assert said == Metadata(keywords=["Köln", "summer"], camera="OLYMPUS E-M5", place=(-33.86, -70.5))


def test_iptc_in_the_old_western_code_page():
    data = tagged({"Iptc.Application2.Keywords": "K#ln"}).replace(b"K#ln", "Köln".encode("cp1252"))
    assert read_tags(data).keywords == ["Köln"]


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf", b'<?xml version="1.0"?>\r\n'])
def test_what_a_photo_manager_writes_beside_a_photo(start):
    title = '<rdf:li xml:lang="de">Strand</rdf:li><rdf:li xml:lang="x-default">Beach, day 1</rdf:li>'
    packet = xmp(
        "<exif:DateTimeOriginal>2019-06-08T12:34:56+09:00</exif:DateTimeOriginal><xmp:Rating>4</xmp:Rating>",
        "<exif:GPSLatitude>51,30.6N</exif:GPSLatitude><exif:GPSLongitude>0,7,30W</exif:GPSLongitude>",
        f"<dc:title><rdf:Alt>{title}</rdf:Alt></dc:title>",
        bag("dc:subject", "sea, sand", "Rome"),
        bag("lr:hierarchicalSubject", "Places|Italy|rome", "Pets|Rex"),
        FACE.format("Zoë Lee"),
    )
    assert read_sidecar("a.xmp", start + packet) == Metadata(
        {"sidecar": NOON},
        "Beach, day 1",
        None,
        ["sea, sand", "Rome", "Rex"],
        ["Zoë Lee"],
        4,
        None,
        (51.51, -0.125),
    )


@pytest.mark.parametrize(
    ("photo", "json"),
    [
        ("a.jpg", "a.jpg.json"),
        ("a.jpg", "a.json"),
        ("a.JPG", "a.JPG.supplemental-metadata.json"),
        ("a(2).jpg", "a.jpg(2).json"),
        ("a(2).jpg", "a.jpg.supplemental-metadata(2).json"),
        ("a-edited.jpg", "a.jpg.supplemental-metadata.json"),
        ("a-bearbeitet(1).jpg", "a.jpg(1).json"),
        ("PXL_20190608_123456789.PORTRAIT.jpg", "PXL_20190608_123456789.PORTRAIT.jpg.supplement.json"),
        ("x" * 47 + ".jpg", "x" * 46 + ".json"),
    ],
)
def test_takeouts_odd_names(photo, json):
    assert json in sidecar_names(photo)[1]
    assert "a.jpg.json" not in sidecar_names("a(2).jpg")[1]


def test_files_that_only_look_like_sidecars_say_nothing():
    files = {
        "a.txt": b"0 0.5 0.5 0.2 1e-3\n",
        "b.txt": b"\xff\xfe\xfd",
        "a.json": b"[1]",
        "b.json": b"{",
        "a.xmp": b"<x",
    }
    assert [read_sidecar(*pair) for pair in files.items()] == [None] * 5


def test_a_sidecar_overrules_the_file_field_by_field():
    inside = Metadata({"EXIF": NOON}, keywords=["old"], rating=3, camera="X")
    assert overlaid([Metadata(keywords=["new"], rating=0), inside]) == Metadata(
        {"EXIF": NOON}, keywords=["new"], rating=0, camera="X"
    )


@given(st.lists(st.tuples(st.integers(2, 900), st.integers(0, 255)), max_size=6), st.integers(0, 1000))
def test_damaged_tags_never_raise(changes, cut):
    data = bytearray(DAMAGEABLE)
    for place, value in changes:
        data[place] = value
    assert isinstance(read_tags(bytes(data[: len(data) if changes else cut])), Metadata | None)


DAMAGEABLE = tagged(
    {"Exif.GPSInfo.GPSLatitude": "1/1 2/1 3/1", "Xmp.dc.title": "a", "Iptc.Application2.Keywords": "b"}
    | LATER
)


def test_words_are_cut_and_folded():
    assert lexemes("DSCN0010_Zoë's Dogs/写真") == lexemes("dscn 0010 zoe s dog 写 真")
