"""Search by text, and words as patterns, with the real model."""

import pytest
from msgspec.structs import replace
from pictures import HIGH, encoded, sample, write_samples
from running import cli, cli_json, eventually, names, serving

from cbir import BadInput, CbirError, NotFound
from cbir.storage.state import save_state


def test_without_words_a_text_says_how_to_turn_them_on(photos):
    assert "cbir words enable" in cli("search", "--text", "a cat", fails=True)
    with pytest.raises(NotFound, match=r"Did you mean 'sky'.*cbir words enable"):
        photos.search(sketch=[{"label": "skyy"}])
    assert photos.status().words == "off" and photos.page(photo=1).coverage is None


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("a cat", "cat"),
        ("  A  CAT\n", "cat"),
        ("eine Tasse Kaffee", "coffee"),
        ("une fusée", "rocket"),
        ("宇宙飛行士", "astronaut"),
        ("a motorcycle \ud83d\0 " + "in a garage " * 60, "motorcycle"),
    ],
)
def test_a_text_in_any_language_finds_its_photo(words_on, text, wanted):
    page = words_on.page(text=text)
    assert names(page.results)[0] == wanted and len(page.results) == 14 and page.coverage == 1
    assert page.results[0].score > 0.5 > page.results[-1].score
    assert page.results[0].why.text == pytest.approx(page.results[0].score, abs=1e-3)


def test_text_goes_with_words_to_avoid_examples_sketches_and_filters(words_on, samples, scenes):
    space = names(words_on.search(text="space flight", top=2))
    assert set(space) == {"astronaut", "rocket"}
    for avoided, left in ("a woman, a helmet", "rocket"), ("a launch pad", "astronaut"):
        assert names(cli_json("search", "--text", "space flight", "--avoid", avoided)["results"])[0] == left
    assert names(words_on.search(text="space flight", filters={"orientation": "square"})) == ["astronaut"]
    both = [{"image": samples / "cat.jpg"}, {"image": samples / "coffee.jpg"}]
    for text, wanted in ("a pet", "cat"), ("a drink", "coffee"):
        assert names(words_on.search(examples=both, text=text))[0] == wanted
    assert names(words_on.search(examples=both, avoid="a cat"))[0] == "coffee"
    sky = [{"label": "sky", "box": HIGH}]
    assert (
        "wall" in names(words_on.search(sketch=sky, text="a red brick wall", filters={"folder": scenes}))[0]
    )


def test_an_example_uses_image_embeddings_once_every_photo_has_one(words_on, ids):
    """By its image embedding alone the rocket is made the cat's twin."""

    def second_after(statement):
        with words_on.database.transaction() as session:
            session.connection.execute(statement, ids)
            session.run("restamp", kinds=["image_embedding"], ids=[ids["rocket"]])
        return names(words_on.search(photo=ids["cat"], top=2, filters={"orientation": "landscape"}))[1]

    twin = """UPDATE image_embedding SET vector = (SELECT vector FROM image_embedding WHERE photo_id = %(cat)s)
              WHERE photo_id = %(rocket)s"""
    assert second_after(twin) == "rocket"
    assert second_after("INSERT INTO embedding_queue VALUES (%(coffee)s)") != "rocket"


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"text": " "}, "empty"),
        ({"text": "x" * 1001}, "1,000"),
        ({"text": "a", "avoid": "a,b,c,d,e,f,g,h,i"}, "at most 8"),
    ],
)
def test_bad_words_name_their_cause(words_on, query, cause):
    with pytest.raises(BadInput, match=cause):
        words_on.search(**query)


def test_any_word_is_found_in_its_place_with_no_file(words_on, monkeypatch):
    monkeypatch.delattr("cbir.analysis.analyse.decode")
    for word, wanted in ("motorcycle", "motorcycle"), ("Katze", "cat"), ("dahlia", "flower"):
        (hit,) = words_on.search(sketch=[{"label": word, "box": [0.15, 0.1, 0.85, 0.9]}], top=1)
        (match,) = hit.why.matches
        assert names([hit]) == [wanted] and match.word and 0 <= match.necessity <= match.possibility > 0.2
    (temple,) = words_on.search(relations="pagoda left of sky", top=1)
    assert names([temple]) == ["pagoda"] and temple.why.matches[0].box[0] < 0.2
    assert names(words_on.search(relations="no Katze"))[-1] == "cat"
    assert "cat" not in words_on.state.library.labels


def test_a_kept_word_is_a_pattern_that_marks_sharpen_and_needs_no_model(words_on):
    assert "cat is now in" in cli("words", "keep", "cat")
    assert "already" in cli("words", "keep", "cats", fails=True)
    cli("words", "disable")
    (hit,) = words_on.search(relations="cat", top=1)
    assert names([hit]) == ["cat"] and not hit.why.matches[0].word
    assert names(words_on.search(filters={"present": "cat"})) == ["cat"]
    before = words_on.state.library.pattern("cat")
    words_on.patterns.teach("cat", [{"photo": hit.id, "box": hit.why.matches[0].box}])
    after = words_on.state.library.pattern("cat")
    assert after != before and after.origin == "word" and names(words_on.search(relations="cat"))[0] == "cat"


def test_a_kept_word_takes_no_label_off_other_things_and_finds_its_parent(words_model, everyday):
    everyday.words.enable()
    cats = everyday.search(filters={"present": "cat"})
    assert everyday.patterns.keep("ocelot", "cups", "walrus") == ["ocelot", "cup", "walrus"]
    assert everyday.state.library.pattern("ocelot").parent == "animal"
    assert len(cats) == 4 and everyday.search(filters={"present": "cat"}) == cats
    assert not everyday.search(filters={"present": "walrus"})


