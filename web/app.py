"""The Flask application: its routes, its guard, its headers and its errors."""

from typing import Any

from flask import Flask, Request, Response, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge
from werkzeug.formparser import FormDataParser

from cbir.collection import Collection
from cbir.errors import BadInput, CbirError, NotFound
from cbir.query.colours import WORDS

from .access import Access
from .api import api
from .pages import pages
from .pictures import pictures

MOST_UPLOAD = 128 * 2**20
MOST_FIELDS = 1000  # Of a form. It is Flask's default, named here for the message.
TOO_LARGE = f"The upload is larger than the limit of {MOST_UPLOAD // 2**20} MiB."
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class StrictForms(FormDataParser):
    """Werkzeug takes a broken form for an empty one, and raises one error for all of its limits."""

    def parse(self, *arguments: Any, **options: Any) -> Any:
        self.silent = False
        try:
            return super().parse(*arguments, **options)
        except ValueError as error:
            raise BadInput(f"The request's form is broken or cut off: {error}.") from error
        except RequestEntityTooLarge as error:  # Its size was checked before parsing began.
            raise BadInput(f"The form has more than {MOST_FIELDS:,} fields.") from error


class StrictRequest(Request):
    form_data_parser_class = StrictForms


def create_app(photos: Collection, access: Access) -> Flask:
    app = Flask(__name__)
    app.request_class = StrictRequest
    # A field may hold a picture in base64, so it may be as large as a file.
    app.config.update(MAX_CONTENT_LENGTH=MOST_UPLOAD, MAX_FORM_MEMORY_SIZE=None, MAX_FORM_PARTS=MOST_FIELDS)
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
    return _error(404 if is_missing else 400 if isinstance(error, BadInput) else 503, error.message)


def _error(status: int, message: str) -> Response:
    if request.path.startswith("/api/"):
        return make_response(jsonify(error=message), status)
    message = message.encode(errors="backslashreplace").decode()  # A file's name need not be UTF-8.
    page = "locked.html" if status in (401, 403) else "error.html"
    return make_response(render_template(page, message=message), status)
