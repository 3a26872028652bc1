"""The embedded Postgres. Processes share it, and the last one to leave stops it.

Three file locks coordinate this. They work across containers, a copy of the folder doesn't carry them, and
the system releases them however a process ends, so none goes stale.

- `server.lock` is held by whoever is joining, starting, stopping or leaving the server.
- `users.lock` is shared by the server's users. Whoever can lock it alone is the last.
- `data.lock` is inherited by Postgres and all its children. While any of them lives, no other server starts.
"""

import fcntl
import os
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from psycopg.pq import Ping

from ..errors import DatabaseAway
from ..places import locked, open_lock
from . import postmaster
from .cluster import find_cluster
from .postmaster import PidFile, ping, read_pid_file
from .programs import postgres_programs

SETTINGS = {
    "listen_addresses": "",  # A private socket, and no port.
    "shared_buffers": f"{min(psutil.virtual_memory().total // 2**24, 1024)}MB",  # Up to a 16th of memory.
    "work_mem": "32MB",
    "max_wal_size": "512MB",
    "wal_level": "minimal",
    "max_wal_senders": "0",
    "io_method": "sync",
    # Postgres can hang if it is told to stop while it restarts itself. So it exits, and we start it again.
    "restart_after_crash": "off",
    "log_checkpoints": "off",
    "log_min_error_statement": "panic",  # Statements hold users' paths.
    "log_parameter_max_length": "0",
}
PATIENCE = 120  # Seconds to start. Recovery after a crash replays up to max_wal_size.
SILENCE = 5  # Seconds that a server may hold its data without answering, as a killed one's children do.
STARTS = 3  # Attempts, since a server may be killed as it starts.


