import csv
import json
import os
import re
from itertools import product

import pytest
from browsing import address, best, drag, offer, press, pretend_many, query, tile
from pictures import HIGH, encoded, sample, write_samples
from playwright.sync_api import expect
from running import ROOT, cli, serving

MARKUP = "<img src=x onerror=alert(1)>"


def test_a_first_visit_from_an_empty_collection_to_photos(visiting, empty, tmp_path):
    folder = write_samples(tmp_path / "photos", ["cat", "rocket"])
    (folder / "bad.jpg").write_text("<html>")
    cli("pause")
    with serving() as server, visiting(server) as page:
        assert "token" not in page.url
        page.get_by_placeholder("~/Pictures").fill(str(folder))
        press(page, "Add folder")
        expect(page.locator("#ingestion")).to_contain_text("Paused: 3 files to go")
        press(page, "Resume")
        expect(page.locator(".tile")).to_have_count(2)

        page.goto("/folders")
        expect(page.locator("#sources li")).to_have_count(1)
        offer(page, "drop", "coffee")
        server.wait_for(photos=3)
        expect(page.locator("#skipped")).to_contain_text("web page")
        press(page, "Pause ingestion")
        expect(page.locator("#ingestion")).to_contain_text("Paused")
        press(page, "Try them again")
        expect(page.locator("#sources")).to_contain_text("2 photos · 1 waiting")
        press(page.locator("#sources li", has_text=str(folder)), "Remove")
        press(page.get_by_role("dialog"), "Remove")
        expect(page.locator("#sources li")).to_have_count(1)


def test_the_gallery_its_filters_and_its_lightbox(page, samples):
    expect(page.locator(".tile")).to_have_count(14)
    press(page, "Filters")
    page.get_by_label("square").check()
    expect(page.locator(".tile")).to_have_count(1)
    page.get_by_label("Taken").fill("1999")
    page.keyboard.press("Enter")
    press(page.locator("#empty"), "Clear filters")
    expect(page.locator(".tile")).to_have_count(14)

    tile(page, "cat").locator("a").click()
    press(page, "Copy path")
    assert page.evaluate("navigator.clipboard.readText()") == str(samples / "cat.jpg")
    with page.expect_download() as saved:
        press(page, "Download")
    assert saved.value.path().read_bytes() == (samples / "cat.jpg").read_bytes()
    page.keyboard.press("ArrowLeft")
    expect(page.get_by_role("dialog")).not_to_contain_text("cat.jpg")
    page.go_back()
    expect(page.get_by_role("dialog")).to_be_hidden()
    tile(page, "island").locator("a").click()
    press(page, "Edit as a sketch")
    expect(page.locator(".shape")).to_have_count(2)


def test_endless_scroll_keeps_few_tiles_in_the_page(page, server):
    pretend_many(page, server, 5000)
    page.reload()
    for _ in range(8):
        height = page.evaluate("document.body.scrollHeight")
        page.evaluate("scrollTo(0, 1e9)")
        page.wait_for_function("(height) => document.body.scrollHeight > height", arg=height)
    assert (
        int(page.locator(".tile img").last.get_attribute("alt")[:-4]) > 1000
        and page.locator(".tile").count() < 120
    )


@pytest.mark.parametrize("how", ["pick", "drop", "paste"])
def test_an_example_finds_its_photo_reloads_and_stays_out_of_the_collection(page, photos, samples, how):
    expect(page.locator(".tile")).to_have_count(14)
    if how == "pick":
        page.locator("#file").set_input_files(samples / "rocket.jpg")
    else:
        offer(page, how, "rocket")
    best(page, "rocket")
    page.reload()
    best(page, "rocket")
    expect(page.locator(".picker svg > path")).to_have_count(20)
    assert (photos.status().photos, photos.status().pending) == (14, 0)


