"""`cbir serve`."""

import errno
import os
import socket
import sys
import threading
import webbrowser
from contextlib import nullcontext
from urllib.parse import quote

import click

import cbir
from cbir.commands.choices import choice_options, opened, workers_option

PORT = 8337


@click.command()
@click.argument("folders", nargs=-1, metavar="[FOLDER]...")
@click.option(
    "--port", type=click.IntRange(0, 65535), help=f"Default: {PORT}, or any free port if that is taken."
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--no-browser", is_flag=True, help="Don't open a browser.")
@click.option("--no-daemon", is_flag=True, help="Only answer searches; `cbir ingest --watch` runs elsewhere.")
@workers_option
@choice_options
def serve(
    folders: tuple[str, ...],
    port: int | None,
    host: str,
    no_browser: bool,
    no_daemon: bool,
    workers: int | None,
    **choices: str | None,
) -> None:
    """Run everything: the database, the daemon and the web app."""
    from cbir.delegation import announced
    from cbir.executors.tasks import Analyse

    from .access import Access, access_token
    from .app import create_app
    from .companion import daemon_running
    from .server import waitress_server, warm_up

    with _listen(host, port) as listener, opened(choices) as photos:
        photos.sources.add(folders)
        Analyse(photos.state.recipe).prepare()
        token = access_token(photos.home)
        access = Access(token, host)
        server = waitress_server(create_app(photos, access), listener)
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        address = f"http://{f'[{shown}]' if ':' in shown else shown}:{listener.getsockname()[1]}/"
        click.echo(f"cbir is at {address}?token={quote(token, safe='')}\nPress Ctrl-C to stop.")
        if not no_browser:
            threading.Thread(
                target=_open_browser, args=[f"{address}?token={access.ticket()}"], daemon=True
            ).start()
        warm_up(photos)
        with (
            nullcontext() if no_daemon else daemon_running(workers),
            announced(photos.home, shown, listener.getsockname()[1], access.secret),
        ):
            server.run()


def _listen(host: str, port: int | None) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, PORT if port is None else port), family=family)
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return _listen(host, 0)
        raise cbir.BadInput(
            f"Can't listen on {host}: {error.strerror}. Try another --port or --host."
        ) from error
    except TypeError as error:  # What `bind` raises for text that can't be encoded as a host's name.
        raise cbir.BadInput(f"Can't listen on {host}: it is no host name. Try another --host.") from error


def _open_browser(link: str) -> None:
    # With no screen, `webbrowser` would start a text browser in our terminal.
    if sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys():
        webbrowser.open(link)
