"""The API's description of itself."""

import re
from importlib.metadata import version
from typing import Any

import msgspec

from .routing import ROUTES, Error, Route, route


@route("GET", "/openapi.json")
def description() -> dict[str, Any]:
    """This description."""
    kinds = list({kind: None for r in ROUTES for kind in (Error, r.body, r.answer) if kind})
    found, components = msgspec.json.schema_components(kinds, ref_template="#/components/schemas/{name}")
    schemas = dict(zip(kinds, found, strict=True))
    paths: dict[str, dict[str, Any]] = {}
    for one in ROUTES:
        path = "/api" + re.sub(r"<(?:.*:)?(\w+)>", r"{\1}", one.rule)
        paths.setdefault(path, {})[one.method.lower()] = _operation(one, path, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "cbir", "version": version("cbir")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": components,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(one: Route, path: str, schemas: dict[Any, Any]) -> dict[str, Any]:
    def content(kind: Any) -> dict[str, Any]:
        return (
            {"application/octet-stream": {}}
            if kind is bytes
            else {"application/json": {"schema": schemas[kind]}}
        )

    places = [(name, "path", "integer") for name in re.findall(r"{(\w+)}", path)]
    places += [(name, "query", "string") for name in one.arguments]
    return {
        "description": " ".join(one.about.split()),
        "parameters": [
            {"name": n, "in": at, "required": at == "path", "schema": {"type": kind}}
            for n, at, kind in places
        ],
        **({"requestBody": {"required": True, "content": content(one.body)}} if one.body else {}),
        "responses": {
            "200": {"description": "It worked.", "content": content(one.answer)},
            "default": {"description": "What went wrong, and what to do.", "content": content(Error)},
        },
    }
