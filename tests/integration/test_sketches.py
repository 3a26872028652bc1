import pytest
from pictures import HIGH, LOW
from running import cli, cli_json, names

LEFT, RIGHT = [0.05, 0.25, 0.35, 0.75], [0.65, 0.25, 0.95, 0.75]
WALLS = {"wall-left", "wall-right", "two-walls"}
BACKDROP = [{"label": "sky", "box": HIGH}, {"label": "grass", "box": LOW}]


def scores(photos, **query):
    hits = photos.search(**query)
    return dict(zip(names(hits), (hit.score for hit in hits), strict=True))


def test_a_hit_explains_itself(photos, ids):
    (hit,) = photos.search(sketch=[*BACKDROP, {"label": "brick", "box": LEFT}], top=1)
    regions = photos.describe(hit.id).regions
    assert [{regions[n].label for n in match.regions} for match in hit.why.matches] == [
        {"sky"},
        {"grass"},
        {"brick"},
    ]
    for match in hit.why.matches:
        assert (
            0 < match.necessity <= match.possibility == pytest.approx(1 - match.distance)
            and match.place > 0.8
        )
        assert match.hesitation == pytest.approx(match.possibility - match.necessity)
    assert hit.why.matches[2].box == pytest.approx(LEFT, abs=0.06)
    assert (first := hit.why.relations[0]).relation == "above" and first.degree > 0.8


def test_two_boxes_want_two_objects_and_a_split_sky_is_one(photos):
    found = scores(photos, sketch=[{"label": "brick"}] * 2)
    assert next(iter(found)) == "two-walls" and found["yard"] < 0.8 * found["two-walls"]
    (hit,) = photos.search(sketch=[{"label": "sky", "box": HIGH}], top=1)
    assert len(hit.why.matches[0].regions) > 1


def test_forbidden_objects_anywhere_and_in_a_place(photos):
    anywhere = scores(photos, sketch=[*BACKDROP, {"label": "brick", "need": "forbidden"}])
    assert all(anywhere[name] < 0.1 < anywhere["meadow"] for name in WALLS)
    placed = scores(photos, sketch=[{"label": "brick"}, {"label": "brick", "box": LEFT, "need": "forbidden"}])
    assert next(iter(placed)) == "wall-right" and placed["wall-left"] < 0.1


def test_an_optional_object_helps_and_its_absence_costs_less(photos):
    wall = {"label": "brick", "box": LEFT}
    needed, optional = (
        scores(photos, sketch=[*BACKDROP, wall | {"need": need}]) for need in ("required", "optional")
    )
    assert optional["wall-left"] > optional["meadow"] > needed["meadow"]


def test_a_mirrored_layout_can_be_allowed(photos):
    drawn = [*BACKDROP, {"label": "brick", "box": LEFT}]
    hits = photos.search(sketch=drawn, mirror=True, top=2)
    assert dict(zip(names(hits), (hit.why.mirrored for hit in hits), strict=True)) == {
        "wall-left": False,
        "wall-right": True,
    }


def test_exactness_runs_from_places_to_relations(photos):
    cramped = [{"label": "sky", "box": [0, 0, 0.2, 0.1]}, {"label": "gravel", "box": [0, 0.1, 0.2, 0.2]}]
    loose, middle, exact = (scores(photos, sketch=cramped, exactness=e) for e in (0, 0.5, 1))
    assert loose["desert"] > 0.6 > middle["desert"] > exact["desert"]
    assert (
        scores(
            photos,
            sketch=[one | {"label": label} for one, label in zip(cramped, ["gravel", "sky"], strict=True)],
            exactness=0,
        )["desert"]
        < loose["desert"] - 0.15
    )


