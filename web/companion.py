"""The daemon as a child of `cbir serve`."""

import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

RESTART_SECONDS = 5


@contextmanager
def daemon_running(workers: int | None) -> Iterator[None]:
    """Run the daemon, start it again if it dies, and stop it at the end."""
    command = [sys.executable, "-P", "-m", "cbir", "ingest", "--watch", "--until-input-ends"]
    command += ["--workers", str(workers)] * bool(workers)
    stopping = threading.Event()

    def supervise() -> None:
        while not stopping.is_set():
            # In a session of its own it hears no Ctrl-C. Leaving this block closes its input, and waits.
            with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as daemon:
                while daemon.poll() is None and not stopping.wait(0.5):
                    pass
            stopping.wait(RESTART_SECONDS)

    supervisor = threading.Thread(target=supervise)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()
