"""Take the README's screenshot: python scripts/screenshot.py LINK, with the link that `cbir serve` printed."""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

BOXES = {"sky": [(0.01, 0.01), (0.99, 0.45)], "water": [(0.01, 0.5), (0.99, 0.99)]}

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1280, "height": 860})
    page.goto(sys.argv[1].replace("/?", "/sketch?"))
    for label, corners in BOXES.items():
        page.locator("#palette button", has_text=label).click()
        frame = page.locator("#canvas").bounding_box()
        for (x, y), act in zip(corners, (page.mouse.down, page.mouse.up), strict=True):
            page.mouse.move(frame["x"] + x * frame["width"], frame["y"] + y * frame["height"], steps=3)
            act()
    page.wait_for_timeout(1500)
    page.locator(".tile").first.hover()
    page.wait_for_timeout(500)
    page.screenshot(path=Path(__file__).parent.parent / "docs/sketch.jpg", quality=82)
