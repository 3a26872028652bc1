"""Find out about the Postgres server on a data folder, and shut it down.

Nothing here goes by a process number, which means nothing in another container and is reused after a crash.
Each run of the server has a socket folder with a random name, and is known by that.
"""

import shutil
import signal
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from psycopg import pq
from psycopg.conninfo import make_conninfo

SOCKET_ROOT = Path("/tmp")  # A socket's path holds about 100 bytes, too few for some homes.
SOCKET = ".s.PGSQL.5432"  # A killed server leaves it behind.
SOCKET_PREFIX = "cbir-server-"
LOCKLESS_PREFIX = "cbir-socket-"  # Of servers started by cbir 0.4.0, which hold no lock.
# Postgres's fast shutdown, its immediate shutdown, and a kill, with the seconds that each is given. None
# loses a commit: after the last two, the next start replays the write-ahead log.
SHUTDOWNS = {signal.SIGINT: 10.0, signal.SIGQUIT: 7.0, signal.SIGKILL: 5.0}
POLL_SECONDS = 0.005


@dataclass(frozen=True)
class PidFile:
    """What postmaster.pid says. It outlives a killed server, and is copied along with its folder."""

    is_native: bool  # Written in this data folder, as opposed to one that it was copied or moved from.
    sockets: str  # Empty until the server listens.
    status: str  # "starting", "ready", "stopping" or empty.

    @property
    def is_lockless(self) -> bool:
        return Path(self.sockets).name.startswith(LOCKLESS_PREFIX)


def read_pid_file(data: Path) -> PidFile:
    lines, is_native = [""] * 8, False
    with suppress(FileNotFoundError):
        lines = (data / "postmaster.pid").read_text(errors="surrogateescape").splitlines() + lines
    with suppress(OSError, ValueError):
        is_native = data.samefile(lines[1])
    return PidFile(is_native, lines[4], lines[7].strip())


def conninfo(sockets: str) -> str:
    return make_conninfo(host=sockets, port=5432, user="cbir", dbname="postgres")


def ping(sockets: str) -> pq.Ping:
    if not sockets:
        return pq.Ping.NO_RESPONSE
    return pq.Ping(pq.PGconn.ping(make_conninfo(conninfo(sockets), connect_timeout=5).encode()))


def visible_postmasters(sockets: str) -> list[psutil.Process]:
    """The server that was started with this socket folder, unless it has ended or is in another container."""
    found = []
    for process in psutil.process_iter() if sockets else ():
        with suppress(psutil.Error):
            if process.name() == "postgres" and sockets in process.cmdline():
                found.append(process)
    return found


def shut_down(sockets: str) -> None:
    """Stop the server, if it is visible from here, by ever harder means."""
    postmasters = visible_postmasters(sockets)
    for number, seconds in SHUTDOWNS.items():
        for process in filter(_is_alive, postmasters):
            with suppress(psutil.Error):
                children = process.children() if number == signal.SIGKILL else []
                for target in process, *children:
                    with suppress(psutil.Error):
                        target.send_signal(number)
        deadline = time.monotonic() + seconds
        while any(map(_is_alive, postmasters)) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)


def remove_sockets(sockets: str) -> None:
    folder = Path(sockets)
    if folder.parent == SOCKET_ROOT and folder.name.startswith((SOCKET_PREFIX, LOCKLESS_PREFIX)):
        shutil.rmtree(folder, ignore_errors=True)


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
