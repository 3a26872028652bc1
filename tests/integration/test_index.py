"""The index follows the database, whichever process writes; and searches through a running server."""

import numpy as np
import pytest
from cbir.index.forecast import Forecast
from cbir.index.records import BLOCK
from cbir.index.shortlist import Shortlist, passing
from cbir.search.costs import MISSING
from cbir.search.matching import TEMPERATURE
from pictures import HIGH, LOW, encoded, sample, scene, write_samples
from PIL import Image
from running import cli, cli_json, names, serving
from scipy.stats import spearmanr

from cbir import Collection
from cbir.errors import CbirError
from cbir.query.filters import filter_values
from cbir.query.parsing import parse_query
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


@pytest.mark.parametrize("query", QUERIES)
def test_a_short_shortlist_holds_the_best_photo(photos, query, monkeypatch):
    best = photos.search(**query)[0]
    monkeypatch.setattr("cbir.search.ranking.FIRST_BATCH", 4)
    monkeypatch.setattr("cbir.index.shortlist.LATE", 99)
    assert photos.search(**query, top=1)[0].id == best.id


def foretold(photos, session, **fields):
    state, query = photos.states.get(session), parse_query(fields)
    (sketch,) = Planner(session, state, photos.index, query, BLOCK - 1).plan().sketches
    held = photos.index.held_for(session, sketch, state.recipe.width)
    return Forecast(sketch, state.library, held, BLOCK), filter_values(query.filters, state.library)


@pytest.mark.parametrize("filters", [{}, {"absent": "gravel"}, {"orientation": "square"}, {"taken": "1999"}])
def test_settling_in_small_batches_gives_the_order_of_all_costs(photos, filters, monkeypatch):
    for name, value in ("LEAST_BATCH", 1), ("FILTER_SAMPLE", 2), ("CHECK_COST", 1000):
        monkeypatch.setattr(f"cbir.index.shortlist.{name}", value)
    with photos.database.transaction() as session:
        for query in [*QUERIES[1:], {"relations": "grass above sky"}]:
            forecast, values = foretold(photos, session, **query, filters=filters)
            allowed = np.sort(passing(session, values))
            costs = dict(zip(allowed.tolist(), forecast.costs(allowed), strict=True))
            assert (forecast.bounds[allowed] <= forecast.costs(allowed)).all()
            shortlist = Shortlist(session, BLOCK - 1, [], [forecast], values)
            for count in 1, 3, 20:
                assert [costs[photo] for photo in shortlist.best(count)] == sorted(costs.values())[:count]


def test_a_photo_whose_readings_were_not_kept_costs_the_same(photos, ids, monkeypatch):
    def costs():
        with photos.database.transaction() as session:
            forecasts = [foretold(photos, session, **query)[0] for query in QUERIES[1:]]
        return [forecast.costs(np.sort(list(ids.values()))).tolist() for forecast in forecasts]

    wanted = costs()
    monkeypatch.setattr("cbir.index.bounds.KEPT", 2)
    assert costs() == wanted


def test_a_relation_is_foretold_from_the_reading_that_bears_it_out(photos, tmp_path):
    """The larger lawn lies above the wall, and the smaller below it."""
    picture, _ = scene("grass", ("brick", [0, 0.5, 1, 0.8]))
    (write_samples(tmp_path / "new", []) / "lawns.jpg").write_bytes(encoded(picture))
    cli("ingest", tmp_path / "new")
    for relations in "brick above grass", "brick below grass":
        (hit,) = photos.search(relations=relations, filters={"folder": tmp_path / "new"})
        with photos.database.transaction() as session:
            (cost,) = foretold(photos, session, relations=relations)[0].costs(np.array([hit.id]))
        assert hit.score > 0.7 and np.exp(-cost) > 0.7  # A relation that fails leaves at most 0.55.


@pytest.mark.parametrize(
    "colours",
    [
        ["green"],
        ["#507c40"],
        ["black", "brown"],
        ["brown", "green"],
        ["green", "green"],
        ["#507c40", "white"],
    ],
)
def test_colours_are_foretold_as_they_are_scored_though_they_contend_for_regions(photos, colours):
    sketch = [{"colour": colour, "box": box} for colour, box in zip(colours, (LOW, HIGH), strict=False)]
    hits = photos.search(sketch=sketch, top=3)
    with photos.database.transaction() as session:
        forecast = foretold(photos, session, sketch=sketch)[0]
    for hit in hits:
        assert np.exp(-forecast.costs(np.array([hit.id]))) == pytest.approx(hit.score, abs=0.06)


