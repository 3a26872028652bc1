"""Run the models' graphs on ONNX Runtime: here with 8-bit weights, or for a worker, on its parent's GPU."""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ..arrays import Array
from ..errors import CbirError
from ..memory import return_memory
from ..threads import threads

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"

Inputs = Mapping[str, Array]
elsewhere: Callable[[Path, Inputs], Array] | None = None  # Set in a worker whose graphs run in batches.
is_worker = False  # For many photos, a process per core is quicker than threads within one photo.


def run(graph: Callable[[bool], Path], inputs: Inputs, quantised: bool = True) -> Array:
    """`graph` gives the file of either precision."""
    if elsewhere:
        return elsewhere(_file(graph, False), inputs)
    output: Array = session(_file(graph, quantised), CPU).run(None, inputs)[0]
    return output


@cache
def _file(graph: Callable[[bool], Path], quantised: bool) -> Path:
    return graph(quantised)


@cache
def session(graph: Path, provider: str) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # For a program that imported ONNX Runtime before cbir.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1 if is_worker else threads()
    # A thread that slept between operators would be no help. One that kept spinning would hold up other requests.
    options.add_session_config_entry("session.intra_op.spin_duration_us", "1000")
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.enable_cpu_mem_arena = is_worker  # Between searches, each model would hold memory of its own.
    options.log_severity_level = 3  # It warns of shape arithmetic that stays on the processor.
    try:
        return onnxruntime.InferenceSession(graph, options, [provider])
    except Exception as error:  # ONNX Runtime's errors share no base class.
        raise CbirError(
            f"Can't load the model: {error}\nDelete {graph.parent}, and it is built again."
        ) from error
    finally:
        return_memory()
