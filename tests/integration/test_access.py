import io
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from cbir.web.access import Access, access_token
from cbir.web.app import create_app
from running import serving

from cbir.errors import BadInput

BEARER = {"Authorization": "Bearer sésame".encode().decode("latin-1")}
SKETCH = {"sketch": [{"label": "sky", "box": [0, 0, 1, 0.5]}]}


@pytest.fixture
def access():
    return Access("sésame")


@pytest.fixture
def client(photos, access):
    return create_app(photos, access).test_client()


def test_every_route_needs_the_token(client):
    for rule in client.application.url_map.iter_rules():
        path = rule.build(dict.fromkeys(rule.arguments, 1) | {"filename": "base.css"}, append_unknown=False)[
            1
        ]
        for method in rule.methods:
            for headers in {}, {"Authorization": "Bearer wrong"}:
                assert client.open(path, method=method, headers=headers).status_code == 401, path
    assert client.get("/?token=wrong").status_code == 401
    assert client.get("/api/status", headers=BEARER).json["photos"] == 14


def test_the_link_trades_the_token_for_a_cookie(client):
    answer = client.get("/sketch?token=sésame&a=b")
    assert answer.location == "/sketch?a=b"
    assert "HttpOnly" in answer.headers["Set-Cookie"] and "same" not in answer.headers["Set-Cookie"]
    assert client.get("/api/status").status_code == 200


def test_a_ticket_works_once(client, access):
    link = f"/?token={access.ticket()}"
    assert [client.application.test_client().get(link).status_code for _ in range(2)] == [302, 401]


@pytest.mark.parametrize("host", ["evil.example", "localhost.evil.example:80", "192.0.2.7", "[bad"])
def test_a_foreign_host_is_refused(client, host):
    assert client.get("/api/status", headers=BEARER, environ_overrides={"HTTP_HOST": host}).status_code in (
        400,
        403,
    )


def test_on_a_public_address_bare_addresses_and_listed_names_are_ours(photos, monkeypatch):
    monkeypatch.setenv("CBIR_HOSTS", "nas.example")
    client = create_app(photos, Access("sésame", "0.0.0.0")).test_client()
    answers = [
        client.get("/", headers=BEARER | {"Host": h}) for h in ("192.0.2.7:1", "NAS.example", "evil.example")
    ]
    assert [answer.status_code for answer in answers] == [200, 200, 403]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://localhost"}, 200),
        ({"Origin": "http://evil.example"}, 403),
        ({"Origin": "http://localhost:9"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
    ],
)
def test_cross_site_writes_are_refused(client, headers, status):
    client.get("/?token=sésame")
    assert client.post("/api/search", json=SKETCH, headers=headers).status_code == status


def test_a_request_cant_name_a_file(client, samples):
    answer = client.post("/api/search", json={"image": str(samples / "cat.jpg")}, headers=BEARER)
    assert answer.status_code == 400
    upload = {"image": (io.BytesIO((samples / "cat.jpg").read_bytes()), "a.jpg")}
    assert (
        client.post("/api/search", data=upload, headers=BEARER).json["results"][0]["path"].endswith("cat.jpg")
    )


def test_the_token_is_private_and_lasts(empty, monkeypatch):
    assert access_token(empty.home) == access_token(empty.home)
    assert (empty.home / "token").stat().st_mode & 0o777 == 0o600
    monkeypatch.setenv("CBIR_TOKEN", "mine")
    assert access_token(empty.home) == "mine"


@pytest.mark.parametrize(
    ("listed", "host"),
    [
        ("nas.example:8443", "nas.example:8443"),
        ("nas.example:8443", "nas.example"),
        ("other, https://NAS.example:8443/", "nas.example.:8443"),
        ("bücher.example", "xn--bcher-kva.example"),
        ("2001:db8::1", "[2001:db8::1]:8443"),
        ("[2001:db8::1]:8443", "[2001:db8::1]:8443"),
    ],
)
def test_a_host_may_be_listed_as_it_is_in_the_address_bar(empty, monkeypatch, listed, host):
    monkeypatch.setenv("CBIR_HOSTS", listed)
    client = create_app(empty, Access("sésame")).test_client()
    answers = [client.get("/", headers=BEARER | {"Host": name}) for name in (host, "evil.example:8443")]
    assert [answer.status_code for answer in answers] == [200, 403]


@pytest.mark.parametrize("listed", ["nas:port", "[bad", ":8443", "*.example", "a..b"])
def test_a_listed_host_that_could_never_match_is_reported(monkeypatch, listed):
    monkeypatch.setenv("CBIR_HOSTS", listed)
    with pytest.raises(BadInput, match="CBIR_HOSTS holds"):
        Access("sésame")


def test_our_pages_may_write_through_a_proxy_that_drops_the_port(empty, monkeypatch):
    monkeypatch.setenv("CBIR_HOSTS", "nas.example:8080")
    client = create_app(empty, Access("sésame")).test_client()
    for port, status in (8080, 200), (9, 403):
        headers = BEARER | {"Host": "nas.example", "Origin": f"http://nas.example:{port}"}
        assert client.post("/api/search", json={}, headers=headers).status_code == status


def test_the_cookie_is_secure_when_the_browser_came_by_tls(empty, monkeypatch):
    """On the real server, since Waitress can strip a proxy's headers."""
    monkeypatch.setenv("CBIR_HOSTS", "https://tls.example, plain.example")
    with serving("--no-daemon") as server:
        link = urlsplit(server.link)
        for headers, is_secure in [
            ({}, False),
            ({"Host": "plain.example"}, False),
            ({"X-Forwarded-Proto": "http, https"}, False),
            ({"X-Forwarded-Proto": "https, http"}, True),
            ({"Forwarded": 'for=192.0.2.7;Proto="https"'}, True),
            ({"Host": "tls.example"}, True),
        ]:
            with closing(HTTPConnection(link.netloc, timeout=60)) as connection:
                connection.request("GET", f"/?{link.query}", headers=headers)
                assert ("; Secure" in connection.getresponse().headers["Set-Cookie"]) == is_secure, headers
