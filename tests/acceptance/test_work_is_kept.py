"""Nothing that a user has typed, drawn or taught is lost, and nothing is done unasked."""

from browsing import address, ask, best, drag, draw, offer, press, pretend_many, query, settled, tile
from pictures import HIGH, LOW
from playwright.sync_api import expect

BACKDROP = [{"label": "sky", "box": HIGH}, {"label": "grass", "box": LOW}]


def test_no_picture_joins_the_collection_unasked(page, photos):
    tile(page, "cat").locator("img").drag_to(page.locator("#notice"))
    assert query(page) == {}
    offer(page, "paste", "rocket")
    best(page, "rocket")
    assert len(photos.sources.all()) == 2


def test_text_that_is_being_typed_outlasts_drawing(page):
    page.goto("/sketch")
    box = page.get_by_label("What was in the photo?")
    box.fill("sky above")
    draw(page, "brick", (0.1, 0.1), (0.4, 0.6))
    settled(page)
    expect(box).to_have_value("sky above")


def test_a_new_search_starts_clean_and_undo_brings_all_of_the_old_one_back(page):
    ask(page, "sky above grass")
    press(tile(page, "meadow"), "Mark as right")
    before = query(page)
    press(page, "Clear")
    assert query(page) == {}
    page.keyboard.press("Control+z")
    assert query(page) == before
    expect(page.get_by_label("What was in the photo?")).to_have_value("sky above grass")
    ask(page, "gravel inside grass")
    assert query(page) == {"relations": "gravel inside grass"}


def test_a_new_picture_replaces_the_last_and_a_bad_file_spoils_only_itself(page):
    offer(page, "drop", "cat")
    press(tile(page, "cat"), "Mark as right")
    offer(page, "drop", "notes.txt", "rocket")
    expect(page.locator("#toast")).to_contain_text("notes.txt")
    best(page, "rocket")
    assert list(query(page)) == ["examples"] and len(query(page)["examples"]) == 1


def test_a_double_click_deletes_once_and_a_held_key_is_one_step(page):
    page.goto(address("/", sketch=[*BACKDROP, {"label": "brick", "box": [0.1, 0.3, 0.3, 0.7]}]))
    before = query(page)
    page.get_by_label("brick in the sketch").click()
    page.get_by_text("How strict to be").click()  # The keys work wherever the focus is.
    steps = page.evaluate("history.length")
    for _ in range(6):
        page.keyboard.down("ArrowRight")
    page.keyboard.up("ArrowRight")
    assert query(page)["sketch"][2]["box"][0] == 0.25 and page.evaluate("history.length") == steps + 1
    page.keyboard.press("Control+z")
    assert query(page) == before
    page.get_by_label("brick in the sketch").click()
    page.get_by_role("button", name="Delete").dblclick()
    assert query(page)["sketch"] == BACKDROP


def test_tiles_stay_when_the_next_page_fails(page, server):
    pretend_many(page, server, 300)
    page.reload()
    expect(page.get_by_alt_text("1.jpg", exact=True)).to_be_visible()
    page.route("**/api/search*", lambda route: route.fulfill(status=503, json={"error": "Away."}), times=1)
    page.evaluate("scrollTo(0, 1e9)")
    expect(page.locator("#more")).to_contain_text("Away.")
    expect(page.get_by_alt_text("200.jpg")).to_be_visible()
    press(page.locator("#more"), "Try again")
    expect(page.get_by_alt_text("201.jpg")).to_be_visible()


def test_a_plural_corrects_one_region_and_the_history_undoes_it(page, photos, ids):
    library = photos.state.library
    page.goto(f"/photos/{ids['meadow']}")
    expect(page.locator("#regions .card")).to_have_count(20)
    drag(page, (0.5, 0.9), on=".picker")
    page.get_by_label("What it is").fill("Bricks")
    press(page, "Teach")
    page.get_by_role("link", name="Undo…").click()
    assert photos.state.library == library
    expect(page.locator("#changes li").first).to_contain_text("to “brick”")
    press(page, "Undo")
    expect(page.locator("#toast")).to_have_text("1 change undone.")
    assert not any(region.corrected for region in photos.describe(ids["meadow"]).regions)


def test_the_rules_editor_keeps_its_edits_and_never_overwrites_newer_rules(page, photos):
    page.goto("/patterns")
    opener, text = page.get_by_text("Spatial rules"), page.get_by_label("Rules", exact=True)
    opener.click()
    expect(text).not_to_have_value("")
    text.fill(mine := 'rules = [["sky", "over", "grass", 1]]')
    opener.click()
    opener.click()
    expect(text).to_have_value(mine)
    press(page, "Save the rules")
    expect(page.locator("#toast")).to_contain_text("'over' is not allowed. Write one of: above")
    photos.patterns.set_rules('rules = [["sky", "above", "grass", 1]]')
    text.fill("rules = []")
    press(page, "Save the rules")
    expect(page.locator("#toast")).to_contain_text("have changed since")
    assert len(photos.state.library.rules.pairs) == 1
