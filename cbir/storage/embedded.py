"""The embedded Postgres. Processes share it, and the last one to leave stops it.

Each user of the server holds a shared lock on one file. Whoever can then lock that file alone is the
last. The system releases locks however a process ends, so none goes stale.
"""

import fcntl
import os
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from ..errors import DatabaseAway
from ..places import locked, open_lock
from .cluster import find_cluster
from .programs import postgres_programs

SETTINGS = {
    "listen_addresses": "",  # A private socket, and no port.
    "shared_buffers": f"{min(psutil.virtual_memory().total // 2**24, 1024)}MB",  # Up to a 16th of memory.
    "work_mem": "32MB",
    "max_wal_size": "512MB",
    "wal_level": "minimal",
    "max_wal_senders": "0",
    "io_method": "sync",
    "log_checkpoints": "off",
    "log_min_error_statement": "panic",  # Statements hold users' paths.
    "log_parameter_max_length": "0",
}
PATIENCE = 120  # Seconds to start or stop. Recovery after a crash replays up to max_wal_size.
SOCKET_PREFIX = "cbir-socket-"


@dataclass(frozen=True)
class _PidFile:
    process: psutil.Process | None  # None if it is gone.
    sockets: str
    status: str


class EmbeddedServer:
    def __init__(self, home: Path) -> None:
        self._turn = home / "server.lock"
        with locked(self._turn):
            self._cluster = find_cluster(home)
            self._presence: int | None = open_lock(home / "users.lock")
            fcntl.flock(self._presence, fcntl.LOCK_SH)

    def sockets(self) -> str:
        """The folder to connect to. The server is started, or started again, if it isn't running."""
        with locked(self._turn):
            if self._presence is None:
                raise DatabaseAway("The collection is closed.")
            return self._ensure_running()

    def leave(self) -> None:
        if self._presence is None or not self._turn.parent.exists():
            return
        with locked(self._turn):
            presence, self._presence = self._presence, None
            try:
                with suppress(BlockingIOError):
                    fcntl.flock(presence, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    self._stop()
            finally:
                os.close(presence)

    def _ensure_running(self) -> str:
        deadline, started = time.monotonic() + PATIENCE, None
        while time.monotonic() < deadline:
            found = self._pid_file()
            if found.process and found.status == "ready":
                return found.sockets
            if not found.process and (started is None or started.returncode is not None):
                # The helpers of a killed server hold its memory for a moment, and then a new one can start.
                if started and "still in use" not in self._log():
                    raise DatabaseAway(f"Postgres did not start:\n{self._log()}")
                started = self._start(found)
            time.sleep(0.005)
        raise DatabaseAway(f"Postgres was not ready after {PATIENCE} seconds:\n{self._log()}")

    def _start(self, stale: _PidFile) -> "subprocess.Popen[bytes]":
        cluster = self._cluster
        programs = postgres_programs(cluster.programs)
        if not cluster.data.exists():
            self._create(programs)
        # Postgres would believe a stale file whose process number is in use again.
        (cluster.data / "postmaster.pid").unlink(missing_ok=True)
        _remove_sockets(stale.sockets)
        sockets = tempfile.mkdtemp(prefix=SOCKET_PREFIX, dir="/tmp")  # A socket's path holds about 100 bytes.
        cluster.hand_over(Path(sockets))
        options = [f"--{name}={value}" for name, value in SETTINGS.items()]
        (cluster.folder / "log").unlink(missing_ok=True)
        with (cluster.folder / "log").open("xb") as log:
            command = [str(programs / "postgres"), "-D", str(cluster.data), "-k", sockets, *options]
            server = subprocess.Popen(
                command, stdout=log, stderr=log, start_new_session=True, **cluster.identity
            )

        def bury() -> None:
            server.wait()
            _remove_sockets(sockets)

        threading.Thread(target=bury, daemon=True).start()
        return server

    def _create(self, programs: Path) -> None:
        draft = self._cluster.folder / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        options = ["--username=cbir", "--auth=trust", "--encoding=UTF8", "--locale=C"]
        done = subprocess.run(
            [programs / "initdb", *options, draft], capture_output=True, **self._cluster.identity
        )
        if done.returncode:
            raise DatabaseAway(f"Can't create the database:\n{done.stderr.decode(errors='replace')}")
        draft.rename(self._cluster.data)

    def _stop(self) -> None:
        found = self._pid_file()
        if found.process:
            deadline = time.monotonic() + PATIENCE
            with suppress(psutil.NoSuchProcess):
                found.process.send_signal(signal.SIGINT)
                while found.process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                    time.sleep(0.005)
        _remove_sockets(found.sockets)

    def _pid_file(self) -> _PidFile:
        lines = [""] * 8
        with suppress(FileNotFoundError):
            lines = (self._cluster.data / "postmaster.pid").read_text(errors="replace").splitlines() + lines
        process = None
        with suppress(psutil.Error, ValueError):
            named = psutil.Process(int(lines[0]))
            if str(self._cluster.data) in named.cmdline() and named.name() == "postgres":
                process = named
        return _PidFile(process, lines[4], lines[7].strip())

    def _log(self) -> str:
        with suppress(FileNotFoundError):
            return (self._cluster.folder / "log").read_text(errors="replace")[-1000:]
        return ""


def _remove_sockets(folder: str) -> None:
    if Path(folder).parent == Path("/tmp") and Path(folder).name.startswith(SOCKET_PREFIX):
        shutil.rmtree(folder, ignore_errors=True)