def test_a_kept_word_labels_its_thing_but_no_near_relative_until_it_is_shown_one(
    words_model, everyday, everyday_ids
):
    everyday.words.enable()
    everyday.patterns.keep("dahlia", "espresso", "lynx", "hot chocolate", "snowmobile")

    def bearers(word):
        return names(everyday.search(filters={"present": word}))

    assert "flower" in bearers("dahlia") and "coffee" in bearers("espresso")
    assert not any(map(bearers, ["lynx", "hot chocolate", "snowmobile"]))
    (hit,) = everyday.search(sketch=[{"label": "lynx"}], top=1)
    assert "cat" in hit.path and hit.why.matches[0].possibility <= 0.1
    everyday.patterns.teach("lynx", [{"photo": everyday_ids["cat"], "box": [0, 0, 1, 1]}])
    assert len(bearers("lynx")) > 1 and all("cat" in name for name in bearers("lynx"))


def test_an_image_embedding_relabels_its_photo(words_model, everyday):
    def doubts():
        hits = everyday.search(relations="motorcycle", top=100)
        return [1 - hit.why.matches[0].possibility for hit in hits if "motorcycle" in hit.path]

    before = doubts()
    everyday.words.enable()
    assert doubts() < before and everyday.status().stale_labels == 0


def test_a_word_that_was_kept_as_a_pattern_of_regions_is_fitted_again(words_on):
    old = replace(words_on.state.library.pattern("sky"), name="Katze", origin="word")
    with words_on.database.transaction() as session:
        save_state(session, words_on.state.recipe, words_on.state.library.with_patterns([old]))
    cli("ingest")
    assert not words_on.state.library.pattern("Katze").is_regional
    assert names(words_on.search(relations="Katze", top=1)) == ["cat"]


def test_new_photos_are_searchable_first_and_covered_behind(words_on, tmp_path, monkeypatch):
    (write_samples(tmp_path / "new", []) / "kitten.jpg").write_bytes(
        encoded(sample("cat").crop((60, 0, 400, 280)))
    )
    with monkeypatch.context() as cut_short:
        cut_short.setattr("cbir.words.Words.finish", lambda *_: None)
        cli("ingest", tmp_path / "new")
    page = words_on.page(text="a cat")
    assert (
        page.coverage == 0.933
        and "kitten" not in names(page.results)
        and words_on.status().words_pending == 1
    )
    assert names(words_on.search(image=tmp_path / "new/kitten.jpg", top=2)) == ["kitten", "cat"]
    with serving() as server:
        server.wait_for(words_pending=0, things_pending=0)
    assert set(names(words_on.search(text="a cat", top=2))) == {"cat", "kitten"}
    hits = words_on.search(image=tmp_path / "new/kitten.jpg", top=2)
    assert names(hits) == ["kitten", "cat"] and hits[0].score > 0.97


def test_a_failed_download_changes_nothing_and_the_daemon_says_why(photos, tmp_path, monkeypatch):
    photos.patterns.configure(encoder="none")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("CBIR_WORDS_FOLDER", str(tmp_path))
    assert "CBIR_WORDS_FOLDER" in cli("words", "enable", fails=True) and photos.status().words == "off"
    (tmp_path / "model.safetensors").write_bytes(b"half a file")
    with serving() as server:
        server.call("/api/words", {"on": True})
        assert "damaged" in eventually(lambda: server.call("/api/status")["words_problem"])
        assert "damaged" in server.call("/api/search", {"text": "a cat"})["error"]
        server.wait_for(photos=14)


def test_embeddings_survive_a_backup(words_on, tmp_path):
    wanted = words_on.search(text="a cat")
    words_on.backup(tmp_path / "backup")
    words_on.restore(tmp_path / "backup", replace=True)
    assert words_on.search(text="a cat") == wanted


def test_groups_of_unknown_regions_get_names(words_on, tmp_path):
    folder = write_samples(tmp_path / "more", [])
    for left in 0, 40, 80:
        (folder / f"{left}.jpg").write_bytes(encoded(sample("motorcycle").crop((left, 0, 640 + left, 500))))
    cli("ingest", folder)
    offered = [group["names"] for group in cli_json("patterns", "suggest")]
    assert offered and all(len(some) == 3 and "sky" not in some for some in offered)


def test_the_second_look_adds_things_once(words_model, everyday, everyday_ids):
    photo = everyday_ids["coffee"]
    before = everyday.describe(photo)
    everyday.words.enable()
    after = everyday.describe(photo)
    assert everyday.status().things_pending == 0 and after.outlines != before.outlines
    assert {"saucer", "spoon"} <= {label for one in after.objects for label in one.labels}
    everyday.words.disable()
    everyday.words.enable()
    assert everyday.describe(photo).outlines == after.outlines


def test_the_second_look_moves_no_correction_to_another_thing(words_model, everyday, everyday_ids):
    def vases():
        return [one.box for one in everyday.describe(photo).objects if "vase" in one.labels]

    photo = everyday_ids["coffee"]
    cup = next(one for one in everyday.describe(photo).objects if "cup" in str(one.labels))
    everyday.patterns.correct({"photo": photo, "box": cup.box}, "vase")
    assert vases() == [cup.box]
    everyday.words.enable()
    assert vases() == [cup.box] and everyday.status().things_pending == 0


def test_text_works_while_the_model_of_boxes_cant_be_had(words_model, photos, monkeypatch, capsys):
    def fail(*_):
        raise CbirError("Can't get the model google/owlvit-base-patch32")

    monkeypatch.setattr("cbir.models.owl.graph_file", fail)
    photos.words.enable()
    assert "owlvit" in capsys.readouterr().err and photos.status().things_pending == 14
    assert names(photos.search(text="a cat", top=1)) == ["cat"]
