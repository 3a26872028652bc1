"""Analyse on all cores. Each worker is a process with one file at a time, so a crash costs that file only."""

import importlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, Protocol, TypeVar

from ..errors import CbirError, Unreadable
from .tasks import Task

PATIENCE = 120  # Seconds for one file. The largest that cbir accepts takes about a tenth of that.
TRIES = 3
NICENESS = 10  # Whatever else the user is doing comes first.
COMMAND = [sys.executable, "-P", "-m", __name__]
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1")
# glibc would hand each photo's arrays back to the system, and fault them in again for the next.
KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(2**26), "MALLOC_MMAP_THRESHOLD_": str(2**25)}

Tag = TypeVar("Tag")
Result = TypeVar("Result")


class Executor(Protocol):
    """Somewhere that tasks run."""

    size: int  # How many files it works on at once.

    def submit(self, task: Task[Result], data: bytes) -> Future[Result]: ...


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(
    executor: Executor, jobs: Iterable[tuple[Tag, bytes]], task: Task[Result], ahead: int | None = None
) -> Iterator[tuple[Tag, Future[Result]]]:
    """Each job's tag and future, with some submitted `ahead`: by default, enough to keep the executor busy."""
    submitted: deque[tuple[Tag, Future[Result]]] = deque()
    for tag, data in jobs:
        submitted.append((tag, executor.submit(task, data)))
        if len(submitted) > (ahead or 2 * executor.size):
            yield submitted.popleft()
    yield from submitted


class Workers:
    """A local executor. Processes start when first needed, or if `eager`, at once."""

    def __init__(self, size: int | None = None, eager: bool = False) -> None:
        self.size, self._eager = size or cores(), eager
        self._prepared: set[Task[Any]] = set()
        self._jobs: queue.SimpleQueue[tuple[Future[Any], Task[Any], bytes] | None] = queue.SimpleQueue()
        self._processes: set[subprocess.Popen[bytes]] = set()
        self._closing = threading.Event()
        self._threads = [threading.Thread(target=self._feed, daemon=True) for _ in range(self.size)]
        for thread in self._threads:
            thread.start()

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        for process in list(self._processes):
            process.kill()
        for _thread in self._threads:
            self._jobs.put(None)
        for thread in self._threads:
            thread.join()

    def submit(self, task: Task[Result], data: bytes) -> Future[Result]:
        if task not in self._prepared:
            task.prepare()  # Here, so that a download shows its progress, and fails once.
            self._prepared.add(task)
        future: Future[Result] = Future()
        self._jobs.put((future, task, data))
        return future

    def _feed(self) -> None:
        process = self._start() if self._eager else None
        while (job := self._jobs.get()) and not self._closing.is_set():
            future, *arguments = job
            # Further tries tell a file that kills its worker from a worker that something else killed.
            for _ in range(TRIES):
                process = process or self._start()
                answer, again = self._ask(process, arguments)
                if process.returncode is not None:
                    process = None
                if not again or self._closing.is_set():
                    break
            if isinstance(answer, BaseException):
                future.set_exception(answer)
            else:
                future.set_result(answer)
        if process:
            self._end(process)

    def _start(self) -> "subprocess.Popen[bytes]":
        # A session of its own keeps Ctrl-C from a worker. It ends when its input does, however we end.
        process = subprocess.Popen(
            COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD | KEEP_MEMORY,
            start_new_session=True,
        )
        self._processes.add(process)
        return process

    def _ask(self, process: "subprocess.Popen[bytes]", arguments: list[Any]) -> tuple[Any, bool]:
        """The worker's answer or an error, and whether another try might do better."""
        assert process.stdin and process.stdout
        try:
            pickle.dump((*arguments, PATIENCE), process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout), False
        except (OSError, EOFError, pickle.UnpicklingError):
            status = self._end(process)
        if status == -signal.SIGALRM:
            return Unreadable(f"it was still being analysed after {PATIENCE} seconds"), False
        if status < 0:
            return Unreadable(f"analysing it crashed a worker ({signal.Signals(-status).name})"), True
        return CbirError("A worker could not run. The lines above say why."), False

    def _end(self, process: "subprocess.Popen[bytes]") -> int:
        with suppress(OSError):
            process.communicate()
        self._processes.discard(process)
        return process.wait()


def _work() -> None:
    os.nice(NICENESS)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A library that prints must not garble the answers.
    importlib.import_module(".analyse", __package__)  # Now, while the first file is still being found.

    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            task, data, patience = pickle.load(sys.stdin.buffer)
            signal.alarm(patience)  # Unhandled, this ends the process even inside a decoder's loop.
            answer: object
            try:
                answer = task(data)
            except CbirError as error:
                answer = error
            except Exception as error:
                answer = Unreadable(f"analysing it failed ({type(error).__name__}: {error})")
            signal.alarm(0)
            pickle.dump(answer, answers)
            answers.flush()
    os._exit(0)


if __name__ == "__main__":
    _work()
