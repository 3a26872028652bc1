"""No input gives a 500 or a traceback, and errors name their cause.

Requests are made from the API's own description, and command lines from click's, so new ones are covered too.
"""

import base64
import io
import json
import re
import signal
from contextlib import contextmanager
from urllib.parse import quote

import click
import pytest
from cbir.web.access import Access
from cbir.web.api.openapi import description
from cbir.web.app import create_app
from click.testing import CliRunner
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from pictures import encoded, sample
from running import cli

from cbir.cli import main
from cbir.errors import BadInput

API = description()
OPERATIONS = [(method, path) for path, methods in API["paths"].items() for method in methods]
PICTURE = encoded(sample("cat").resize((48, 32)))

# Every text is a relative path with no `..`, so whatever takes it for one stays in the test's own folder.
BAD_PATHS = {"~nosuch": "no user", "x" * 300: "too long", "loop": "symbolic links", "": "empty"}
BAD_IN_JSON = {"a\0b": "NUL", "\ud800": "no file name can"}
ODD_PATHS = ["missing", "missing/a", "folder", "file", "file/a", "dangling", "\udcff", "a\x1b]0;b\x07\nc"]
WORDS = ["sky", "grass", "red", "self", "sky above grass", "no sky", "2019", "9999", "nan", "1e999", " ", "%"]
TEXTS = st.one_of(
    st.sampled_from(WORDS),
    st.sampled_from([*BAD_PATHS, *BAD_IN_JSON, *ODD_PATHS, "upload:", "upload:0a", "rgb(999,0,0)", "²"]),
    st.text(st.characters(exclude_characters="/~."), max_size=8),
)
INTEGERS = st.integers(0, 3) | st.sampled_from([-1, 14, 2**15, 2**31, 2**63 - 1, 2**63, 10**400])
NUMBERS = st.floats(0, 1) | st.sampled_from([0, 1, -1, 5e-324, 1e308, float("nan"), float("inf")])
ANYTHING = st.recursive(
    st.none() | st.booleans() | INTEGERS | NUMBERS | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=4,
)
FILES = st.one_of(
    st.binary(max_size=20),
    st.integers(0, len(PICTURE)).map(lambda end: PICTURE[:end]),
    st.sampled_from([PICTURE, b"[" * 100_000, b"a = " + b"[" * 5000, b"rules = []", b"a = " + b"9" * 5000]),
)
# Signs of an error that passes on Python's complaint in place of the cause.
INTERNALS = re.compile(r"Traceback|NoneType|Errno|codec can't encode|embedded null|object at 0x")


@pytest.fixture(autouse=True)
def confined(tmp_path, monkeypatch):
    """Relative paths lead to a few odd files of the test's own, and words stay off, since they need a download."""
    (here := tmp_path / "here").mkdir()
    monkeypatch.chdir(here)
    (here / "folder").mkdir()
    (here / "file").write_bytes(b"\xff\0")
    (here / "loop").symlink_to("loop")
    (here / "dangling").symlink_to("nowhere")
    monkeypatch.setattr("cbir.words.Words.enable", lambda *_, **__: None)


@pytest.fixture
def client(photos):
    app = create_app(photos, Access("token"))
    app.testing = True  # An exception reaches the test, with its traceback.
    client = app.test_client()
    client.get("/?token=token")
    return client


