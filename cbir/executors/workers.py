"""Analyse on all cores. Each worker is a process with one file at a time, so a crash costs that file only."""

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
from typing import Any, Protocol

from ..analysis.faults import Fault, control_picture
from ..errors import CbirError, Unreadable
from ..threads import cores
from .accelerator import Accelerator, Request, find_gpu, may_have_gpu
from .tasks import Task

PATIENCE = 120  # Seconds for one file. The largest that cbir accepts takes about a tenth of that.
TRIES = 3
COMMAND = [sys.executable, "-P", "-m", f"{__package__}.worker"]
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1")

Process = subprocess.Popen[bytes]


class Executor(Protocol):
    """Somewhere that tasks run."""

    @property
    def size(self) -> int:
        """How many files it works on at once."""

    def submit[Result](self, task: Task[Result], data: bytes) -> Future[Result]: ...


def in_order[Tag, Result](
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
        # With a GPU, a few more workers use the time that the others spend waiting for it.
        self.size, self._eager = size or cores() + cores() // 4 * may_have_gpu(), eager
        self._accelerator: Accelerator | None = None
        self._prepared: set[Task[Any]] = set()
        self._jobs: queue.SimpleQueue[tuple[Future[Any], Task[Any], bytes] | None] = queue.SimpleQueue()
        self._processes: set[Process] = set()
        self._closing = threading.Event()
        self._threads = [threading.Thread(target=self._feed, daemon=True) for _ in range(self.size)]
        for thread in self._threads:
            thread.start()

    def __enter__(self) -> Workers:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        for process in list(self._processes):
            process.kill()
        for _thread in self._threads:
            self._jobs.put(None)
        for thread in self._threads:
            thread.join()
        if self._accelerator:
            self._accelerator.close()

    def submit[Result](self, task: Task[Result], data: bytes) -> Future[Result]:
        if task not in self._prepared:
            if not self._prepared:
                self._accelerator = find_gpu()
            # Models are fetched here and not in each worker, so that a download shows its progress, and fails once.
            task.prepare(quantised=not self._accelerator)
            self._prepared.add(task)
        future: Future[Result] = Future()
        self._jobs.put((future, task, data))
        return future

    def _feed(self) -> None:
        process = self._start() if self._eager else None
        while (job := self._jobs.get()) and not self._closing.is_set():
            future, task, data = job
            answer, process = self._try(process, task, data)
            # A file is only blamed once the same task has worked on a sound one.
            if isinstance(answer, Unreadable) and not self._closing.is_set():
                control, process = self._try(process, task, control_picture())
                if isinstance(control, BaseException):
                    answer = CbirError(
                        f"Analysis fails even on cbir's own test picture: {control}\n"
                        "No photo was skipped for that. Run `cbir doctor`, and then this again to go on."
                    )
            if isinstance(answer, BaseException):
                future.set_exception(answer)
            else:
                future.set_result(answer)
        if process:
            self._end(process)

    def _try(self, process: Process | None, task: Task[Any], data: bytes) -> tuple[Any, Process | None]:
        """The answer or an error, and the worker if it is still running."""
        # Further tries, each in a new process, tell a file that breaks its worker from a worker that was broken.
        for _ in range(TRIES):
            process = process or self._start()
            answer, again = self._ask(process, [task, data])
            if process.returncode is not None:
                process = None
            if not again or self._closing.is_set():
                break
        return answer, process

    def _start(self) -> Process:
        # A session of its own keeps Ctrl-C from a worker. It ends when its input does, however we end.
        process = subprocess.Popen(
            COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD,
            start_new_session=True,
        )
        self._processes.add(process)
        return process

    def _ask(self, process: Process, arguments: list[Any]) -> tuple[Any, bool]:
        """The worker's answer or an error, and whether another try might do better."""
        assert process.stdin and process.stdout
        try:
            message: object = (*arguments, PATIENCE, bool(self._accelerator))
            while True:
                pickle.dump(message, process.stdin, pickle.HIGHEST_PROTOCOL)
                process.stdin.flush()
                answer = pickle.load(process.stdout)
                if isinstance(answer, Fault):
                    self._end(process)
                    return answer, True
                if not (self._accelerator and isinstance(answer, Request)):
                    return answer, False
                output = self._accelerator.submit(answer)
                message = output.exception() or output.result()
        except OSError, EOFError, pickle.UnpicklingError:
            status = self._end(process)
        if status == -signal.SIGALRM:
            return Unreadable(f"it was still being analysed after {PATIENCE} seconds"), False
        if status < 0:
            return Unreadable(f"analysing it crashed a worker ({signal.Signals(-status).name})"), True
        return CbirError("A worker could not run. The lines above say why."), False

    def _end(self, process: Process) -> int:
        with suppress(OSError):
            process.communicate()
        self._processes.discard(process)
        return process.wait()
