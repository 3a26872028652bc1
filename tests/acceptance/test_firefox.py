"""The main flows in Firefox. Playwright drives only its own build of that, so these use Selenium."""

import asyncio
import os
import shutil

import pytest
from running import eventually
from selenium.webdriver import ActionChains, Firefox, FirefoxOptions, FirefoxService, Keys

from cbir.places import cache_folder
from cbir.storage.programs import install


@pytest.fixture
def firefox(server):
    options = FirefoxOptions()
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")) and not os.environ.get("CI"):
        pytest.skip("needs Firefox on PATH")
    if not (driver := cache_folder() / "geckodriver/bin/geckodriver").exists():
        asyncio.run(install(["geckodriver"], driver.parents[1]))
    options.binary_location = program
    options.add_argument("--headless")
    with Firefox(options, FirefoxService(str(driver))) as browser:
        browser.implicitly_wait(20)
        browser.set_window_size(1280, 900)
        browser.get(server.link)
        yield browser


def find(browser, selector):
    return browser.find_element("css selector", selector)


def press(browser, name):
    browser.find_element("xpath", f"//button[normalize-space()='{name}' or span='{name}']").click()


def found(browser, name):
    """Waits until this is one of the first two results."""
    return find(browser, f"#results[aria-busy=false] > li:nth-child(-n+2) img[alt='{name}.jpg']")


def drag(browser, start, end):
    canvas = find(browser, "#canvas")
    start, end = (
        ((x - 0.5) * canvas.rect["width"], (y - 0.5) * canvas.rect["height"]) for x, y in (start, end)
    )
    moves = ActionChains(browser).move_to_element_with_offset(canvas, *start).click_and_hold()
    moves.move_to_element_with_offset(canvas, *end).release().perform()


def test_typing_drawing_undoing_a_picture_the_lightbox_and_teaching(firefox, samples, photos):
    find(firefox, "#phrase").send_keys("sky at the top, grass at the bottom", Keys.ENTER)
    found(firefox, "meadow")
    press(firefox, "brick")
    drag(firefox, (0.05, 0.25), (0.35, 0.75))
    found(firefox, "wall-left")
    drag(firefox, (0.2, 0.5), (0.8, 0.5))
    found(firefox, "wall-right")
    ActionChains(firefox).key_down(Keys.CONTROL).send_keys("z").key_up(Keys.CONTROL).perform()
    found(firefox, "wall-left")
    firefox.refresh()
    found(firefox, "wall-left")

    press(firefox, "Clear")
    find(firefox, "#file").send_keys(str(samples / "rocket.jpg"))
    found(firefox, "rocket").click()
    assert str(samples / "rocket.jpg") in find(firefox, "dialog[open] .paths").text
    firefox.find_element("link text", "Objects").click()
    find(firefox, "#regions .card").click()
    find(firefox, "#teach input").send_keys("launch pad", Keys.ENTER)
    eventually(lambda: photos.state.library.find("launch pad"))
