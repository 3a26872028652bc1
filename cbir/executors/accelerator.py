"""One GPU for all workers. What they ask while it is busy goes into its next batch."""

import os
import queue
import re
import sys
import threading
from collections import defaultdict
from concurrent.futures import Future
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..errors import CbirError
from ..models.runtime import CUDA, Inputs, session

MOST_TOKENS = 16_384  # In a batch, which bounds the GPU's memory.


@dataclass(frozen=True)
class Request:
    graph: Path
    inputs: Inputs  # A batch of one.


class Accelerator:
    def __init__(self, provider: str) -> None:
        self._provider = provider
        self._waiting: queue.SimpleQueue[tuple[Request, Future[Array]] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def submit(self, request: Request) -> Future[Array]:
        future: Future[Array] = Future()
        self._waiting.put((request, future))
        return future

    def close(self) -> None:
        self._waiting.put(None)
        self._thread.join()

    def _serve(self) -> None:
        while True:
            jobs = [self._waiting.get(), *(self._waiting.get() for _ in range(self._waiting.qsize()))]
            alike: dict[object, list[tuple[Request, Future[Array]]]] = defaultdict(list)
            for request, future in filter(None, jobs):
                alike[request.graph, *(array.shape for array in request.inputs.values())].append(
                    (request, future)
                )
            for group in alike.values():
                size = max(1, MOST_TOKENS // next(iter(group[0][0].inputs.values())).shape[1])
                for start in range(0, len(group), size):
                    self._run(group[start : start + size])
            if None in jobs:
                return

    def _run(self, batch: list[tuple[Request, Future[Array]]]) -> None:
        first = batch[0][0]
        inputs = {
            name: np.concatenate([request.inputs[name] for request, _ in batch]) for name in first.inputs
        }
        try:
            outputs = session(first.graph, self._provider).run(None, inputs)[0]
        except Exception as error:  # ONNX Runtime's errors share no base class.
            for _, future in batch:
                future.set_exception(
                    CbirError(f"The GPU failed: {error}\nSet CUDA_VISIBLE_DEVICES= to do without it.")
                )
        else:
            for (_, future), output in zip(batch, outputs, strict=True):
                future.set_result(output[None])


def may_have_gpu() -> bool:
    return os.environ.get("CUDA_VISIBLE_DEVICES") != "" and any(distributions(name="onnxruntime-gpu"))


def find_gpu() -> Accelerator | None:
    """None, with a word on why, if the `gpu` extra is installed and can't be used."""
    if not may_have_gpu():
        return None
    import onnxruntime

    from ..models.transformer import Graph

    if CUDA not in onnxruntime.get_available_providers():
        why = "onnxruntime is in the way. Run `pip install --force-reinstall --no-deps onnxruntime-gpu`."
    else:
        onnxruntime.preload_dlls()
        probe = Graph(False)
        try:
            trial = onnxruntime.InferenceSession(
                probe.serialise(["x"], probe.apply("Relu", "x")), providers=[CUDA], enable_fallback=False
            )
            if CUDA in trial.get_providers():
                return Accelerator(CUDA)
            why = "CUDA's libraries did not load."
        except Exception as error:  # ONNX Runtime's errors share no base class.
            found = re.search(r"CUDA failure [^;]+", str(error))
            why = found[0] if found else " ".join(str(error).split())
    print(f"Working without the GPU: {why}", file=sys.stderr)
    return None