def resolved(schema):
    return API["components"]["schemas"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


@st.composite
def values(draw, schema):
    """Mostly what a JSON schema allows, so that requests get past validation, and now and then anything."""
    schema = resolved(schema)
    if draw(st.integers(0, 19)) == 7:
        return draw(ANYTHING)
    match schema:
        case {"anyOf": options}:
            return draw(values(draw(st.sampled_from(options))))
        case {"enum": options}:
            return draw(st.sampled_from(options))
        case {"properties": fields} if fields:
            optional = draw(st.lists(st.sampled_from(list(fields)), max_size=3))
            return {name: draw(values(fields[name])) for name in [*schema.get("required", []), *optional]}
        case {"type": "object"}:
            return draw(st.dictionaries(TEXTS, values(schema.get("additionalProperties", {})), max_size=2))
        case {"prefixItems": items}:
            numbers = [draw(values(item)) for item in items]
            return sorted(numbers, key=str)  # In order, four fractions make a box.
        case {"type": "array"}:
            return draw(st.lists(values(schema.get("items", {})), max_size=3))
        case {"contentEncoding": "base64"}:
            return draw(FILES.map(lambda data: base64.b64encode(data).decode()) | TEXTS)
    plain = {"string": TEXTS, "integer": INTEGERS, "number": NUMBERS, "boolean": st.booleans()}
    return draw((plain | {"null": st.none()}).get(schema.get("type"), ANYTHING))


def body_schema(method, path):
    content = API["paths"][path][method].get("requestBody", {}).get("content", {})
    return resolved(content["application/json"]["schema"]) if "application/json" in content else None


def in_url(value):
    return quote(str(value), safe="", errors="surrogatepass")


def check(answer):
    assert answer.status_code in (200, 302, 308, 400, 404), answer.text
    if answer.status_code >= 400:
        message = answer.json["error"] if answer.is_json else answer.text
        assert message and not INTERNALS.search(message), message


def fuzz(examples):
    """Shrinking is left out: requests change the collection, so one that failed may not fail again."""
    return settings(max_examples=examples, phases=[Phase.generate])


@pytest.mark.parametrize(("method", "path"), OPERATIONS)
def test_no_request_breaks_the_api(client, method, path):
    operation, schema = API["paths"][path][method], body_schema(method, path)

    @fuzz(25 + 8 * len((schema or {}).get("properties", [])))
    @given(st.data())
    def call(data):
        url, body = path + "?", None
        for one in operation["parameters"]:
            if one["in"] == "path":
                url = url.replace(f"{{{one['name']}}}", in_url(data.draw(INTEGERS)))
            elif data.draw(st.booleans()):
                url += f"{one['name']}={in_url(data.draw(TEXTS))}&"
        if "requestBody" in operation:
            body = json.dumps(data.draw(values(schema))) if schema else data.draw(FILES)
        check(client.open(url, method=method, data=body))

    call()


def test_no_sketch_breaks_search(client):
    """Few random queries get as far as matching, so these are built to."""
    box = st.lists(st.floats(0, 1), min_size=4, max_size=4, unique=True).map(sorted)
    part = st.fixed_dictionaries({"photo": st.integers(1, 14), "box": box})
    what = st.sampled_from([{"label": "sky"}, {"colour": "red"}]) | st.fixed_dictionaries({"like": part})
    outline = st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1)), min_size=3, max_size=5)
    where = st.fixed_dictionaries({"box": box}) | st.fixed_dictionaries({"outline": outline}) | st.just({})
    need = st.sampled_from(["required", "optional", "forbidden"])
    drawn = st.builds(lambda a, b, need: a | b | {"need": need}, what, where, need)

    @fuzz(60)
    @given(
        st.lists(drawn, max_size=3), st.lists(part, max_size=1), values(body_schema("post", "/api/search"))
    )
    def call(sketch, examples, more):
        for rest in {}, more if isinstance(more, dict) else {}:
            answer = client.post(
                "/api/search", data=json.dumps(rest | {"sketch": sketch, "examples": examples})
            )
            check(answer)
            assert answer.status_code != 200 or not re.search("NaN|Infinity", answer.text)

    call()


def test_no_address_breaks_a_page_or_a_picture(client):
    rules = [
        rule.rule for rule in client.application.url_map.iter_rules() if not rule.rule.startswith("/api/")
    ]

    @fuzz(150)
    @given(
        st.sampled_from([rule for rule in rules if "<" in rule]) | st.sampled_from(rules),
        INTEGERS | TEXTS,
        st.booleans(),
    )
    def call(rule, value, with_token):
        url = re.sub("<.*>", in_url(value), rule)
        check(client.get(f"{url}?name={in_url(value)}" + "&token=token" * with_token))

    call()


@pytest.mark.parametrize(
    ("path", "field"),
    [
        (path, field)
        for method, path in OPERATIONS
        for field in (body_schema(method, path) or {}).get("required", [])
        if field in ("path", "folder")
    ],
)
def test_the_api_says_what_is_wrong_with_a_path(client, path, field):
    for text, cause in (BAD_PATHS | BAD_IN_JSON).items():
        assert cause in client.post(path, json={field: text}).json["error"]


