"""The docs against the product, and the direction of imports."""

import re

import click
import pytest
from running import ROOT

from cbir.cli import main

DOCS = "\n".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))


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
    settings = set(
        re.findall(r'environ\.get\("(CBIR_\w+)', source("cbir") + source("ingest") + source("web"))
    )
    assert settings and [name for name in settings if f"| `{name}` |" not in DOCS] == []


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


@pytest.mark.parametrize(("folder", "barred"), [("cbir", "ingest|web"), ("ingest", "web"), ("web", "ingest")])
def test_imports_run_one_way(folder, barred):
    assert not re.findall(rf"(?:from|import) (?:cbir|\.*)\.?(?:{barred})\b", source(folder))
