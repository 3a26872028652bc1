"""What a person does in the browser."""

import base64
import json
import re
from urllib.parse import parse_qs, quote, urlsplit

from pictures import encoded, sample
from playwright.sync_api import expect

OFFER = """([kind, offered]) => {
    const files = new DataTransfer();
    for (const [name, data] of Object.entries(offered)) {
        files.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], name));
    }
    const Kind = kind === "drop" ? DragEvent : ClipboardEvent;
    dispatchEvent(new Kind(kind, {dataTransfer: files, clipboardData: files}));
}"""


def offer(page, how, *names):
    """Drop or paste samples. A name that ends in .txt is a file of text."""
    files = {name: b"text" if name.endswith(".txt") else encoded(sample(name)) for name in names}
    page.evaluate(OFFER, [how, {name: base64.b64encode(data).decode() for name, data in files.items()}])


def ask(page, phrase):
    page.get_by_label("What was in the photo?").fill(phrase)
    page.keyboard.press("Enter")


def draw(page, label, *points):
    page.locator("#palette button", has_text=label).click()
    drag(page, *points)


def pretend_many(page, server, count):
    """The server seems to hold so many photos, which are named by their places. A marked one is left out."""
    hit = server.call("/api/search", {"top": 1})["results"][0]
    thumbnail = encoded(sample("cat").resize((45, 30)))

    def answer(route):
        asked = route.request.post_data_json
        numbers = [n for n in range(1, count + 1) if n not in asked.get("wrong", [])]
        start, end = asked["offset"], asked["offset"] + asked["top"]
        results = [hit | {"id": n, "path": f"/{n}.jpg", "score": 0.9} for n in numbers[start:end]]
        route.fulfill(json={"results": results, "more": end < len(numbers), "as_of": 1, "stacks": []})

    page.route("**/api/search*", answer)
    page.route(re.compile(r"/(thumbnail|preview)$"), lambda route: route.fulfill(body=thumbnail))


def settled(page):
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false")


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
    settled(page)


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
