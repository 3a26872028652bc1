"""What a person does in the browser."""

import json
from urllib.parse import parse_qs, quote, urlsplit

from playwright.sync_api import expect


def drag(page, *points, on="#canvas"):
    frame = page.locator(on).bounding_box()
    for number, (x, y) in enumerate(points):
        page.mouse.move(frame["x"] + x * frame["width"], frame["y"] + y * frame["height"], steps=3)
        if number == 0:
            page.mouse.down()
    page.mouse.up()


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def best(page, name):
    expect(page.locator(".tile img").first).to_have_attribute("alt", f"{name}.jpg")
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false")


def tile(page, name):
    found = page.locator(".tile", has=page.get_by_alt_text(f"{name}.jpg", exact=True))
    found.hover()
    return found


def address(path, **query):
    return f"{path}?q={quote(json.dumps(query))}"


def query(page):
    """The search in the address. It asks the page, a frame later, since `page.url` lags behind."""
    here = page.evaluate(
        "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(location.href), 50)))"
    )
    return json.loads(parse_qs(urlsplit(here).query).get("q", ["{}"])[0])