def test_certainty_and_second_candidates(photos):
    twin = photos.patterns.export("brick").replace('name = "brick"', 'name = "tile"').partition("[[pattern]]")
    photos.patterns.import_("".join(twin[1:]))  # Equally near, so always the second candidate.
    possibly, certainly = (scores(photos, sketch=[{"label": "tile"}], certainty=c) for c in (0, 1))
    assert possibly["yard"] > 0.6 and certainly["yard"] < 0.4 and possibly["meadow"] < 0.5
    assert (
        scores(photos, sketch=[{"label": "sky"}])["meadow"]
        > scores(photos, sketch=[{"label": "tile"}])["yard"]
    )


def test_colours_borrowed_regions_and_mixes(photos, ids):
    assert names(photos.search(sketch=[{"colour": "orange", "box": [0.25, 0.2, 0.75, 0.85]}]))[0] == "flower"
    wall = {"photo": ids["wall-left"], "box": LEFT}
    assert set(names(photos.search(sketch=[{"like": wall, "box": RIGHT}], top=2))) == {
        "wall-right",
        "two-walls",
    }
    red, blue = (scores(photos, sketch=[{"label": "brick", "color": c}])["yard"] for c in ("#a64e3d", "blue"))
    assert red > 0.8 > 0.65 > blue


def test_an_outline_counts_for_more_than_its_box(photos):
    square, sliver = [[0.3, 0.3], [0.7, 0.3], [0.7, 0.7], [0.3, 0.7]], [[0.3, 0.3], [0.7, 0.7], [0.35, 0.3]]
    full, thin = (scores(photos, sketch=[{"label": "gravel", "outline": o}]) for o in (square, sliver))
    assert next(iter(full)) == "island" and full["island"] > thin["island"] + 0.1


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("sky above grass, no brick", "meadow"),
        ("gravel inside grass", "island"),
        ("grass surrounds gravel", "island"),
        ("gravel under the bricks", "yard"),
        ("brick left of brick", "two-walls"),
        ("sky on top, grass below, a brick on the right and no brick on the left", "wall-right"),
        ("blue sky above gravel; maybe brick", "desert"),
    ],
)
def test_typed_relations(photos, text, wanted):
    assert names(photos.search(relations=text))[0] == wanted


def test_relations_as_json_and_as_sloppy_text_agree(photos):
    clean = cli_json("search", "sky above grass, no brick")["results"]
    assert cli_json("search", "\ufeff  Skies\xa0ABOVE", "grasses ,\r\nNo Bricks.")["results"] == clean
    hits = photos.search(relations=[{"Subject": "sky", "relation": "Above", "object": "grass"}, "no brick"])
    assert [hit.score for hit in hits] == [hit["score"] for hit in clean]


def test_a_photo_becomes_a_sketch_that_finds_it(photos, ids, scenes, tmp_path):
    assert {one["label"] for one in photos.sketch_of(ids["wall-left"])} == {"sky", "grass", "brick"}
    for name in "wall-left", "cat":
        assert names(photos.search(sketch=photos.sketch_of(ids[name])))[0] == name
    (tmp_path / "drawn.json").write_text(cli("sketch", scenes / "island.jpg"))
    assert (
        cli("search", "--sketch", tmp_path / "drawn.json", "--top", 1, "--paths") == f"{scenes}/island.jpg\n"
    )


def test_two_borrowed_things_may_touch(photos, ids):
    drawn = [{"like": {"photo": ids["meadow"], "box": box}, "box": box} for box in (HIGH, LOW)]
    assert scores(photos, sketch=drawn)["meadow"] > 0.8


def test_a_kind_may_lie_on_its_parent_but_not_on_its_like(photos):
    photos.patterns.import_(
        photos.patterns.export("brick").replace('name = "brick"', 'name = "brick"\nparent = "wall"')
    )
    box = [0.05, 0.25, 0.35, 0.75]
    for other, shares in ("wall", True), ("brick", False):
        hits = photos.search(sketch=[{"label": "brick", "box": box}, {"label": other, "box": box}])
        first, second = hits[names(hits).index("wall-left")].why.matches
        assert bool(set(first.regions) & set(second.regions)) == shares
