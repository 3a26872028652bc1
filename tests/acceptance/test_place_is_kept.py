"""A user stays where they were among the results, on any screen."""

import pytest
from browsing import address, ask, best, press, pretend_many, query, settled, tile
from playwright.sync_api import expect
from running import eventually

PHONE = {"has_touch": True, "is_mobile": True}


def scroll_to(page, name):
    picture = page.get_by_alt_text(f"{name}.jpg", exact=True)
    while not picture.count():
        page.mouse.wheel(0, 600)
        page.wait_for_timeout(50)
    picture.evaluate("(picture) => picture.scrollIntoView({block: 'center'})")
    page.wait_for_timeout(400)
    return picture


def test_back_a_reload_and_a_mark_keep_the_place(page, server):
    pretend_many(page, server, 400)
    ask(page, "sky")
    picture = scroll_to(page, "150")
    for action in "Mark as right", "Mark as wrong":
        press(tile(page, "151"), action)
        settled(page)
        expect(picture).to_be_in_viewport()
    page.reload()
    expect(picture).to_be_in_viewport()
    press(tile(page, "150"), "Find similar")
    expect(page.get_by_alt_text("1.jpg", exact=True)).to_be_in_viewport()
    page.go_back()
    expect(picture).to_be_in_viewport()


def test_the_lightbox_stays_open_for_marks_and_closes_where_it_has_got_to(page, server):
    pretend_many(page, server, 400)
    ask(page, "sky")
    tile(page, "1").locator("a").click()
    path = page.locator(".paths li").first
    for number in range(2, 131):
        page.keyboard.press("ArrowRight")
        expect(path).to_have_text(f"/{number}.jpg")
    press(page.get_by_role("dialog"), "Mark as wrong")
    expect(path).to_have_text("/131.jpg")
    page.keyboard.press("Escape")
    expect(page.get_by_alt_text("131.jpg")).to_be_in_viewport()
    assert query(page)["wrong"] == [130]


def test_the_first_hit_is_two_keys_from_the_box(page):
    ask(page, "gravel inside grass")
    best(page, "island")
    for key in "Tab", "Enter":
        page.keyboard.press(key)
    expect(page.locator(".tile > a").first).to_be_focused()


@pytest.mark.parametrize(("width", "height"), [(390, 720), (720, 390)])
def test_a_phone_shows_the_canvas_and_a_result_together(visiting, server, ids, width, height):
    with visiting(server, viewport={"width": width, "height": height}, **PHONE) as page:
        page.goto("/sketch")
        page.locator("#palette button", has_text="gravel").tap()
        page.locator("#canvas").tap()
        best(page, "island")
        expect(page.locator("#canvas")).to_be_in_viewport(ratio=0.99)
        expect(page.locator(".tile").first).to_be_in_viewport(ratio=0.3)
        page.goto(address("/", examples=[{"photo": ids["cat"]}]))
        expect(page.locator(".tile").first).to_be_in_viewport(ratio=0.3)


def test_a_tall_box_is_dragged_by_touch(visiting, server):
    with visiting(server, viewport={"width": 390, "height": 720}, **PHONE) as page:
        page.goto(address("/", sketch=[{"label": "brick", "box": [0.1, 0.1, 0.2, 0.7]}]))
        settled(page)
        expect(page.locator("#palette button")).to_have_count(4)  # The canvas is drawn again when these come.
        frame, touch = page.locator(".shape").bounding_box(), page.context.new_cdp_session(page)
        x, y = frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 2
        for kind, by in ("touchStart", 0), ("touchMove", 20), ("touchMove", 40), ("touchEnd", None):
            points = [] if by is None else [{"x": x + 2 * by, "y": y + by}]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        eventually(lambda: query(page)["sketch"][0]["box"][0] != 0.1)
        x0, y0, x1, y1 = query(page)["sketch"][0]["box"]
        assert x0 > 0.25 and y0 > 0.2 and (x1 - x0, y1 - y0) == pytest.approx((0.1, 0.6), abs=0.01)
