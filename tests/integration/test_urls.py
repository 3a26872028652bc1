import base64
import gzip
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cbir.ingest import download
from cbir.ingest.url_list import read_urls
from pictures import encoded, sample
from running import cli, cli_json

from cbir import BadInput
from cbir.storage.migrate import migrations

CAT = encoded(sample("cat"))
LOGIN = "Basic " + base64.b64encode("ann:secret@/é".encode()).decode()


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
        elif name == "unmeasured.jpg":
            self.answer(200, body[:5000] if is_first else body, **{"Content-Length": None})
        elif name == "packed.jpg":
            packed, start = gzip.compress(body, mtime=0), int((self.headers["Range"] or "bytes=0-")[6:-1])
            headers = {"Content-Encoding": "gzip", "ETag": '"v1"', "Content-Length": len(packed) - start}
            if start:
                headers["Content-Range"] = f"bytes {start}-{len(packed) - 1}/{len(packed)}"
            self.answer(206 if start else 200, packed[:5000] if is_first else packed[start:], **headers)
        elif name == "moved.jpg":
            self.answer(302, b"", Location="gopher://ann:secret@127.0.0.1/x.jpg")
        elif name.startswith("private") and self.headers["Authorization"] != LOGIN:
            self.answer(401, b"")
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
            if pair[1] is not None:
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


def test_downloads_that_were_cut_off_are_fetched_again(empty, site, tmp_path):
    (tmp_path / "urls.txt").write_text(f"{site.url}/unmeasured.jpg\n{site.url}/packed.jpg")
    assert "collection: 1\nSkipped: 1" in cli("ingest", "--urls", tmp_path / "urls.txt")
    assert "collection: 2\nSkipped: 0" in cli("ingest", "--urls", tmp_path / "urls.txt")
    assert {empty.original(hit.id) for hit in empty.search()} == {
        CAT + b"unmeasured.jpg",
        CAT + b"packed.jpg",
    }
    site.seen.clear()
    cli("ingest", "--urls", tmp_path / "urls.txt")
    assert not site.seen


def stored(photos):
    with photos.database.transaction() as session:
        return sorted(session.connection.execute("SELECT url, name, reason FROM download"))


def test_credentials_reach_their_server_and_nothing_else(empty, site, tmp_path):
    host = site.url.removeprefix("http://")
    listed = [
        f"ann:old-secret@{host}/private.jpg",
        f"ann:secret%40%2F%C3%A9@{host}/private.jpg",
        f"ann:secret%40/é@{host}/private@2x.jpg",
        f"ann:secret@{host}",
        f"ann:secret@{host}/private-too.jpg",
        f"ann:secret@{host}/moved.jpg",
        "ann:secret@127.0.0.1:99999/no-such-port.jpg",
    ]
    (tmp_path / "urls.txt").write_text("".join(f"http://{url}\n" for url in listed), "utf-8")
    assert "collection: 3\nSkipped: 3" in cli("ingest", "--urls", tmp_path / "urls.txt")
    urls = sorted(url for hit in empty.search() for url in hit.urls)
    assert urls == [site.url, f"{site.url}/private.jpg", f"{site.url}/private@2x.jpg"]
    files = [path.name for path in empty.home.rglob("*")]
    assert "secret" not in f"{stored(empty)} {files} {cli('skipped')}"

    (tmp_path / "urls.txt").write_text(f"http://ann:secret@{host}/\a.jpg")
    with pytest.raises(BadInput, match="control character") as refusal:
        read_urls(tmp_path / "urls.txt")
    assert "ann:secret" not in str(refusal.value)


def test_an_upgrade_scrubs_stored_credentials_and_keeps_the_files(empty, site, tmp_path):
    (tmp_path / "urls.txt").write_text(f"{site.url}/cat@2x.jpg")
    cli("ingest", "--urls", tmp_path / "urls.txt")
    ((url, name, _),) = stored(empty)
    private = url.replace("//", "//ann:se@cret@")
    with empty.database.transaction() as session:
        session.connection.execute("UPDATE download SET url = %s", [private])
        for failed in url, "HTTP://ann:se/cret@h/a.jpg":
            session.run("record_download", url=failed, name=None, reason=f"the download failed ({failed})")
        session.connection.execute(migrations()[9].encode())
    assert stored(empty) == [("HTTP://h/a.jpg", None, "the download failed"), (url, name, None)]
    site.seen.clear()
    (tmp_path / "urls.txt").write_text(private)
    cli("ingest", "--urls", tmp_path / "urls.txt")
    assert not site.seen and [list(hit.urls) for hit in empty.search()] == [[url]]


def test_a_lists_other_columns_are_captions_and_follow_the_list(empty, site, tmp_path):
    for caption in "Tabby, resting", "Asleep":
        (tmp_path / "urls.csv").write_text(
            f'id,url,text,page,tag\n7,{site.url}/cat.jpg,"{caption}",http://h/,pets\n'
        )
        cli("ingest", "--urls", tmp_path / "urls.csv")
        assert [hit.caption for hit in empty.search(relations="pets")] == [f"{caption}; pets"]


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
        ("list.tsv", 'url\tcaption\nhttp://h/a,1.jpg\t"Hello\nhttp://h/b.jpg\tb\n'),
        ("list.tsv", 'url\tcaption\nhttp://h/a,1.jpg\t"Hello\nhttp://h/b.jpg\tnails, 5"\n'),
        ("list.tsv", 'caption\turl\n"Hello\thttp://h/a,1.jpg\n"Hi" there\thttp://h/b.jpg\n'),
        ("list.tsv", '"Hello\thttp://h/a,1.jpg\nb\t"http://h/b.jpg"\n'),
        ("list.csv", 'id,url\n1,"http://h/a,1.jpg"\n   \n2, "http://h/b.jpg"\n'),
        ("list.csv", "1;http://h/a,1.jpg\n   \n# more\n2;http://h/b.jpg\n"),
        ("list.csv", 'id,note,url\n1,"two\nlines","http://h/a,1.jpg"\n2,"from\nhttp://h/\n",http://h/b.jpg'),
        ("list.csv", 'url,note\n"http://h/a,1.jpg","from\nhttp://h/page\n"\nhttp://h/b.jpg,\n'),
    ],
)
def test_lists_as_people_save_them(tmp_path, name, text):
    (tmp_path / name).write_text(text, newline="")
    assert list(read_urls(tmp_path / name)) == ["http://h/a,1.jpg", "http://h/b.jpg"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.txt", "# mine\nhttp://h/a.jpg\n\nwww.h/b.jpg\nftp://h/c.jpg\n"),
        ("list.csv", "id,url\n1,http://h/a.jpg\n,\n2,www.h/b.jpg\n3\n"),
    ],
)
def test_lines_with_no_url_are_reported(tmp_path, capsys, name, text):
    (tmp_path / name).write_text(text)
    assert list(read_urls(tmp_path / name)) == ["http://h/a.jpg"]
    assert capsys.readouterr().err.endswith("URL: 2. The first is line 4.\n")