def test_objects_more_examples_and_marks(page, ids):
    press(tile(page, "wall-left"), "Find similar")
    expect(page.locator(".picker")).to_be_visible()
    drag(page, (0.05, 0.25), (0.35, 0.75), on=".picker")
    assert query(page)["examples"][0]["box"] == pytest.approx([0.05, 0.25, 0.35, 0.75], abs=0.01)
    drag(page, (0.5, 0.9), on=".picker")
    assert len(query(page)["examples"][0]["regions"]) == 1
    press(page, "Whole picture")
    best(page, "wall-left")
    press(tile(page, "two-walls"), "Mark as wrong")
    expect(page.get_by_alt_text("two-walls.jpg")).to_have_count(0)
    press(tile(page, "meadow"), "Mark as right")
    expect(page.locator(".tile.right")).to_have_count(1)
    press(tile(page, "wall-right"), "Add as an example")
    expect(page.locator(".picker")).to_have_count(2)
    press(page, "Filters")
    page.get_by_label("Lowest score").fill("0.5")
    expect(page.get_by_alt_text("cat.jpg")).to_have_count(0)


def test_correcting_teaching_renaming_and_deleting(page, ids):
    page.goto(f"/photos/{ids['flower']}")
    expect(page.locator("#regions .card")).to_have_count(20)
    drag(page, (0.3, 0.25), (0.7, 0.8), on=".picker")
    page.get_by_label("What it is").fill(MARKUP)
    press(page, "Teach")
    expect(page.locator("#regions")).to_contain_text("You said so")
    page.locator("#toast a").first.click()
    expect(page.locator("#name")).to_have_text(MARKUP)
    best(page, "flower")
    expect(page.locator("#weights")).to_contain_text("appearance")
    press(page, "Rename")
    page.get_by_label("Name", exact=True).fill("bloom")
    page.keyboard.press("Enter")
    expect(page.locator("#name")).to_have_text("bloom")

    page.goto(f"/photos/{ids['meadow']}")
    page.locator("#regions .card").first.click()
    page.get_by_label("What it is").fill("Bloom")
    press(page, "Teach")
    expect(page.locator("#regions .card").first).to_contain_text("bloom")
    page.locator("#toast a").first.click()
    press(tile(page, "meadow"), "No, it isn't")
    expect(page.get_by_alt_text("meadow.jpg")).to_have_count(0)
    best(page, "flower")
    press(page, "Delete")
    press(page.get_by_role("dialog"), "Delete")
    expect(page.locator("#patterns li")).to_have_count(4)


def test_naming_a_suggested_group_and_editing_the_library(page, photos, tmp_path):
    page.goto("/patterns")
    with page.expect_download() as saved:
        press(page, "Export all")
    photos.patterns.delete("brick")
    page.reload()
    page.get_by_label("Its name").first.fill("wall")
    page.keyboard.press("Enter")
    expect(page.locator("#about")).to_contain_text("Taught from your examples")
    page.goto("/patterns")
    page.locator("#import").set_input_files(saved.value.path())
    expect(page.locator("#patterns li")).to_have_count(5)
    for title in "What tells the patterns apart", "Spatial rules", "Methods":
        page.get_by_text(title, exact=True).click()
    expect(page.locator("#tree")).to_contain_text("Telling features")
    expect(page.get_by_label("Rules", exact=True)).to_have_value(re.compile("above"))
    page.get_by_label("Rules", exact=True).fill("rules = []")
    press(page, "Save the rules")
    expect(page.locator("#toast")).to_contain_text("saved")
    page.locator("select[name=refinement]").select_option("none")
    press(page, "Apply")
    expect(page.locator("#toast")).to_contain_text("changed")
    assert photos.state.library.rules.pairs == () and photos.state.choices["refinement"] == "none"


