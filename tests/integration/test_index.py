"""The index follows the database, whichever process writes; and searches through a running server."""

import shutil

import numpy as np
import pytest
from pictures import HIGH, LOW, encoded, sample, scene, write_samples
from PIL import Image
from running import cli, cli_json, names, serving
from scipy.stats import spearmanr

from cbir import Collection
from cbir.errors import CbirError
from cbir.index import BLOCK
from cbir.index.cache import Snapshot
from cbir.query.parsing import parse_query
from cbir.search import ranking
from cbir.search.plan import Planner

QUERIES = [
    {"photo": 1},
    {"relations": "sky above grass, no brick"},
    {"relations": "gravel inside grass"},
    {"relations": "brick beside brick"},
    {"sketch": [{"label": "brick", "box": [0.6, 0.2, 1, 0.8]}, {"label": "sky", "box": HIGH}]},
    {
        "sketch": [
            {"label": "brick", "box": [0.5, 0, 1, 1], "need": "forbidden"},
            {"label": "grass", "box": LOW},
        ]
    },
    {"sketch": [{"colour": "green", "box": LOW}]},
    {"sketch": [{"colour": "#a0a4b0", "box": HIGH}, {"colour": "brown", "box": LOW}]},
    {"relations": "sky above grass", "sketch": [{"colour": "red", "need": "forbidden"}]},
    {"photo": 1, "box": [0.2, 0.2, 0.8, 0.8]},
    {"relations": "green grass below blue sky"},
    {"relations": "sky, no brown brick"},
    {"sketch": [{"label": "grass", "like": {"photo": 1, "regions": [0]}}]},
]


def test_a_relation_is_borne_out_by_the_hypothesis_that_suits_it(photos, tmp_path):
    """The larger lawn lies above the wall, and the smaller below it."""
    picture, _ = scene("grass", ("brick", [0, 0.5, 1, 0.8]))
    (write_samples(tmp_path / "new", []) / "lawns.jpg").write_bytes(encoded(picture))
    cli("ingest", tmp_path / "new")
    for relations in "brick above grass", "brick below grass":
        (hit,) = photos.search(relations=relations, filters={"folder": tmp_path / "new"})
        assert hit.score > 0.7  # A relation that fails leaves at most 0.55.


def test_a_label_with_a_colour_takes_the_part_that_has_both(photos, tmp_path):
    """Only the foot of the lawn is yellow, so the lawn as a whole is not."""
    pixels = np.array(scene("sky", ("grass", [0, 0.3, 1, 1]))[0])
    pixels[200:, :, 0] = pixels[200:, :, 1] = pixels[200:, :, 1] // 2 + 140
    (write_samples(tmp_path / "new", []) / "dry.jpg").write_bytes(encoded(Image.fromarray(pixels)))
    cli("ingest", tmp_path / "new")
    hit = photos.search(sketch=[{"label": "grass", "colour": "yellow", "box": [0, 0.83, 1, 1]}])[0]
    assert names([hit]) == ["dry"] and hit.why.matches[0].box[1] > 0.7


def test_the_index_is_kept_for_the_next_process_and_made_again_if_it_is_stale_or_damaged(
    photos, home, monkeypatch
):
    def found():
        with Collection() as fresh:
            return [
                fresh.search(**query)
                for query in ({"relations": "green"}, {"relations": "bricks"}, {"photo": 1})
            ]

    before, count = found(), len(list((home / "index").iterdir()))
    with monkeypatch.context() as patch:
        patch.setattr("cbir.index.postings.load_objects", None)
        assert found() == before
    for file in (home / "index").iterdir():
        if file.suffix or file.name.startswith("descriptor"):
            file.write_bytes(file.read_bytes()[:100])
    assert found() == before
    photos.patterns.correct({"photo": before[1][0].id, "box": [0, 0, 1, 1]}, "sky")
    assert found() != before and len(list((home / "index").iterdir())) == count

    shutil.rmtree(home / "index")
    (home / "index").touch()
    with pytest.raises(CbirError, match="Can't keep the index in"):
        found()