class EmbeddedServer:
    def __init__(self, home: Path) -> None:
        self._home, self._turn = home, home / "server.lock"
        self._reached = ""  # The socket folder of the last server that was within reach.
        with locked(self._turn):
            self._cluster = find_cluster(home)
            self._presence: int | None = open_lock(home / "users.lock")

    def conninfo(self) -> str:
        """Where to connect to. The server is started, or started again, if it isn't running."""
        with locked(self._turn):
            if self._presence is None:
                raise DatabaseAway("The collection is closed.")
            fcntl.flock(self._presence, fcntl.LOCK_SH)
            self._reached = self._ensure_running()
            return postmaster.conninfo(self._reached)

    def leave(self) -> None:
        if self._presence is None or not self._turn.parent.exists():
            return
        with locked(self._turn):
            try:
                if self._cluster.folder.exists() and self._is_alone():
                    self._stop()
            finally:
                presence, self._presence = self._presence, None
                if presence is not None:
                    os.close(presence)

    def _ensure_running(self) -> str:
        """Returns the socket folder, once the server accepts connections."""
        begun = heard = time.monotonic()
        failures, started = 0, False
        while time.monotonic() - begun < PATIENCE:
            with self._data_lock() as lock:
                found = read_pid_file(self._cluster.data)
                if lock is not None and not self._runs_without_lock(found):
                    # A lockless server's children keep its shared memory for a moment after it is killed.
                    failures += started and "still in use" not in self._log()
                    if failures == STARTS:
                        raise DatabaseAway(f"Postgres did not start:\n{self._log()}")
                    self._start(found, lock)
                    started, heard = True, time.monotonic()
                    continue
            answer = Ping.REJECT if found.status in ("", "starting") else ping(found.sockets)
            if answer in (Ping.OK, Ping.NO_ATTEMPT):  # If libpq's settings are wrong, connecting says how.
                return found.sockets
            if found.status == "stopping":  # Whoever began that may have been killed since.
                postmaster.shut_down(found.sockets)
            elif answer == Ping.REJECT:
                heard = time.monotonic()
            if time.monotonic() - heard > SILENCE and not (self._is_alone() and self._stop()):
                raise DatabaseAway(
                    f"The database of {self._home} is in use by a server that can't be reached from here, "
                    "probably in another container. Run the command there, or stop cbir there first. "
                    "Containers can share a collection through CBIR_DATABASE_URL."
                )
            time.sleep(postmaster.POLL_SECONDS)
        raise DatabaseAway(f"Postgres was not ready after {PATIENCE} seconds:\n{self._log()}")

    @contextmanager
    def _data_lock(self) -> Iterator[int | None]:
        """The locked descriptor, or None if a server has it. A child that inherits it keeps it locked."""
        descriptor = open_lock(self._cluster.folder / "data.lock")
        try:
            if account := self._cluster.account:
                os.fchown(descriptor, account.pw_uid, account.pw_gid)
            yield descriptor if _try_lock(descriptor) else None
        finally:
            os.close(descriptor)

    def _is_alone(self) -> bool:
        if self._presence is None:
            return False
        alone = _try_lock(self._presence)
        fcntl.flock(self._presence, fcntl.LOCK_SH)  # Even a failed attempt gives up the shared lock.
        return alone

    def _runs_without_lock(self, found: PidFile) -> bool:
        """Whether a server that cbir 0.4.0 started may be running on this data folder."""
        if not found.is_lockless:
            return False
        if ping(found.sockets) != Ping.NO_RESPONSE or postmaster.visible_postmasters(found.sockets):
            if not found.is_native and self._is_alone():  # This is a copy of its folder.
                return False
            self._reached = found.sockets
            return True
        # It is dead if its socket is within reach. If not, its users show that it runs in another container.
        is_within_reach = found.sockets == self._reached or Path(found.sockets, postmaster.SOCKET).exists()
        return not is_within_reach and not self._is_alone()

    def _start(self, stale: PidFile, lock: int) -> None:
        cluster = self._cluster
        programs = postgres_programs(cluster.programs)
        if not cluster.data.exists():
            self._create(programs, lock)
        # Postgres would believe a stale file whose process number is in use again.
        (cluster.data / "postmaster.pid").unlink(missing_ok=True)
        self._remove_sockets(stale)
        sockets = tempfile.mkdtemp(prefix=postmaster.SOCKET_PREFIX, dir=postmaster.SOCKET_ROOT)
        cluster.hand_over(Path(sockets))
        options = [f"--{name}={value}" for name, value in SETTINGS.items()]
        (cluster.folder / "log").unlink(missing_ok=True)
        with (cluster.folder / "log").open("xb") as log:
            command = [str(programs / "postgres"), "-D", str(cluster.data), "-k", sockets, *options]
            server = subprocess.Popen(
                command, stdout=log, stderr=log, pass_fds=[lock], start_new_session=True, **cluster.identity
            )

        def bury() -> None:
            server.wait()
            postmaster.remove_sockets(sockets)

        threading.Thread(target=bury, daemon=True).start()

    def _create(self, programs: Path, lock: int) -> None:
        """initdb holds the lock too, since it goes on writing if we are killed."""
        draft = self._cluster.folder / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        options = ["--username=cbir", "--auth=trust", "--encoding=UTF8", "--locale=C"]
        command = [str(programs / "initdb"), *options, str(draft)]
        done = subprocess.run(command, capture_output=True, pass_fds=[lock], **self._cluster.identity)
        if done.returncode:
            raise DatabaseAway(f"Can't create the database:\n{done.stderr.decode(errors='replace')}")
        draft.rename(self._cluster.data)

    def _stop(self) -> bool:
        """Returns whether no server is left. One in another container can't be signalled from here."""
        found = read_pid_file(self._cluster.data)
        if self._is_running():
            postmaster.shut_down(found.sockets)
        if self._is_running():
            return False
        self._remove_sockets(found)
        return True

    def _remove_sockets(self, stale: PidFile) -> None:
        """Those of this folder's past servers. A copied file names the original's, which may be in use."""
        postmaster.remove_sockets(self._reached)
        if stale.is_native:
            postmaster.remove_sockets(stale.sockets)

    def _is_running(self) -> bool:
        with self._data_lock() as lock:
            return lock is None or self._runs_without_lock(read_pid_file(self._cluster.data))

    def _log(self) -> str:
        with suppress(FileNotFoundError):
            return (self._cluster.folder / "log").read_text(errors="replace")[-1000:]
        return ""


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
