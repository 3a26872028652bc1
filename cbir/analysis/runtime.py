"""Run the models' graphs on ONNX Runtime."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ..arrays import Array
from ..errors import CbirError


def run(graph: Path, inputs: Mapping[str, Array]) -> Array:
    output: Array = _session(graph).run(None, inputs)[0]
    return output


@cache
def _session(graph: Path) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # A process per core is quicker than threads within one photo.
    try:
        return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no base class.
        raise CbirError(
            f"Can't load the model: {error}\nDelete {graph.parent}, and it is built again."
        ) from error