@pytest.mark.parametrize(
    ("path", "body"),
    [("patterns/rules", {"text": "\ud800"}), ("pause", {"\udcff": 1}), ("search", {"top": "\udcff"})],
)
def test_text_that_isnt_unicode_is_named(client, path, body):
    assert "not valid Unicode" in client.post(f"/api/{path}", json=body).json["error"]


def test_a_choice_may_bear_any_name(client):
    assert "no choice called 'self'" in client.post("/api/choices", json={"self": "x"}).json["error"]


def test_a_form_is_refused_only_for_what_is_wrong_with_it(client):
    def post(data, kind="multipart/form-data"):
        return client.post("/api/search", data=data, content_type=kind).json

    assert len(post({"query": '{"top": 2}' + " " * 580_000})["results"]) == 2
    assert "more than 1,000 fields" in post({str(number): "x" for number in range(1001)})["error"]
    assert "form is broken" in post(b"--edge\r\nContent-", "multipart/form-data; boundary=edge")["error"]
    assert "not JSON" in post({"query": "{", "image": (io.BytesIO(PICTURE), "a.jpg")})["error"]


def test_an_error_page_can_name_a_file_that_isnt_utf8(client, monkeypatch):
    def fail(*_):
        raise BadInput("Can't read \udcff.jpg.")

    monkeypatch.setattr("cbir.collection.Collection.original", fail)
    assert r"\udcff.jpg" in client.get("/photos/1/original").text


def text_parameters(command=main, words=()):
    """Each argument or option that takes free text, as the words before it and the words after it."""
    if isinstance(command, click.Group):
        for name in command.list_commands(click.Context(command)):
            yield from text_parameters(command.get_command(click.Context(command), name), (*words, name))
        return
    needed = [one for one in command.params if isinstance(one, click.Argument) and one.required]
    for one in command.params:
        # An address is left out, since a command would connect to it or listen on it.
        if one.type.name in ("text", "path", "file", "directory") and one.name not in ("host", "cluster"):
            usual = "out.json" if words == ("export",) else "folder"
            others = ["1:0" if other.type.name == "part" else usual for other in needed if other is not one]
            at = needed.index(one) if one in needed else len(others)
            option = one.opts[:1] if isinstance(one, click.Option) else []
            yield pytest.param(
                one.name, [*words, *others[:at], *option], others[at:], id=" ".join([*words, one.name])
            )


PATH_NAMES = {
    "path",
    "paths",
    "file",
    "folder",
    "folders",
    "dataset",
    "image",
    "unlike",
    "sketch",
    "urls",
    "load",
}


@pytest.mark.parametrize(("name", "before", "after"), list(text_parameters()))
def test_no_text_breaks_a_command(empty, name, before, after):
    if before[0] == "serve":  # With a good folder it would never return.
        before, texts = [*before, "--no-browser", "--port", "0"], [*BAD_PATHS, "missing"]
    else:
        texts = [*BAD_PATHS, *ODD_PATHS] if name in PATH_NAMES else ["", "x" * 300, *ODD_PATHS[-2:]]
    for text in texts:
        with signals_restored():
            result = CliRunner().invoke(main, [*before, text, *after], catch_exceptions=False)
        assert result.output.replace("\n", "").replace("\r", "").isprintable()
        assert not INTERNALS.search(result.output), result.output
        if name in PATH_NAMES and text in BAD_PATHS:
            assert result.exit_code and BAD_PATHS[text] in result.stderr, (text, result.output)


def test_a_backup_may_be_named_from_the_home_folder(empty, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert cli("backup", "~/backup").startswith("Wrote") and (tmp_path / "backup").exists()


@pytest.mark.parametrize("text", ["~nosuch", "x" * 300, "loop"], ids=lambda text: text[:8])
def test_a_bad_home_is_reported(monkeypatch, text):
    monkeypatch.setenv("CBIR_HOME", text)
    assert BAD_PATHS[text] in cli("status", fails=True)


def test_a_host_that_cant_be_encoded_is_reported():
    assert "no host name" in cli("serve", "--host", "\udcff", fails=True)


@contextmanager
def signals_restored():
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
    try:
        yield
    finally:
        for pair in handlers.items():
            signal.signal(*pair)
