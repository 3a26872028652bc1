"""The pages. Each is a frame that its script fills from the JSON API."""

from functools import partial

from flask import Blueprint, render_template

from .context import PHOTO, collection

pages = Blueprint("pages", __name__)

PLAIN = ["words", "example", "sketch", "patterns", "pattern", "folders", "duplicates", "saved"]

pages.add_url_rule("/", "gallery", partial(render_template, "gallery.html"))
for _name in PLAIN:
    pages.add_url_rule(f"/{_name}", _name, partial(render_template, f"{_name}.html"))


@pages.get(PHOTO)
def photo(photo_id: int) -> str:
    return render_template("photo.html", photo_id=collection().photo(photo_id).id)
