import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cbir.ingest import download
from cbir.ingest.url_list import read_urls
from pictures import encoded, sample
from running import cli, cli_json

CAT = encoded(sample("cat"))


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        seen, name = self.server.seen, self.path[1:]
        seen.append((name, self.headers["Range"]))
        is_first, body = sum(one == name for one, _ in seen) == 1, CAT + name.encode()
        if name == "missing.jpg" or (name == "busy.jpg" and is_first):
            self.answer(404 if name == "missing.jpg" else 429, b"", **{"Retry-After": "1"})
        elif name == "broken.jpg" and self.headers["If-Range"] == '"v1"':
            start = int(self.headers["Range"][6:-1])
            self.answer(206, body[start:], **{"Content-Range": f"bytes {start}-{len(body) - 1}/{len(body)}"})
        elif name in ("broken.jpg", "huge.jpg"):
            self.answer(
                200,
                body[:5000],
                ETag='"v1"',
                **{"Content-Length": 2**30 if name == "huge.jpg" else len(body)},
            )
        elif name == "endless.jpg":
            self.answer(200, CAT[:100], **{"Content-Length": 10**6})
            for _ in range(100):
                threading.Event().wait(0.05)
                self.wfile.write(b"\0")
        else:
            self.answer(200, b"<html>Log in" if name == "page" else body)

    def answer(self, status, body, **headers):
        self.send_response(status)
        for pair in ({"Content-Length": len(body)} | headers).items():
            self.send_header(*pair)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        server.seen, server.url, server.handle_error = (
            [],
            f"http://127.0.0.1:{server.server_port}",
            lambda *_: None,
        )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_list_is_downloaded_within_limits_retried_and_resumed(empty, site, tmp_path, monkeypatch):
    monkeypatch.setattr(download, "MOST_SECONDS", 1)
    good, bad = (
        ["a/../x.zip?size=1,2", "busy.jpg", "broken.jpg"],
        ["missing.jpg", "page", "huge.jpg", "endless.jpg"],
    )
    (tmp_path / "urls.txt").write_text("".join(f"{site.url}/{name}\n" for name in good + bad + good))
    assert "collection: 3\nSkipped: 4" in cli("ingest", "--urls", tmp_path / "urls.txt")
    hits = empty.search()
    assert sorted(url for hit in hits for url in hit.urls) == sorted(f"{site.url}/{name}" for name in good)
    assert all(hit.path.startswith(f"{empty.home}/downloads/") for hit in hits) and not list(
        empty.home.rglob("*.part")
    )
    assert ("broken.jpg", "bytes=5000-") in site.seen
    reasons = {entry["path"].rpartition("/")[2]: entry["reason"] for entry in cli_json("skipped")}
    assert all(
        word in reasons[name]
        for name, word in zip(bad, ["404", "web page", "128 MiB", "1 seconds"], strict=True)
    )
    site.seen.clear()
    cli("ingest", "--urls", tmp_path / "urls.txt")
    assert sorted(name for name, _ in site.seen) == sorted(bad)


def test_downloads_travel_with_a_backup(empty, site, tmp_path, new_database, monkeypatch):
    (tmp_path / "urls.txt").write_text(f"{site.url}/cat.jpg")
    cli("ingest", "--urls", tmp_path / "urls.txt")
    cli("backup", tmp_path / "backup")
    monkeypatch.setenv("CBIR_DATABASE_URL", new_database())
    monkeypatch.setenv("CBIR_HOME", str(tmp_path / "elsewhere"))
    cli("restore", tmp_path / "backup")
    cli("ingest")
    (hit,) = cli_json("search", "--photo", 1)["results"]
    assert (
        hit["path"].startswith(f"{tmp_path}/elsewhere/")
        and hit["urls"] == [f"{site.url}/cat.jpg"]
        and not hit["offline"]
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.txt", "\ufeff# mine\r\n http://h/a,1.jpg \r\n\r\nhttp://h/b.jpg"),
        ("list.csv", 'page,Image URL\nhttp://h/,"http://h/a,1.jpg"\n,\nhttp://h/,http://h/b.jpg\n'),
        ("list.csv", "My list\nid;url\n1;http://h/a,1.jpg\n2;http://h/b.jpg\n"),
        ("list.tsv", "a cat, asleep\thttp://h/a,1.jpg\na dog\thttp://h/b.jpg\n"),
        ("list.csv", "url\nhttp://h/a,1.jpg\nhttp://h/b.jpg\n"),
    ],
)
def test_lists_as_people_save_them(tmp_path, name, text):
    (tmp_path / name).write_text(text, newline="")
    assert read_urls(tmp_path / name) == ["http://h/a,1.jpg", "http://h/b.jpg"]
