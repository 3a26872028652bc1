"""The Flask application: its routes, its guard, its headers and its errors."""

from flask import Flask, Response, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException

from cbir.collection import Collection
from cbir.errors import BadInput, CbirError, NotFound
from cbir.search.colours import WORDS

from .access import Access
from .api import api
from .pages import pages
from .pictures import pictures

MOST_UPLOAD = 128 * 2**20
TOO_LARGE = f"The upload is larger than the limit of {MOST_UPLOAD // 2**20} MiB."
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def create_app(photos: Collection, access: Access) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MOST_UPLOAD
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals["swatches"] = list(WORDS.items())
    app.extensions["photos"] = photos
    app.before_request(access.check)
    app.after_request(_add_headers)
    app.register_error_handler(HTTPException, _refused)
    app.register_error_handler(CbirError, _failed)
    app.register_blueprint(api, url_prefix="/api")
    app.register_blueprint(pages)
    app.register_blueprint(pictures)
    return app


def _add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _refused(error: HTTPException) -> Response:
    return _error(error.code or 500, TOO_LARGE if error.code == 413 else error.description or error.name)


def _failed(error: CbirError) -> Response:
    is_missing = isinstance(error, NotFound) and bool(request.view_args)
    return _error(404 if is_missing else 400 if isinstance(error, BadInput) else 503, str(error))


def _error(status: int, message: str) -> Response:
    if request.path.startswith("/api/"):
        return make_response(jsonify(error=message), status)
    page = "locked.html" if status in (401, 403) else "error.html"
    return make_response(render_template(page, message=message), status)
