"""Take the README's screenshot: python scripts/screenshot.py LINK, with the link that `cbir serve` printed."""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.goto(sys.argv[1])
    page.get_by_label("What was in the photo?").fill("a person in the middle, no cars")
    page.keyboard.press("Enter")
    page.locator(".tile .score").first.hover()
    page.wait_for_timeout(2000)
    page.screenshot(path=Path(__file__).parent.parent / "docs/search.jpg", quality=82)
