"""An executor on an existing Dask cluster. A file's bytes go out and its analysis comes back, and that is all."""

import sys
import threading
import time
import warnings
from concurrent.futures import Future
from functools import partial
from importlib.metadata import version
from typing import Any

from ..errors import BadInput, CbirError
from .tasks import Task
from .workers import Workers

CONNECT_SECONDS = 10
RECOUNT_SECONDS = 5


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise BadInput(
                '--cluster needs Dask. Install cbir with its extra: pip install ".[cluster]"'
            ) from error
        # A file's bytes travel inside its task, so that Dask can send them again if a worker is lost.
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            self._client: Any = Client(address.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise BadInput(f"Can't reach a Dask scheduler at {address!r}: {error}") from error
        self._version, self._threads, self._counted = version("cbir"), -1, -float("inf")
        self._running: set[Any] = set()

    def __enter__(self) -> Cluster:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    @property
    def size(self) -> int:
        """It follows the cluster as workers come and go."""
        if time.monotonic() - self._counted > RECOUNT_SECONDS:
            try:
                threads = sum(self._client.nthreads().values())
            except Exception as error:  # Dask's errors share no base class.
                raise _failure(error) from error
            if not threads and self._threads:
                print("The cluster has no worker. Waiting for one.", file=sys.stderr)
            self._threads, self._counted = threads, time.monotonic()
        return max(self._threads, 1)

    def submit[Result](self, task: Task[Result], data: bytes) -> Future[Result]:
        future: Future[Result] = Future()
        try:
            remote = self._client.submit(_run, self._version, task, data, pure=False)
        except Exception as error:
            raise _failure(error) from error
        self._running.add(remote)  # Dask drops a task that nothing refers to.
        remote.add_done_callback(partial(self._settle, future))
        return future

    def _settle(self, future: Future[Any], remote: Any) -> None:
        try:
            answer = remote.result()
        except BaseException as error:  # A task that is cancelled raises no Exception.
            answer = _failure(error)
        self._running.discard(remote)
        if isinstance(answer, CbirError):
            future.set_exception(answer)
        else:
            future.set_result(answer)


def _failure(error: BaseException) -> CbirError:
    return CbirError(
        f"The cluster failed ({type(error).__name__}: {error}). Its scheduler and workers need this version of cbir. "
        "Nothing is lost: run this again to go on."
    )


_local: list[Workers] = []
_starting = threading.Lock()


def _run[Result](wanted: str, task: Task[Result], data: bytes) -> Result | CbirError:
    """On a Dask worker. It has processes of its own for tasks, so a file that crashes one costs the cluster nothing."""
    from distributed import get_worker

    if version("cbir") != wanted:
        return CbirError(f"A worker of the cluster has cbir {version('cbir')}, and needs {wanted}.")
    try:
        with _starting:
            if not _local:
                _local.append(Workers(get_worker().state.nthreads))
            future = _local[0].submit(task, data)
        return future.result()
    except CbirError as error:
        return error
