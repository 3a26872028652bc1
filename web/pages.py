"""The pages. Each is a frame that its script fills from the JSON API."""

from functools import partial

from flask import Blueprint, render_template

from .context import PHOTO, collection

pages = Blueprint("pages", __name__)

PLAIN = ["patterns", "pattern", "history", "folders", "duplicates", "saved"]
_search_page = partial(render_template, "search.html")

for _path in "/", "/words", "/example", "/sketch":  # Bookmarks may hold any of these.
    pages.add_url_rule(_path, "search", _search_page)
for _name in PLAIN:
    pages.add_url_rule(f"/{_name}", _name, partial(render_template, f"{_name}.html"))


@pages.get(PHOTO)
def photo(photo_id: int) -> str:
    return render_template("photo.html", photo_id=collection().photo(photo_id).id)
