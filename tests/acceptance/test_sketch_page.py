import re

import pytest
from browsing import address, best, drag, press, query, tile
from pictures import HIGH, LOW
from playwright.sync_api import expect
from running import eventually, serving

BACKDROP = [{"label": "sky", "box": HIGH}, {"label": "grass", "box": LOW}]


def draw(page, label, *points):
    page.locator("#palette button", has_text=label).click()
    drag(page, *points)


def relate(page, text):
    page.get_by_label("Relations").fill(text)
    page.keyboard.press("Enter")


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


def test_touch_on_a_phone(visiting, server):
    with visiting(server, viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True) as page:
        page.goto("/sketch")
        page.locator("#palette button", has_text="gravel").tap()
        page.locator("#canvas").tap()
        best(page, "island")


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
    expect(page.locator("#unplaced")).to_have_text("no brick, anywhere")


def test_a_region_is_borrowed_from_a_result_and_hits_say_why(page):
    page.goto("/sketch")
    expect(page.locator("#empty")).to_be_visible()
    relate(page, "gravel inside grass")
    best(page, "island")
    expect(tile(page, "island").locator(".outlined path")).to_have_count(2)
    press(tile(page, "wall-right"), "Borrow a region")
    expect(page.locator(".picker")).to_be_visible()
    drag(page, (0.65, 0.25), (0.95, 0.75), on=".picker")
    press(page, "Add to the sketch")
    expect(page.locator(".shape")).to_have_text("like this")
    relate(page, "sky, grass")
    expect(page.locator(".tile img").first).to_have_attribute(
        "alt", re.compile(r"^(wall-right|two-walls)\.jpg$")
    )


def test_a_slow_answer_never_overwrites_a_newer_one_and_errors_say_what_to_do(page):
    page.goto("/sketch")
    expect(page.locator("#empty")).to_be_visible()
    held = []
    page.route("**/api/search*", lambda route: held.append(route), times=1)
    relate(page, "sky above gravel")
    eventually(lambda: page.evaluate("true") and held)  # Playwright calls a route only within a call to it.
    relate(page, "gravel inside grass")
    best(page, "island")
    held[0].continue_()
    page.wait_for_timeout(500)
    best(page, "island")
    relate(page, "skye")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean 'sky'")


def test_a_starter_sketch(visiting, empty, samples):
    with serving(samples) as server, visiting(server) as page:
        server.wait_for(photos=7)
        page.goto("/sketch")
        press(page, "Mountain lake")
        best(page, "pagoda")
        expect(page.locator("#palette img").first).to_have_js_property("naturalWidth", 96)
