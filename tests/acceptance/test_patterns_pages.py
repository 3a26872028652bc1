from urllib.parse import quote

from browsing import press
from playwright.sync_api import expect


def test_import_asks_before_it_replaces_a_taught_pattern(page, photos, tmp_path):
    file = tmp_path / "brick.toml"
    file.write_text('[[pattern]]\nname = "brick"\nfeatures = {red = [0.7, 1]}')
    page.goto("/patterns")
    expect(page.locator("#patterns li")).to_have_count(4)
    for answer, said, origin in ("Cancel", "Nothing was", "set"), ("Replace", "the existing brick", "file"):
        page.locator("#import").set_input_files(file)
        press(page.get_by_role("dialog"), answer)
        expect(page.locator("#toast")).to_contain_text(said)
        assert photos.state.library.pattern("brick").origin == origin


def test_an_address_with_a_former_name_opens_the_pattern(page, photos):
    photos.patterns.rename("brick", "wall")
    page.goto("/pattern?q=" + quote('{"sketch": [{"label": "brick"}]}'))
    expect(page.get_by_alt_text("wall-left.jpg")).to_be_visible()
    expect(page.locator("#name")).to_have_text("wall")
    press(page, "Delete")
    press(page.get_by_role("dialog"), "Delete")
    expect(page.locator("#patterns li")).to_have_count(3)
