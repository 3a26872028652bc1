"""Results follow the collection."""

from browsing import ask, best, press, settled
from pictures import write_pairs, write_samples
from playwright.sync_api import expect
from running import cli, serving


def test_photos_that_arrive_are_shown_or_else_offered(server, visiting, tmp_path):
    later = write_samples(tmp_path / "later", [])
    with visiting(server, viewport={"width": 700, "height": 400}) as page:
        expect(page.locator("#notice")).to_have_text("14 photos")
        write_pairs(later)
        cli("ingest", later / "cat-cat.jpg")
        expect(page.locator("#notice")).to_have_text("15 photos")
        page.mouse.wheel(0, 300)
        page.wait_for_function("scrollY === 300")
        cli("ingest", later)
        press(page, "The collection has changed. Show the latest")
        expect(page.locator("#notice")).to_have_text("17 photos")
        assert page.evaluate("scrollY") > 0


def test_a_search_fills_in_during_ingestion(empty, samples, visiting):
    cli("pause")
    with serving(samples) as server, visiting(server) as page:
        ask(page, "a cup")
        expect(page.locator("#notice")).to_have_text("No good match")
        press(page, "Resume")
        server.wait_for(photos=7)
        best(page, "coffee")


def test_search_goes_on_during_a_new_analysis_and_a_stale_page_corrects_nothing(page, photos, ids):
    regions = page.context.new_page()
    regions.goto(f"/photos/{ids['meadow']}")
    regions.locator("#regions .card").first.click()
    photos.patterns.configure(segmenter="waterfall")
    page.bring_to_front()
    ask(page, "gravel inside grass")
    best(page, "island")
    cli("ingest")
    settled(page)
    best(page, "island")

    regions.get_by_label("What it is").fill("brick")
    press(regions, "Teach")
    expect(regions.locator("#toast")).to_contain_text("analysed again")
    assert not any(region.corrected for region in photos.describe(ids["meadow"]).regions)
