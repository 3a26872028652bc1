from playwright.sync_api import expect


def drag(page, start, end):
    frame = page.locator("#canvas").bounding_box()
    for (x, y), act in (start, page.mouse.down), (end, page.mouse.up):
        page.mouse.move(frame["x"] + x * frame["width"], frame["y"] + y * frame["height"], steps=3)
        act()


def best(page):
    return expect(page.locator(".tile img").first)


def test_the_link_opens_the_gallery_and_leaves_no_token_in_the_address(page):
    expect(page.locator(".tile")).to_have_count(14)
    assert "token" not in page.url


def test_an_upload_finds_its_photo(page, samples):
    page.goto("/example")
    page.locator("#file").set_input_files(samples / "rocket.jpg")
    best(page).to_have_attribute("alt", "rocket.jpg")


def test_a_box_is_drawn_moved_and_finds_photos(page):
    page.goto("/sketch")
    boxes = {
        "sky": [(0.01, 0.01), (0.99, 0.5)],
        "grass": [(0.01, 0.5), (0.99, 0.99)],
        "brick": [(0.05, 0.25), (0.35, 0.75)],
    }
    for label, corners in boxes.items():
        page.get_by_role("button", name=label).click()
        drag(page, *corners)
    best(page).to_have_attribute("alt", "wall-left.jpg")
    drag(page, (0.2, 0.5), (0.8, 0.5))
    best(page).to_have_attribute("alt", "wall-right.jpg")


def test_the_photo_page_shows_regions_and_candidates(page, ids):
    page.goto(f"/photos/{ids['meadow']}")
    expect(page.locator("#outlines path")).to_have_count(20)
    expect(page.locator("#regions")).to_contain_text("grass")
    page.get_by_role("link", name="Find similar").click()
    best(page).to_have_attribute("alt", "meadow.jpg")
