import io

import pytest
from cbir.web.access import Access, access_token
from cbir.web.app import create_app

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
