import os
import re

from browsing import ask, best, drag, press, query
from playwright.sync_api import expect
from running import serving

from cbir.models import dinov2
from cbir.models.hub import WEIGHTS


def turn_on(page):
    press(page, "Turn on words")
    press(page.get_by_role("dialog"), "Turn on")


def test_a_search_fills_in_as_words_come_on_and_then_any_word_can_be_sketched_and_kept(
    words_model, photos, visiting
):
    with serving() as server, visiting(server) as page:
        turn_on(page)
        ask(page, "space flight, without a woman")
        expect(page.locator(".tile img").first).to_have_attribute("alt", "rocket.jpg", timeout=600_000)
        server.wait_for(words_pending=0, things_pending=0)
        expect(page.locator("#notice")).not_to_contain_text("so far")
        assert query(page) == {"relations": "space flight, without a woman"}

        page.goto("/sketch")
        expect(page.locator("#palette button")).to_have_count(4)
        expect(page.locator("#turn-on")).to_be_hidden()
        page.get_by_label("Find a label").fill("motorcycle")
        page.locator("#palette button", has_text="motorcycle").click()
        drag(page, (0.15, 0.1), (0.85, 0.9))
        best(page, "motorcycle")
        press(page, "Keep this word")
        expect(page.locator("#toast")).to_contain_text(re.compile(r"labels [1-9] photo"))
        page.get_by_role("link", name="Sharpen it").click()
        expect(page.locator("#about")).to_have_text(re.compile("Learnt from its name"))
        best(page, "motorcycle")


def test_a_failed_download_is_shown_and_search_goes_on(photos, visiting, tmp_path):
    cache = dict.fromkeys(["XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE"], str(tmp_path))
    cache["CBIR_MODEL_FOLDER"] = str(dinov2.REPOSITORY.file(WEIGHTS).parent)
    with serving(env=os.environ | cache | {"HF_HUB_OFFLINE": "1"}) as server, visiting(server) as page:
        turn_on(page)
        expect(page.locator("#words-state")).to_contain_text("Can't get the model", timeout=60_000)
        expect(page.get_by_role("button", name="Try the download again")).to_be_visible()
        ask(page, "gravel inside grass")
        best(page, "island")
