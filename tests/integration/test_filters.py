import pytest
from pictures import encoded, sample, write_samples
from PIL import ExifTags, Image
from running import cli, cli_json, names

DATES = {"cat": "2019:06:30 23:59:59", "coffee": "2019:07:01 00:00:00", "rocket": "2021:12:31 12:00:00"}


@pytest.fixture
def dated(empty, tmp_path):
    write_samples(tmp_path / "100%_trip", ["astronaut"])
    (tmp_path / "100%_trip2").mkdir()
    for name, date in DATES.items():
        exif = Image.Exif()
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = date
        picture = sample(name).resize((1000, 1500)) if name == "rocket" else sample(name)
        (tmp_path / f"100%_trip2/{name}.jpg").write_bytes(encoded(picture, exif=exif))
    cli("ingest", tmp_path / "100%_trip", tmp_path / "100%_trip2")
    return empty


def test_each_filter_with_each_kind_of_query(dated, tmp_path):
    for filters, wanted in [
        ({"folder": tmp_path / "100%_trip"}, {"astronaut"}),
        ({"folder": [tmp_path / "100%_trip", f"{tmp_path}/100%_trip2/"]}, {"astronaut", *DATES}),
        ({"taken": "2019-06"}, {"cat"}),
        ({"taken": ["2019-07-01", 2021]}, {"coffee", "rocket"}),
        ({"taken": "..2019"}, {"cat", "coffee"}),
        ({"size": ["Medium", "large"]}, {"rocket"}),
        ({"size": "0.2..1"}, {"astronaut", "coffee"}),
        ({"orientation": ["portrait", "square"]}, {"rocket", "astronaut"}),
        ({"orientation": "landscape", "taken": "2019-07.."}, {"coffee"}),
    ]:
        for query in {}, {"photo": 1}, {"photo": 1, "box": [0, 0, 0.5, 0.5]}, {"relations": "sky"}:
            assert set(names(dated.search(filters=filters, **query))) == wanted, (filters, query)


def test_the_best_by_date(dated, samples):
    assert names(dated.search()) == ["rocket", "coffee", "cat", "astronaut"]
    found = cli_json(
        "search", "--image", samples / "cat.jpg", "--sort", "oldest", "--best", 4, "--top", 2, "--offset", 2
    )
    assert names(found["results"]) == ["rocket", "astronaut"] and not found["more"]
    assert names(dated.search(image=samples / "coffee.jpg", sort="oldest", top=1)) == ["coffee"]


def test_labels_present_and_absent(photos, scenes):
    found = cli_json(
        "search", "--folder", scenes, "--present", "sky", "--present", "grass", "--absent", "bricks"
    )
    assert names(found["results"]) == ["meadow"]


def test_a_cut_off_applies_only_when_asked_for(photos, ids):
    everything = photos.search(photo=ids["meadow"])
    assert len(everything) == 14
    assert photos.search(photo=ids["meadow"], min_score=0.5) == [
        hit for hit in everything if hit.score >= 0.5
    ]


@pytest.mark.parametrize(
    "query", [{}, {"photo": 1}, {"photo": 1, "regions": [0]}, {"relations": "brick inside sky"}]
)
def test_pages_have_no_repeats_or_gaps_as_tiers_are_settled_and_photos_arrive(
    photos, query, monkeypatch, tmp_path
):
    monkeypatch.setattr("cbir.search.ranking.FIRST_BATCH", 4)
    monkeypatch.setattr("cbir.search.ranking.FIRST_TIER", 2)
    whole, first = photos.search(**query), photos.page(top=3, **query)
    (tmp_path / "new").mkdir()
    (tmp_path / "new/new.jpg").write_bytes(encoded(sample("cat").reduce(2)))
    cli("ingest", tmp_path / "new")
    pages = [
        first,
        *(photos.page(top=3, offset=offset, as_of=first.as_of, **query) for offset in range(3, 14, 3)),
    ]
    assert [hit for page in pages for hit in page.results] == whole and len({hit.id for hit in whole}) == 14
    assert [page.more for page in pages] == [True] * 4 + [False]
    assert [hit.score for hit in whole] == sorted((hit.score for hit in whole), reverse=True)
    assert len(photos.search(top=2, filters={"orientation": "landscape", "absent": "grass"}, **query)) == 2