@pytest.mark.parametrize("colour", ["green", "#8c5a46", "#808080"])
def test_a_tenth_of_the_tints_holds_the_best_photo(photos, colour, monkeypatch):
    sketch = [{"colour": colour, "box": LOW}]
    best = photos.search(sketch=sketch)[0]
    with photos.database.transaction() as session:
        held = sum(block.counts.sum() for block in photos.index.tints.get(session).values())
    monkeypatch.setattr("cbir.index.likely.TINTS_READ", held**0.5 / 10)
    with photos.database.transaction() as session:
        (cost,) = foretold(photos, session, sketch=sketch)[0].costs(np.array([best.id]))
    assert np.exp(-cost) == pytest.approx(best.score, abs=0.06)


@pytest.mark.parametrize("colour", [None, "#a04c3c"])
def test_a_photo_with_none_of_the_objects_is_foretold_behind_one_that_has_any(photos, colour):
    """A wall that is drawn over the whole frame fits badly, and leaves the sky and the grass unaccounted for."""
    sketch = [{"label": "brick", "colour": colour, "box": [0, 0, 1, 1]}]
    hits = photos.search(sketch=sketch, top=100)
    with photos.database.transaction() as session:
        bounds = foretold(photos, session, sketch=sketch)[0].bounds
    found, lacking = ([bounds[hit.id] for hit in hits if (hit.score > 0) == has] for has in (True, False))
    assert len(found) >= 4 and max(found) < np.median(lacking) < np.inf


def test_a_photo_whose_tints_were_not_read_is_not_foretold_to_lack_a_bare_colour(photos, ids, monkeypatch):
    """The matcher finds some object for it in every photo, so a text or an example may still pick this one."""
    monkeypatch.setattr("cbir.index.likely.TINTS_READ", 0)
    with photos.database.transaction() as session:
        bounds = foretold(photos, session, sketch=[{"colour": "red"}])[0].bounds
    assert bounds[list(ids.values())] == pytest.approx(MISSING / TEMPERATURE)


def test_a_label_with_a_colour_is_foretold_from_the_regions_that_have_both(photos, tmp_path):
    """Only the foot of the lawn is yellow, so the lawn as a whole is not."""
    pixels = np.array(scene("sky", ("grass", [0, 0.3, 1, 1]))[0])
    pixels[200:, :, 0] = pixels[200:, :, 1] = pixels[200:, :, 1] // 2 + 140
    (write_samples(tmp_path / "new", []) / "dry.jpg").write_bytes(encoded(Image.fromarray(pixels)))
    cli("ingest", tmp_path / "new")
    sketch = [{"label": "grass", "colour": "yellow", "box": [0, 0.83, 1, 1]}]
    hit = photos.search(sketch=sketch)[0]
    with photos.database.transaction() as session:
        (cost,) = foretold(photos, session, sketch=sketch)[0].costs(np.array([hit.id]))
    assert names([hit]) == ["dry"] and np.exp(-cost) == pytest.approx(hit.score, abs=0.15)


def test_a_colour_takes_no_credit_for_the_object_of_a_label(photos):
    sketch = [{"label": "grass", "box": LOW}, {"label": "sky", "box": HIGH}, {"colour": "green", "box": LOW}]
    with photos.database.transaction() as session:
        assert 0 <= foretold(photos, session, sketch=sketch)[0].bounds.min() < 0.5


def test_a_cache_folder_that_takes_no_file_is_named_as_the_cause(photos, monkeypatch, tmp_path):
    with Collection() as fresh:
        with monkeypatch.context() as patch, pytest.raises(CbirError, match="cache folder: No such file"):
            patch.setattr("cbir.index.tints.cache_folder", lambda: tmp_path / "gone")
            fresh.search(relations="green")
        assert fresh.search(relations="green") == photos.search(relations="green")


def stored(photos, what):
    with photos.database.transaction() as session:
        return session.connection.execute(f"SELECT {what} ORDER BY 1").fetchall()


def test_relabelling_leaves_the_tints_that_a_new_photo_would_get(photos):
    tints = "photo_id, tints FROM labelling"
    before = stored(photos, tints)
    photos.patterns.delete("grass")
    renewed = stored(photos, tints)
    with photos.database.transaction() as session:
        session.connection.execute("UPDATE labelling SET tints = NULL")
    with Collection():
        assert stored(photos, tints) == renewed != before


def test_the_signs_of_histograms_foretell_which_photos_are_most_like_an_object(empty, samples, scenes):
    cli("ingest", samples, scenes, "--encoder", "none")
    agreements = []
    for photo in range(1, 15):
        query = {"photo": photo, "box": [0.3, 0.55, 0.7, 0.95]}
        hits = empty.search(**query)
        with empty.database.transaction() as session:
            bounds = foretold(empty, session, **query)[0].bounds
        agreements.append(spearmanr([(-hit.score, bounds[hit.id]) for hit in hits]).statistic)
    assert np.mean(agreements) > 0.85  # Unturned, they reach 0.66.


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
