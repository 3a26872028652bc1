import os
import re
import shutil
from contextlib import contextmanager
from functools import partial

import pytest
from playwright.sync_api import Error, expect, sync_playwright
from running import serving

expect.set_options(timeout=20_000)
REFUSED = re.compile("status of (4|503)")  # The page is to handle these, but the browser logs them.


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


@contextmanager
def visit(browser, server, **options):
    """A browser that has followed the printed link. A console error, or a request to another host, fails the test."""
    options = {
        "viewport": {"width": 1280, "height": 900},
        "permissions": ["clipboard-read", "clipboard-write"],
    } | options
    context = browser.new_context(base_url=server.address, **options)
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.on(
        "console",
        lambda said: said.type == "error" and not REFUSED.search(said.text) and errors.append(said.text),
    )
    page.on("request", lambda asked: server.address not in asked.url and errors.append(asked.url))
    page.set_default_timeout(20_000)
    page.goto(server.link)
    yield page
    context.close()
    assert not errors


@pytest.fixture
def visiting(browser):
    return partial(visit, browser)


@pytest.fixture
def page(visiting, server):
    with visiting(server) as opened:
        yield opened
