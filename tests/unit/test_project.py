"""The docs against the product, and the direction of imports."""

import ast
import re
from importlib.util import resolve_name

import click
import pytest
from running import ROOT

from cbir.cli import main

DOCS = "\n".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))

# Every module and package directly in `cbir`, from the top. Each may import only those on later lines.
LAYERS = """
__main__
cli
commands
doctor
__init__
collection
teaching
evaluation description exporting datasets
box_evaluation
words
backlog
search
index
duplicates
scoring
query
cataloguing
seeing
storage
metadata
recognition
executors
analysis
models
delegation
places
files
validation
archives arrays compiled errors figures memory photo progress threads
"""
DEPTH = {name: depth for depth, line in enumerate(LAYERS.splitlines()) for name in line.split()}


def source(folder):
    return "\n".join(path.read_text() for path in (ROOT / folder).rglob("*.py"))


def commands(command=main, name="cbir"):
    if isinstance(command, click.Group):
        for child in command.list_commands(click.Context(command)):
            yield from commands(command.get_command(click.Context(command), child), f"{name} {child}")
    else:
        yield pytest.param(name, command, id=name)


@pytest.mark.parametrize(("name", "command"), list(commands()))
def test_every_command_and_option_is_documented(name, command):
    (line,) = [
        line for line in (ROOT / "docs/commands.md").read_text().splitlines() if line.startswith(f"| `{name}")
    ]
    options = [p.opts[0] for p in command.params if isinstance(p, click.Option) and not p.hidden]
    assert [option for option in options if option not in line and f"| `{option}" not in DOCS] == []


def test_every_setting_is_documented():
    settings = set(re.findall(r'"(CBIR_\w+)"', source("cbir") + source("ingest") + source("web")))
    assert settings == set(re.findall(r"^\| `(CBIR_\w+)` \|", DOCS, re.MULTILINE)) - {"CBIR_TEST_DATA"}


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def imports(text, package):
    """The full name of all that a module imports, also inside functions and under TYPE_CHECKING."""
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{origin}.{alias.name}" for alias in node.names)


def layer_imports(folder):
    """(file, layer) for each import from `cbir`, under which `ingest` and `web` are installed too."""
    for path in (ROOT / folder).rglob("*.py"):
        file = path.relative_to(ROOT)
        package = ".".join(file.parent.parts if folder == "cbir" else ("cbir", *file.parent.parts))
        for name in imports(path.read_text(), package):
            top, layer, *_ = *name.split("."), ""
            if top in ("ingest", "web"):
                yield file, top
            elif top == "cbir":
                yield file, layer if layer in {*DEPTH, "ingest", "web"} else "__init__"


def test_imports_are_found_wherever_they_stand():
    text = "import cbir.cli\nif TYPE_CHECKING:\n  from .. import doctor\ndef f():\n  from .plan import Plan"
    assert set(imports(text, "cbir.search")) == {"cbir.cli", "cbir.doctor", "cbir.search.plan.Plan"}


def test_every_module_and_package_has_its_layer():
    found = {path.relative_to(ROOT / "cbir").parts[0] for path in (ROOT / "cbir").rglob("*.py")}
    assert {name.removesuffix(".py") for name in found} == set(DEPTH)


def test_imports_run_down_the_layers():
    upwards = [
        f"{file} imports {layer}"
        for file, layer in layer_imports("cbir")
        if layer != (own := file.parts[1].removesuffix(".py")) and DEPTH.get(layer, -1) <= DEPTH[own]
    ]
    assert upwards == []


@pytest.mark.parametrize(("folder", "other"), [("ingest", "web"), ("web", "ingest")])
def test_the_daemon_and_the_web_app_do_not_import_each_other(folder, other):
    assert [file for file, layer in layer_imports(folder) if layer == other] == []
