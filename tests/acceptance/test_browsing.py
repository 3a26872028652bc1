"""Getting round a collection, taking photos out of it, and what the pages say of it."""

import zipfile

from browsing import address, ask, best, press, query, tile
from pictures import encoded, sample, write_pairs, write_samples
from PIL import ExifTags, Image
from playwright.sync_api import expect
from running import cli, serving
from tagging import tagged


def test_the_folder_tree_filters_by_a_subfolder_of_any_name(page, tmp_path):
    write_samples(tmp_path / "trips/Rome, 2019; spring", ["cat", "coffee"])
    cli("ingest", write_samples(tmp_path / "trips", ["rocket"]))
    press(page, "Filters")
    press(page, f"Folders in {tmp_path / 'trips'}")
    page.get_by_role("checkbox", name="Rome, 2019; spring").check()
    expect(page.locator(".tile")).to_have_count(2)
    page.reload()
    expect(page.locator(".tile")).to_have_count(2)
    press(page, "Remove in Rome, 2019; spring")
    expect(page.locator(".tile")).to_have_count(14)


def test_selected_photos_are_zipped_and_their_paths_copied(page, samples):
    for name in "cat", "rocket":
        press(tile(page, name), "Select")
    press(page, "Copy paths")
    assert page.evaluate("navigator.clipboard.readText()") == f"{samples}/cat.jpg\n{samples}/rocket.jpg"
    with page.expect_download() as saved:
        press(page, "Download zip")
    with zipfile.ZipFile(saved.value.path()) as archive:
        assert archive.namelist() == ["cat.jpg", "rocket.jpg"]
        assert archive.read("cat.jpg") == (samples / "cat.jpg").read_bytes()


def test_the_timeline_jumps_to_a_month(page, tmp_path):
    folder = write_samples(tmp_path / "dated", [])
    for name, taken in ("cat", "2021:06:03"), ("rocket", "2019:02:01"):
        exif = Image.Exif()
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"{taken} 10:00:00"
        (folder / f"old {name}.jpg").write_bytes(encoded(sample(name).rotate(90), exif=exif))
    cli("ingest", folder)
    page.reload()
    best(page, "old cat")
    page.get_by_label("Jump to a date").select_option(label="February 2019 (1)")
    best(page, "old rocket")
    press(page, "Show the photos before these")
    expect(page.get_by_alt_text("old cat.jpg")).to_be_visible()


def test_a_dropped_folder_is_read_once_the_user_agrees(photos, visiting, tmp_path):
    folder = write_samples(tmp_path / "dropped", [])
    write_pairs(write_samples(folder / "inner", []))
    with serving() as server, visiting(server) as page:
        expect(page.locator(".tile")).to_have_count(14)
        browser = page.context.new_cdp_session(page)
        dragged = {"x": 600, "y": 500, "data": {"items": [], "files": [str(folder)], "dragOperationsMask": 1}}
        for kind in "dragEnter", "dragOver", "drop":
            browser.send("Input.dispatchDragEvent", {"type": kind} | dragged)
        expect(page.get_by_role("dialog")).to_contain_text("Add 3 files to the collection?")
        press(page.get_by_role("dialog"), "Add")
        server.wait_for(photos=17)


def test_weak_matches_are_set_apart_and_left_out_of_the_csv(page):
    ask(page, "gravel inside grass")
    best(page, "island")
    expect(page.locator("#results .heading")).to_have_text("Weak matches")
    good = page.locator("#results > li").all_inner_texts().index("Weak matches")
    expect(page.locator("#notice")).to_contain_text(f"{good} good match")
    with page.expect_download() as saved:
        press(page, "CSV")
    assert len(saved.value.path().read_text().splitlines()) == 1 + good


def test_the_pages_say_only_what_is_so(page, samples, tmp_path):
    folder = write_samples(tmp_path / "nothing yet", [])
    page.goto("/folders")
    for path, said in (samples, "has that folder already"), (folder, "That folder is empty"):
        page.get_by_placeholder("~/Pictures").fill(str(path))
        press(page, "Add folder")
        expect(page.locator("#toast")).to_contain_text(said)

    write_pairs(folder)
    cli("ingest")
    (folder / "cat-cat.jpg").unlink()
    page.goto("/")
    tile(page, "cat-cat").locator("a").click()
    press(page, "Download")
    expect(page.locator("#toast")).to_contain_text("not where it was")

    page.goto(address("/", filters={"taken": ["last spring"]}))
    press(page, "Save")
    page.get_by_label("Name", exact=True).fill("mine")
    page.keyboard.press("Enter")
    expect(page.locator("#toast.error")).to_contain_text("last spring")
    assert query(page) == {"filters": {"taken": ["last spring"]}}


def test_keywords_are_shown_filtered_by_and_typed(page, tmp_path):
    tags = {
        "Xmp.dc.subject": "<b>Zoë",
        "Xmp.dc.title": "Nap, at last",
        "Exif.Photo.DateTimeOriginal": "2021:03:04 05:06:07",
    }
    (write_samples(tmp_path / "more", []) / "DSCN0010.jpg").write_bytes(tagged(tags, "flower"))
    cli("ingest", tmp_path / "more")
    ask(page, "Zoe")
    best(page, "DSCN0010")
    expect(page.locator("#clues")).to_contain_text("named “zoe”")
    tile(page, "DSCN0010").locator("a").click()
    expect(page.get_by_role("dialog")).to_contain_text("2021-03-04 05:06 (EXIF)")
    page.get_by_role("link", name="<b>Zoë").click()
    expect(page.locator("#notice")).to_have_text("1 photo")
    press(page, "Filters")
    page.get_by_label("In the title").fill("last, nap")
    page.keyboard.press("Enter")
    assert query(page) == {"filters": {"keyword": ["<b>Zoë"], "title": ["last, nap"]}}
    best(page, "DSCN0010")
