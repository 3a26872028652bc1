import re

import pytest
from browsing import address, ask, best, drag, draw, press, query, settled, tile
from pictures import HIGH, LOW
from playwright.sync_api import expect
from running import eventually, serving

BACKDROP = [{"label": "sky", "box": HIGH}, {"label": "grass", "box": LOW}]


def test_drawing_moving_resizing_undoing_and_going_back(page):
    page.goto("/sketch")
    draw(page, "sky", (0.01, 0.01), (0.99, 0.5))
    draw(page, "grass", (0.01, 0.5), (0.99, 0.99))
    best(page, "meadow")
    draw(page, "brick", (0.05, 0.25), (0.35, 0.75))
    best(page, "wall-left")
    drag(page, (0.2, 0.5), (0.8, 0.5))
    best(page, "wall-right")
    drag(page, (0.95, 0.75), (0.85, 0.9))
    assert query(page)["sketch"][2]["box"] == pytest.approx([0.65, 0.25, 0.85, 0.9], abs=0.01)
    for _ in range(2):
        page.keyboard.press("Control+z")
    best(page, "wall-left")
    press(page, "Redo")
    best(page, "wall-right")
    page.go_back()
    page.reload()
    best(page, "wall-left")
    expect(page.locator(".shape")).to_have_count(3)


def test_the_keyboard_alone_will_do(page):
    page.goto(address("/sketch", sketch=BACKDROP))
    best(page, "meadow")
    page.get_by_label("Find a label").fill("Bricks")
    for key in ["Enter", *["ArrowRight"] * 12, "Shift+ArrowDown"]:
        page.keyboard.press(key)
    assert query(page)["sketch"][2] == {"label": "brick", "box": [0.6, 0.3, 1, 0.725]}
    best(page, "wall-right")
    page.keyboard.press("Delete")
    best(page, "meadow")


def test_brush_colours_and_forbidden_objects(page):
    page.goto("/sketch")
    press(page, "Brush")
    press(page, "orange")
    drag(page, (0.3, 0.2), (0.7, 0.2), (0.75, 0.8), (0.25, 0.85))
    best(page, "flower")
    assert len(query(page)["sketch"][0]["outline"]) > 4
    expect(page.locator(".shape")).to_have_text("orange")
    page.goto(address("/sketch", sketch=[*BACKDROP, {"label": "brick", "box": [0.05, 0.25, 0.35, 0.75]}]))
    best(page, "wall-left")
    page.get_by_label("brick in the sketch").click()
    page.get_by_label("Need").select_option("forbidden")
    page.get_by_label("anywhere").check()
    best(page, "meadow")
    expect(page.locator("#clues")).to_contain_text("no brick")
    page.get_by_label("anywhere").uncheck()
    assert query(page)["sketch"][2]["box"] == [0.05, 0.25, 0.35, 0.75]


def test_a_region_is_borrowed_from_a_result_and_hits_say_why(page):
    page.goto("/sketch")
    settled(page)
    ask(page, "gravel inside grass")
    best(page, "island")
    expect(tile(page, "island").locator(".outlined path")).to_have_count(2)
    ask(page, "sky, grass")
    press(tile(page, "wall-right"), "Borrow an object")
    expect(page.get_by_role("button", name="Add to the sketch")).to_be_disabled()
    drag(page, (0.65, 0.25), (0.95, 0.75), on=".picker")
    press(page, "Add to the sketch")
    expect(page.locator(".shape")).to_have_text("like this")
    expect(page.locator(".tile img").first).to_have_attribute(
        "alt", re.compile(r"^(wall-right|two-walls)\.jpg$")
    )


def test_a_slow_answer_never_overwrites_a_newer_one_and_errors_say_what_to_do(page):
    page.goto("/sketch")
    settled(page)
    held = []
    page.route("**/api/search*", lambda route: held.append(route), times=1)
    ask(page, "sky above gravel")
    eventually(lambda: page.evaluate("true") and held)  # Playwright calls a route only within a call to it.
    ask(page, "gravel inside grass")
    best(page, "island")
    held[0].continue_()
    page.wait_for_timeout(500)
    best(page, "island")
    ask(page, "skye")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean 'sky'")


def test_a_starter_sketch(visiting, empty, samples):
    with serving(samples) as server, visiting(server) as page:
        server.wait_for(photos=7)
        page.goto("/sketch")
        press(page, "Mountain lake")
        best(page, "pagoda")
        expect(page.locator("#palette img").first).to_have_js_property("naturalWidth", 96)


def test_a_stroke_a_thin_box_and_a_second_object_are_what_was_drawn(page):
    page.goto(address("/", sketch=BACKDROP))
    draw(page, "brick", (0.1, 0.6), (0.12, 0.9))
    drag(page, (0.6, 0.6), (0.9, 0.9))
    press(page, "Brush")
    drag(page, (0.2, 0.2), (0.5, 0.2), (0.8, 0.2))
    drag(page, (0.75, 0.75))
    sketch = query(page)["sketch"]
    assert sketch[:2] == BACKDROP
    drawn = [[0.09, 0.6, 0.13, 0.9], [0.6, 0.6, 0.9, 0.9], [0.2, 0.18, 0.8, 0.22]]
    assert [one["box"] for one in sketch[2:]] == [pytest.approx(box, abs=0.01) for box in drawn]

    press(page, "red")
    assert [("colour" in one) for one in query(page)["sketch"]] == [False, False, False, True, False]
    page.locator("#palette button", has_text="gravel").click()
    page.keyboard.press("Escape")
    expect(page.locator("#palette [aria-pressed=true]")).to_have_count(0)


def test_enter_adds_only_the_label_that_was_typed(page):
    page.goto("/sketch")
    expect(page.locator("#palette button")).to_have_count(4)
    for typed in "skyscraper", "gra", "gravel":
        page.get_by_label("Find a label").fill(typed)
        page.keyboard.press("Enter")
    assert [one["label"] for one in query(page)["sketch"]] == ["gravel"]


def test_what_was_typed_becomes_boxes_and_chips_that_can_be_changed(page):
    ask(page, "lovely bricks on the left, sky above grass")
    best(page, "wall-left")
    expect(page.locator("#ignored")).to_have_text("Ignored: lovely")
    expect(page.locator(".chip")).to_contain_text(["brick", "sky", "grass", "sky above grass"])
    drag(page, (0.2, 0.5), (0.9, 0.5))
    best(page, "wall-right")
    press(page, "Remove brick")
    best(page, "meadow")
    assert query(page)["relations"] == [{"subject": 0, "relation": "above", "object": 1}]


def test_a_borrowed_object_whose_photo_is_gone_is_named_and_the_rest_is_sought(page):
    page.goto(address("/", sketch=[*BACKDROP, {"like": {"photo": 999}, "box": [0.3, 0.3, 0.6, 0.6]}]))
    best(page, "meadow")
    expect(page.locator("#ignored")).to_contain_text("999")
    expect(page.locator("#canvas")).to_contain_text("its photo is gone")
