"""A worker process. It reads pickled tasks, and writes back what each gives, or what it needs of the GPU meanwhile."""

import importlib
import os
import pickle
import signal
import sys
from contextlib import suppress
from pathlib import Path

from ..analysis.faults import Fault
from ..arrays import Array
from ..errors import CbirError
from ..memory import reuse_memory
from ..models import runtime
from .accelerator import Request

NICENESS = 10  # Whatever else the user is doing comes first.


def work() -> None:
    os.nice(NICENESS)
    reuse_memory()
    runtime.is_worker = True
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A library that prints must not garble the answers.
    # The slow imports are done now, while the parent is still finding the first file.
    importlib.import_module("..analysis.analyse", __package__)

    def send(answer: object) -> None:
        pickle.dump(answer, answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()

    def on_parent(graph: Path, inputs: runtime.Inputs) -> Array:
        send(Request(graph, inputs))
        output: Array | CbirError = pickle.load(sys.stdin.buffer)
        if isinstance(output, CbirError):
            raise output
        return output

    prepared = set()
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            task, data, patience, is_accelerated = pickle.load(sys.stdin.buffer)
            runtime.elsewhere = on_parent if is_accelerated else None
            try:
                # The cache may have been emptied since the parent looked. Filling it is not on this file's clock.
                if task not in prepared:
                    task.prepare(quantised=not is_accelerated)
                    prepared.add(task)
                signal.alarm(patience)  # Unhandled, this ends the process even inside a decoder's loop.
                answer = task(data)
            except CbirError as error:
                answer = error
            except Exception as error:
                answer = Fault.of(error)
            signal.alarm(0)
            send(answer)
    os._exit(0)


if __name__ == "__main__":
    work()
