import re

from browsing import best, drag, press, query
from playwright.sync_api import expect
from running import serving


def test_a_thing_is_clicked_whole_and_then_sought_or_corrected(everyday, everyday_ids, visiting):
    with serving("--no-daemon") as server, visiting(server) as page:
        page.goto(f"/photos/{everyday_ids['cat-person']}")
        expect(page.locator("#things")).to_contain_text("cat")
        drag(page, (0.25, 0.6), on=".picker svg")
        expect(page.locator("#things .chosen")).to_contain_text("cat")
        press(page, "Find this object")
        expect(page.locator(".tile img").first).to_have_attribute("alt", re.compile("cat"))
        (example,) = query(page)["examples"]
        assert example["box"][2] < 0.6
        expect(page.locator(".picker .things [aria-checked=true]")).to_have_count(1)

        page.go_back()
        expect(page.locator("#things")).to_contain_text("cat")
        drag(page, (0.25, 0.6), on=".picker svg")
        page.get_by_label("What it is").fill("rabbit")
        press(page, "Teach")
        expect(page.locator("#things li", has_text="You said so.")).to_contain_text("rabbit")


def test_the_palette_shows_what_the_photos_hold_and_finds_the_rest_by_typing(everyday, visiting):
    with serving("--no-daemon") as server, visiting(server) as page:
        page.goto("/sketch")
        names = page.locator("#palette button span:not(.sample)")
        expect(names.get_by_text("cat", exact=True)).to_be_visible()
        expect(names.get_by_text("sofa", exact=True)).to_have_count(0)
        page.get_by_label("Find a label").fill("couch")
        expect(names.first).to_have_text("sofa")
        page.get_by_label("Find a label").fill("cups")
        names.first.click()
        drag(page, (0.3, 0.1), (0.7, 0.7))
        best(page, "coffee")
        page.locator(".tile").first.hover()
        outline, frame = (
            page.locator(f".tile {part}").first.bounding_box() for part in (".outlined path", "img")
        )
        assert 0.2 < outline["width"] / frame["width"] < 0.7

        page.goto("/patterns")
        page.get_by_label("Find a pattern").fill("poodle")
        expect(page.locator("#patterns li").first).to_contain_text("poodle")
