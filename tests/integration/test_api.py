import base64
import io
import re
import socket
import zipfile

import jsonschema
import pytest
from cbir.web.access import Access
from cbir.web.app import create_app
from pictures import HIGH, encoded, sample, write_samples
from PIL import ExifTags, Image
from running import cli, serving


@pytest.fixture
def client(words_on):
    client = create_app(words_on, Access("token")).test_client()
    client.get("/?token=token")
    return client


def test_the_description_matches_the_routes_and_what_they_answer(client, labelled_set, tmp_path):
    described = client.get("/api/openapi.json").json
    routes = {
        (re.sub(r"<.*:(\w+)>", r"{\1}", rule.rule), method.lower())
        for rule in client.application.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.rule.startswith("/api/")
    }
    assert routes == {(path, method) for path, methods in described["paths"].items() for method in methods}

    cat, part = encoded(sample("cat")), {"photo": 1, "box": HIGH}
    bodies = {
        "search": {"image": base64.b64encode(cat).decode(), "relations": ["sky above grass"]},
        **dict.fromkeys(["uploads", "describe", "sketch", "photos"], cat),
        **dict.fromkeys(["sources", "sources/remove"], {"path": str(labelled_set)}),  # noqa: RUF024
        **dict.fromkeys(["patterns/evaluate", "patterns/teach-set"], {"folder": str(labelled_set)}),  # noqa: RUF024
        "pause": {"paused": False},
        "skipped/retry": None,
        "patterns/keep": {"name": "cat"},
        "words": {"on": False},
        "searches": {"name": "mine", "page": "/", "query": {}},
        "searches/delete": {"name": "other"},
        "choices": {"refinement": "none"},
        "patterns/teach": {"name": "thing", "examples": [part]},
        "patterns/correct": {"part": part, "label": None},
        "patterns/rename": {"name": "thing", "new_name": "other"},
        "patterns/delete": {"name": "other"},
        "patterns/import": b'[[pattern]]\nname = "red"\nfeatures = {red = [1, 1]}',
        "patterns/rules": {"text": "rules = []"},
        "patterns/starter": None,
        "patterns/name": {"name": "bricks", "part": part},
        "patterns/undo": {"id": None},
        "timeline": {"filters": {"orientation": ["square"]}},
        "folders": {"path": str(tmp_path)},
    }
    calls = [(f"/api/{name}", "post", body) for name, body in bodies.items()]
    calls += [(path, method, None) for path, method in routes if method == "get"]
    assert {call[:2] for call in calls} == routes

    def check(value, part):
        jsonschema.validate(
            value, part["content"]["application/json"]["schema"] | {"components": described["components"]}
        )

    for path, method, body in calls:
        operation, url = described["paths"][path][method], path.format(photo_id=1) + "?name=sky&name=grass"
        if isinstance(body, dict):
            check(body, operation["requestBody"])
        answer = client.open(
            url, method=method, **{"data" if isinstance(body, bytes) else "json": body} if body else {}
        )
        assert answer.status_code == 200, answer.text
        check(answer.json, operation["responses"]["200"])
        if body:
            refusal = client.open(url, method=method, data=b"\xff[")
            assert refusal.status_code == 400, path
            check(refusal.json, operation["responses"]["default"])


def test_errors_have_one_shape(client):
    answers = (
        client.get("/api/nothing"),
        client.get("/api/photos/999"),
        client.get("/api/search"),
        client.post("/api/search", json=[]),
    )
    assert [(a.status_code, list(a.json)) for a in answers] == [
        (status, ["error"]) for status in (404, 404, 405, 400)
    ]


def test_pages_have_a_strict_policy_and_pictures_no_metadata(client, tmp_path):
    policy = client.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "secret"
    data = encoded(sample("cat").reduce(2), exif=exif, comment="secret", xmp=b"secret")
    (write_samples(tmp_path / "new", []) / "cat.jpg").write_bytes(data)
    cli("ingest", tmp_path / "new")
    upload = client.post("/api/uploads", data=data).json["image"].replace("upload:", "/uploads/")
    for path in "/photos/15/thumbnail", "/photos/15/preview", upload:
        picture = client.get(path).data
        assert Image.open(io.BytesIO(picture)).size == (226, 150) and b"secret" not in picture


def test_old_uploads_are_dropped_unless_a_saved_search_has_them(client, monkeypatch):
    monkeypatch.setattr("cbir.web.uploads.KEPT", 1)
    kept = client.post("/api/uploads", data=encoded(sample("cat"))).json
    client.post("/api/searches", json={"name": "cat", "page": "/example", "query": {"examples": [kept]}})
    later = [client.post("/api/uploads", data=encoded(sample(name))).json for name in ("rocket", "coffee")]
    assert [client.post("/api/search", json=query).status_code for query in (kept, *later)] == [200, 400, 200]


def test_an_oversized_upload_is_refused_before_it_is_read(empty):
    with (
        serving("--no-daemon") as server,
        socket.create_connection(("127.0.0.1", server.address.rpartition(":")[2]), 20) as wire,
    ):
        wire.sendall(b"POST /api/uploads HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999999999\r\n\r\n")
        answer = wire.makefile("rb").read()
    assert b" 413 " in answer and b'{"error": "The upload is larger than the limit of 128 MiB."}' in answer


def test_a_zip_keeps_files_of_one_name_apart_and_lists_those_that_are_away(client, words_on, tmp_path):
    for number in range(3):
        file = write_samples(tmp_path / f"albums/{number}", []) / "same.jpg"
        file.write_bytes(encoded(sample("cat").rotate(30 * number + 30)))
    cli("ingest", tmp_path / "albums")
    hits = words_on.search(filters={"folder": [str(tmp_path / "albums")]})
    file.unlink()
    answer = client.get(f"/photos.zip?ids={','.join(str(hit.id) for hit in hits)}")
    with zipfile.ZipFile(io.BytesIO(answer.data)) as archive:
        assert len(set(archive.namelist())) == 3 and archive.read("missing.txt").decode() == str(file)
    assert client.get("/photos.zip?ids=1,x").status_code == 400