def test_copies_stack_stand_side_by_side_and_odd_names_stay_text(page, ids, tmp_path):
    name = f"={MARKUP}\n" + (os.fsdecode(b"\xe9") if os.uname().sysname == "Linux" else "")
    (write_samples(tmp_path / "more", []) / f"{name}.jpg").write_bytes(
        encoded(sample("cat").resize((400, 266)), "TIFF", quality=None)
    )
    cli("ingest", tmp_path / "more")
    page.goto(address("/example", examples=[{"photo": ids["cat"]}]))
    tile(page, "cat").get_by_text("+1").click()
    page.locator(".tile > a").nth(1).click()
    expect(page.get_by_role("dialog")).to_contain_text(MARKUP)
    expect(page.locator("figure img").last).to_have_js_property("naturalWidth", 400)
    with page.expect_download():
        press(page, "Download")
    page.keyboard.press("Escape")
    with page.expect_download() as saved:
        press(page, "CSV")
    with saved.value.path().open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert (
        len(rows) == 2
        and MARKUP in rows[1]["path"]
        and not any(v[:1] in "=+-@" for r in rows for v in r.values() if v)
    )
    page.goto("/duplicates")
    expect(page.locator("#groups > li .marks")).to_have_text(["KeepBest", "Copy"])


def test_pages_show_the_path_in_the_folder_and_mark_links(page, samples, tmp_path):
    (tmp_path / "links").mkdir()
    (link := tmp_path / "links/cat.jpg").symlink_to(samples / "cat.jpg")
    cli("ingest", link.parent)
    for path in link, samples / "cat.jpg":
        page.goto(address("/", filters={"folder": [str(path.parent)]}))
        tile(page, "cat").locator("a").click()
        expect(page.locator(".paths li")).to_have_count(2)
        expect(page.locator(".paths li").first).to_have_text(str(path))
        page.keyboard.press("Escape")
        with page.expect_download() as saved:
            press(page, "CSV")
        assert f",{path}," in saved.value.path().read_text()
    page.goto("/duplicates")
    expect(page.locator(".marks")).to_have_text(["KeepBest", "Identical filesymbolic link"])


def test_a_search_is_saved_and_exported(page):
    page.goto(address("/sketch", relations="gravel inside grass"))
    best(page, "island")
    with page.expect_download() as saved:
        press(page, "JSON")
    assert json.loads(saved.value.path().read_text())["results"][0]["path"].endswith("island.jpg")
    press(page, "Save")
    page.get_by_label("Name", exact=True).fill(MARKUP)
    page.keyboard.press("Enter")
    page.locator("#toast a").first.click()
    page.get_by_role("link", name=MARKUP).click()
    best(page, "island")
    page.goto("/saved")
    press(page, f"Delete {MARKUP}")
    expect(page.locator("#searches")).to_contain_text("None yet")


@pytest.mark.parametrize(("width", "scheme"), list(product([1280, 390], ["light", "dark"])))
def test_every_page_fits_and_passes_axe(visiting, server, ids, width, scheme):
    axe = ROOT / "node_modules/axe-core/axe.min.js"
    if not axe.exists() and not os.environ.get("CI"):
        pytest.skip("needs axe-core; `npm ci` gets it")
    sketch, found = [{"label": "sky", "box": HIGH}], []
    searches = [
        address("/example", examples=[{"photo": 1}]),
        address("/pattern", sketch=sketch),
        address("/", relations=f"sky above grass, no bricks, {'long' * 40}"),
        address("/sketch", sketch=sketch),
    ]
    with visiting(server, viewport={"width": width, "height": 900}, color_scheme=scheme) as page:

        def check(state):
            page.wait_for_timeout(500)
            violations = page.evaluate("axe.run()")["violations"]
            found.extend((state, one["id"], one["nodes"][0]["html"]) for one in violations)
            assert page.evaluate("document.documentElement.scrollWidth") <= width, state

        for path in (
            "/",
            "/history",
            "/sketch",
            "/patterns",
            "/folders",
            "/duplicates",
            "/saved",
            "/photos/1",
            "/photos/999",
            *searches,
        ):
            page.goto(path)
            page.evaluate(axe.read_text())
            check(path)
        page.locator(".shape").click()
        press(page, "Filters")
        check("controls")
        page.locator(".tile > a").first.click()
        press(page.get_by_role("dialog"), "Select")
        check("lightbox")
        page.keyboard.press("Escape")
        check("selection")
    assert found == []
