import re

from browsing import best, drag, press, query
from playwright.sync_api import expect
from running import serving


def test_one_button_turns_words_on_and_then_any_word_can_be_searched_sketched_and_kept(
    words_model, photos, visiting
):
    with serving() as server, visiting(server) as page:
        page.goto("/words")
        press(page, "Turn on words (a 2.1 GB download)")
        text = page.get_by_label("Text", exact=True)
        expect(text).to_be_visible(timeout=600_000)
        server.wait_for(words_pending=0)
        text.fill("space flight")
        page.get_by_label("Words to avoid").fill("a woman")
        text.press("Enter")
        best(page, "rocket")
        assert query(page) == {"text": "space flight", "avoid": "a woman"}
        page.reload()
        best(page, "rocket")

        page.goto("/sketch")
        expect(page.get_by_label("Text", exact=True)).to_be_visible()
        expect(page.locator("#palette button")).to_have_count(4)
        page.get_by_label("Find a label").fill("motorcycle")
        page.locator("#palette button", has_text="motorcycle").click()
        drag(page, (0.15, 0.1), (0.85, 0.9))
        best(page, "motorcycle")
        press(page, "Keep this word")
        page.get_by_role("link", name="Sharpen it").click()
        expect(page.locator("#about")).to_have_text(re.compile("Learnt from its name"))
        best(page, "motorcycle")