@pytest.mark.parametrize(
    ("box", "least"), [(None, 0.8), ([0.3, 0.55, 0.7, 0.95], 0.85)], ids=["photo", "object"]
)
def test_binary_codes_of_histograms_say_which_photos_are_most_like_an_example(
    empty, samples, scenes, box, least
):
    cli("ingest", samples, scenes, "--encoder", "none")
    agreements = []
    with empty.database.transaction() as session:
        for photo in range(1, 15):
            index, query = Snapshot(empty.index, session, empty.state.recipe), {"photo": photo, "box": box}
            estimates = ranking.estimates(Planner(index, empty.state, parse_query(query)).terms())
            agreements.append(
                spearmanr([(-hit.score, estimates[hit.id]) for hit in empty.search(**query)]).statistic
            )
    assert np.mean(agreements) > least


def test_the_index_follows_another_process_across_blocks(photos, ids, tmp_path):
    def found():
        return [set(names(photos.search(**query))) for query in QUERIES]

    with photos.database.transaction() as session:
        session.connection.execute(f"ALTER TABLE photo ALTER id RESTART {3 * BLOCK - 1}")
    assert found() == [set(ids)] * len(QUERIES)
    folder = write_samples(tmp_path / "new", [])
    for turn in 90, 180:
        (folder / f"turned{turn}.jpg").write_bytes(encoded(sample("rocket").rotate(turn)))
    cli("ingest", folder)
    assert found() == [{*ids, "turned90", "turned180"}] * len(QUERIES)
    assert {hit.id // BLOCK for hit in photos.search(photo=1)} == {0, 2, 3}

    walls = {label.name: label.photos for label in photos.labels()}["brick"]
    assert walls == len(photos.search(filters={"present": "brick"}))
    cli("patterns", "correct", f"{ids['meadow']}:0,0,1,0.5", "brick")
    assert {label.name: label.photos for label in photos.labels()}["brick"] == walls + 1
    cli("sources", "remove", folder)
    assert found() == [set(ids)] * len(QUERIES)


def test_a_filter_that_few_pass_finds_them_however_far_down_they_are(photos, ids, samples, monkeypatch):
    monkeypatch.setattr("cbir.search.ranking.FIRST_BATCH", 4)
    for query in {"photo": ids["meadow"]}, {"relations": "sky above grass"}:
        assert names(photos.search(**query, filters={"orientation": "square"})) == ["astronaut"]
        assert len(photos.search(**query, filters={"folder": samples})) == 7


def test_a_copy_scores_the_same_whatever_the_filters_leave_out(photos, samples, tmp_path):
    (write_samples(tmp_path / "new", []) / "copy.jpg").write_bytes(
        encoded(sample("cat").reduce(2), quality=40)
    )
    cli("ingest", tmp_path / "new")
    itself, copy = photos.search(image=samples / "cat.jpg", top=2)
    (alone,) = photos.search(image=samples / "cat.jpg", filters={"folder": tmp_path / "new"})
    assert names([itself, copy]) == ["cat", "copy"] and itself.score > copy.score
    assert alone.score == pytest.approx(copy.score, abs=1e-5)


def test_two_servers_agree_and_commands_search_through_one(photos, samples, home, monkeypatch):
    monkeypatch.chdir(samples.parent)
    arguments = "search", "--image", samples / "cat.jpg", "--folder", samples.name
    alone = cli_json(*arguments)
    with serving("--no-daemon") as one, serving("--no-daemon") as other:
        one.call("/api/patterns/rename", {"name": "brick", "new_name": "wall"})
        body = {"relations": "wall inside sky"}
        assert one.call("/api/search", body)["results"] == other.call("/api/search", body)["results"]
        assert "Can't use " + __file__ in cli("search", "--image", __file__, fails=True)
        with monkeypatch.context() as patch:
            patch.delattr("cbir.collection.Collection.run")
            through = cli_json(*arguments)
        assert names(through["results"]) == names(alone["results"]) and len(through["results"]) == 7
        np.testing.assert_allclose(
            *([hit["score"] for hit in page["results"]] for page in (through, alone)), atol=1e-4
        )
        assert (home / "web.json").stat().st_mode & 0o777 == 0o600
        one.process.kill()
        one.process.wait()
        monkeypatch.delattr("http.client.HTTPConnection")  # Its port may be someone else's by now.
        assert cli_json(*arguments) == alone
