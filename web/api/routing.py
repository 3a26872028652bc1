"""Routes whose types say what they take and give. The OpenAPI description is made from the same types."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, get_type_hints

import msgspec
from flask import Blueprint, Response, request

from cbir.errors import BadInput, not_text
from cbir.validation import checked

api = Blueprint("api", __name__)


class Error(msgspec.Struct):
    error: str


class Done(msgspec.Struct):
    done: bool = True


@dataclass(frozen=True)
class Route:
    method: str
    rule: str
    about: str
    body: Any  # A type, or None.
    answer: Any
    arguments: tuple[str, ...]  # Of the query string.


ROUTES: list[Route] = []


def route[View: Callable[..., Any]](
    method: str, rule: str, *arguments: str, body: Any = None, answer: Any = None
) -> Callable[[View], View]:
    """A view's `body` parameter gets the request as its type: bytes as they are, and anything else from JSON.

    A view that reads the request or writes the response itself names their types here instead.
    """

    def register(view: View) -> View:
        hints = get_type_hints(view)

        def respond(**values: Any) -> Response:
            if "body" not in hints:
                result = view(**values)
            elif hints["body"] is bytes:
                result = view(**values, body=request.get_data())
            else:
                fields = parsed(request.get_data())
                with _blaming_surrogates(fields):
                    result = view(**values, body=checked(fields, hints["body"], "this request"))
            return result if isinstance(result, Response) else as_json(result)

        api.add_url_rule(rule, view.__name__, respond, methods=[method])
        ROUTES.append(
            Route(
                method,
                rule,
                view.__doc__ or "",
                hints.get("body", body),
                answer or hints["return"],
                arguments,
            )
        )
        return view

    return register


def as_json(value: Any) -> Response:
    # The standard encoder, unlike msgspec's, can write file names that aren't UTF-8.
    return Response(
        json.dumps(msgspec.to_builtins(value), separators=(",", ":")), mimetype="application/json"
    )


def parsed(text: str | bytes) -> dict[str, Any]:
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"The request is not JSON: {error}.") from error
    if not isinstance(fields, dict):
        raise BadInput("The request must be a JSON object.")
    return fields


@contextmanager
def _blaming_surrogates(fields: dict[str, Any]) -> Iterator[None]:
    """JSON can hold lone surrogates. A path may need them, so they are refused only where they can't be encoded."""
    try:
        yield
    except UnicodeEncodeError as error:
        if error.object[error.start] not in json.dumps(fields, ensure_ascii=False):
            raise  # The character is not from this request, so the fault is ours.
        raise not_text(error) from error
