"""The pages, and the pictures on them. A picture is asked for by id, never by path."""

from flask import Blueprint, Response, render_template, request

from .context import collection

pages = Blueprint("pages", __name__)

PHOTO = "/photos/<int(max=9223372036854775807):photo_id>"


@pages.get("/")
def gallery() -> str:
    return render_template("gallery.html")


@pages.get("/example")
def example() -> str:
    return render_template("example.html")


@pages.get("/sketch")
def sketch() -> str:
    return render_template("sketch.html")


@pages.get(PHOTO)
def photo(photo_id: int) -> str:
    return render_template("photo.html", photo=collection().photo(photo_id))


@pages.get(f"{PHOTO}/thumbnail")
def thumbnail(photo_id: int) -> Response:
    # Ids start again in a new collection at the same address, so the browser has to ask each time.
    response = Response(collection().thumbnail(photo_id), mimetype="image/jpeg")
    response.headers["Cache-Control"] = "private, no-cache"
    response.add_etag()
    response.make_conditional(request)
    return response


@pages.get(f"{PHOTO}/original")
def original(photo_id: int) -> Response:
    return Response(collection().original(photo_id), mimetype="image/jpeg")
