"""Let a command hand its search to the collection's running server, which has the models and the index loaded."""

import fcntl
import hashlib
import http.client
import json
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from .places import open_lock, outside_database, write_private

PATIENCE = 120  # Seconds.


class Notice(msgspec.Struct):
    """Private to the collection's owner. It counts only while its server holds the lock beside it."""

    host: str
    port: int
    secret: str
    build: str


@contextmanager
def announced(home: Path, host: str, port: int, secret: str) -> Iterator[None]:
    """Of several servers, the first to start is the one that commands use."""
    descriptor = open_lock(home / "web.lock")
    try:
        with suppress(BlockingIOError):
            # An old notice goes before the lock says that there is a server, since its port may be anyone's by now.
            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
            (home / "web.json").unlink(missing_ok=True)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            write_private(home / "web.json", msgspec.json.encode(Notice(host, port, secret, _build())))
        yield
    finally:
        os.close(descriptor)


def ask_server(home: Path, query: object) -> bytes | None:
    """The server's JSON answer to a search, or None if there is none to be had, and the caller has to search itself."""
    descriptor = open_lock(home / "web.lock")
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
        return None
    except BlockingIOError:
        pass
    finally:
        os.close(descriptor)
    with suppress(OSError, http.client.HTTPException, msgspec.MsgspecError):
        notice = msgspec.json.decode((home / "web.json").read_bytes(), type=Notice)
        if notice.build != _build():
            return None
        with closing(http.client.HTTPConnection(notice.host, notice.port, timeout=PATIENCE)) as connection:
            headers = {"Authorization": f"Bearer {notice.secret}", "Content-Type": "application/json"}
            connection.request("POST", "/api/search", json.dumps(msgspec.to_builtins(query)), headers)
            answer = connection.getresponse()
            return answer.read() if answer.status == 200 else None
    return None


def _build() -> str:
    """A server answers for a command only if both would open the same database, with the same code, on this machine."""
    facts = (
        outside_database(),
        __file__,
        Path(__file__).stat().st_mtime_ns,
        os.uname().nodename,
    )
    return hashlib.sha256(ascii(facts).encode()).hexdigest()
