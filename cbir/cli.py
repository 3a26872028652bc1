"""The `cbir` command. The daemon's and the web app's subcommands join it through entry points."""

import os
import signal
import sys
from importlib.metadata import entry_points
from typing import Any

import click

from .commands import care, choices, data, duplicates, inspect, patterns, search, words
from .commands.escaping import escape_output
from .commands.terminal import printable
from .errors import BadInput, CbirError
from .memory import reuse_memory

GROUP = "cbir.commands"


class Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        escape_output()  # Before parsing, since click's usage errors repeat what was typed.
        return super().main(*arguments, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*self.commands, *entry_points(group=GROUP).names})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands:
            return self.commands[cmd_name]
        return next((point.load() for point in entry_points(group=GROUP, name=cmd_name)), None)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BadInput as error:  # It quotes the user's text, whose line breaks are not ours.
            raise click.ClickException(printable(error)) from error
        except CbirError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cbir")
def main() -> None:
    """Find a photo by example, or by sketching what was where."""
    # Our arrays are small. More threads would only spin on the cores that the workers need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    reuse_memory()
    sys.setswitchinterval(0.0005)  # Workers and requests wait for threads that only pass data on.
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, _leave)


def _leave(*_: object) -> None:
    """Unwind as Ctrl-C does, and let no second signal cut the cleaning up short."""
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, lambda *_: None)
    raise KeyboardInterrupt


for _command in (
    care.backup,
    care.doctor,
    care.pause,
    care.restore,
    care.resume,
    care.sources,
    choices.configure,
    data.export,
    data.sql,
    duplicates.duplicates,
    inspect.describe,
    inspect.evaluate,
    inspect.skipped,
    inspect.status,
    patterns.patterns,
    search.search,
    search.sketch,
    words.words,
):
    main.add_command(_command)
