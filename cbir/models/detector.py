"""The detector's weights, which ship with cbir, and its first stage as an ONNX graph in the user's cache."""

import io
import zlib
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..places import cache_folder
from .cache import cached_file

WIDTH, HEADS, LAYERS = 192, 4, 3  # Of the locator.
SIZES = (0.1, 0.25, 0.6)  # Each patch has a slot for a box of about each of these sides.
KEY = 16  # The length of a patch's key and a slot's query, whose product says if the patch is in the slot's outline.
SLOT = 4 + 1 + KEY  # Its box, its objectness and its query.


@cache
def weights(part: str) -> dict[str, Array]:
    """Of the "locator", the "namer" or OWL-ViT's "adapter". scripts/build_detector.py fits them."""
    with np.load(io.BytesIO(_shipped(part))) as stored:
        return {name: array.astype(np.float32) for name, array in stored.items()}


@cache
def graph_file() -> Path:
    return cached_file(cache_folder() / f"locator-{zlib.crc32(_shipped('locator')):08x}/int8.onnx", _graph)


def _shipped(part: str) -> bytes:
    return (files("cbir") / f"starter/{part}.npz").read_bytes()


def _graph() -> bytes:
    """From (rows, columns, 768) patch vectors to (1, patches, any): each one's state, key and slots."""
    from .transformer import Affine, Block, Graph

    graph, held = Graph(quantised=True), weights("locator")

    def affine(name: str) -> Affine:
        return Affine.of(held.__getitem__, name)

    def shape(*sides: int) -> str:
        return graph.constant(np.array(sides))

    grid = graph.apply("Concat", shape(1, WIDTH), graph.apply("Shape", "layers", end=2), axis=0)
    x = graph.linear(
        graph.apply("Reshape", "layers", shape(1, -1, held["patch.weight"].shape[1])), affine("patch")
    )
    x = graph.apply("Add", x, graph.apply("MatMul", "positions", graph.constant(held["position.weight"].T)))
    for layer in (f"layers.{number}" for number in range(LAYERS)):
        planes = graph.apply("Reshape", graph.apply("Transpose", x, perm=[0, 2, 1]), grid)
        kernel = map(graph.constant, (held[f"{layer}.mix.weight"], held[f"{layer}.mix.bias"]))
        mixed = graph.apply("Conv", planes, *kernel, group=WIDTH, pads=[1] * 4)
        mixed = graph.apply("Transpose", graph.apply("Reshape", mixed, shape(1, WIDTH, -1)), perm=[0, 2, 1])
        block = Block(**{name: affine(f"{layer}.{name}") for name in Block.__annotations__})
        x = graph.block(graph.apply("Add", x, mixed), block, HEADS)
    x = graph.norm(x, affine("norm"))
    out = graph.apply("MatMul", x, graph.constant(held["out.weight"].T))
    out = graph.apply("Add", out, graph.constant(held["out.bias"]))
    return graph.serialise(["layers", "positions"], graph.apply("Concat", x, out, axis=2))
