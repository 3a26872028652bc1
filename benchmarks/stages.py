"""Where a photo's time goes, in milliseconds of one core, beside the floor that the encoder's arithmetic sets."""

import os
import time
from collections import Counter
from unittest.mock import patch

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import onnxruntime
from harness import heading, machine, parser, row, timed

from cbir.analysis import analyse
from cbir.analysis.recipe import Recipe
from cbir.cataloguing import object_table
from cbir.memory import reuse_memory
from cbir.models import runtime
from cbir.models.dinov2 import LAYERS, PATCH, WIDTH
from cbir.models.transformer import Affine, Graph
from cbir.recognition.scene import scenes_of
from cbir.recognition.starter import starter_library

STAGES = {
    "decode": "Decode",
    "encode": "Encode",
    "merged": "Segment",
    "describe": "Describe",
    "detect": "Detect",
    "to_jpeg": "Thumbnail",
}
TOKENS = 161  # Of a 3:2 photo.


def stages(files):
    spent, library = Counter(), starter_library("dinov2")

    def clocked(name, work):
        def run(*arguments):
            start, result = time.perf_counter(), work(*arguments)
            spent[name] += time.perf_counter() - start
            return result

        return run

    analyse.analyse(files[0], Recipe())
    with patch.multiple(
        analyse, **{name: clocked(title, getattr(analyse, name)) for name, title in STAGES.items()}
    ):
        whole = clocked("Scaling, colour, directions and descriptor", analyse.analyse)
        seen = [whole(data, Recipe()) for data in files]
    spent["Scaling, colour, directions and descriptor"] -= sum(spent[title] for title in STAGES.values())
    for batch in (seen[start : start + 25] for start in range(0, len(files), 25)):
        scenes = clocked("Label", scenes_of)(batch, library)
        spent["Objects"] += timed(object_table, range(len(batch)), scenes, library)
    return {name: 1000 * seconds / len(files) for name, seconds in spent.items()}


def multiplications_per_ms(quantised):
    """This core's best, on one large matrix product."""
    graph, options, size = Graph(quantised), onnxruntime.SessionOptions(), 1024
    options.intra_op_num_threads = 1
    layer = Affine(np.random.rand(size, size).astype(np.float32), np.zeros(size, np.float32))
    session = onnxruntime.InferenceSession(graph.serialise(["x"], graph.linear("x", layer)), options)
    inputs = {"x": np.random.rand(1, size, size).astype(np.float32)}
    return size**3 / min(timed(session.run, None, inputs) for _ in range(30)) / 1000


if __name__ == "__main__":
    data = parser(__doc__).parse_args().data
    reuse_memory()
    runtime.is_worker = True
    print(machine())
    small = stages([file.read_bytes() for file in sorted((data / "corel1k/images").iterdir())[::5]])
    camera = stages([file.read_bytes() for file in sorted(data.glob("camera/*.jpg"))] * 5)
    heading("Stage", "Small JPEG, ms", "Camera JPEG, ms")
    for name in small:
        row(name, small[name], camera[name])
    in_8_bits = LAYERS * TOKENS * 12 * WIDTH**2
    in_floats = LAYERS * 2 * TOKENS**2 * WIDTH + TOKENS * 3 * PATCH**2 * WIDTH
    floor = in_8_bits / multiplications_per_ms(True) + in_floats / multiplications_per_ms(False)
    print(
        f"\nThe encoder's {(in_8_bits + in_floats) / 1e9:.1f} billion multiplications alone take {floor:.1f} ms."
    )
