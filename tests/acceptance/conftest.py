import os
import shutil

import pytest
from playwright.sync_api import Error, expect, sync_playwright
from running import serving

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(
                executable_path=found, args=["--disable-gpu", "--disable-quic"]
            )
        except Error:
            if found or os.environ.get("CI"):
                raise
            pytest.skip("needs Chromium on PATH")
        yield chromium
        chromium.close()


@pytest.fixture
def server(photos):
    with serving("--no-daemon") as running:
        yield running


@pytest.fixture
def page(browser, server):
    """A browser that has followed the printed link. Any error in its console fails the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 900}, base_url=server.address)
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.on(
        "console",
        lambda said: said.type == "error" and "status of 4" not in said.text and errors.append(said.text),
    )
    page.goto(server.link)
    yield page
    context.close()
    assert not errors
