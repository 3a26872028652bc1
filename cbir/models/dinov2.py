"""Get DINOv2-small, and turn it into an ONNX graph in the user's cache."""

import io
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..places import cache_folder
from .cache import cached_file
from .hub import Repository

REPOSITORY = Repository(
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "88 MB",
    "CBIR_MODEL_FOLDER",
    ". Or use --encoder none, which needs no model",
)
LAYERS, HEADS, WIDTH, PATCH, TRAINED_GRID = 12, 6, 384, 14, 37  # From the model's configuration.
MIDDLE = 8  # The tokens after this many layers know better where things end, so the detector reads them too.


def graph_file(quantised: bool = True) -> Path:
    """It is built on first use."""
    path = _folder() / ("int8.onnx" if quantised else "float32.onnx")
    return cached_file(path, lambda: _graph(_weights(), quantised))


def positions_file() -> Path:
    return cached_file(_folder() / "positions.npy", lambda: _positions(_weights()))


def _folder() -> Path:
    return cache_folder() / "dinov2-small-2"


def _weights() -> dict[str, Array]:
    with REPOSITORY.weights() as file:
        return {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118  It is no dict.


def _positions(weights: dict[str, Array]) -> bytes:
    """An .npy file of what is added to each token, class token first: (1 + 37 × 37, 384)."""
    table: Array = weights["embeddings.position_embeddings"][0].copy()
    table[0] += weights["embeddings.cls_token"][0, 0]
    table[1:] += weights["embeddings.patch_embeddings.projection.bias"]
    np.save(file := io.BytesIO(), table)
    return file.getvalue()


def _graph(weights: dict[str, Array], quantised: bool) -> bytes:
    from .transformer import Affine, Block, Graph

    def affine(*names: str) -> Affine:
        return Affine.of(weights.__getitem__, *names)

    def scaled(name: str, layer_scale: str) -> Affine:
        layer, scale = affine(name), weights[f"{layer_scale}.lambda1"]
        return Affine(layer.weight * scale[:, None], layer.bias * scale)

    graph = Graph(quantised)
    projection = weights["embeddings.patch_embeddings.projection.weight"].transpose(2, 3, 1, 0)
    x = graph.apply("MatMul", "patches", graph.constant(projection.reshape(-1, WIDTH)))
    x = graph.apply("Add", x, "positions")
    for number in range(LAYERS):
        layer = f"encoder.layer.{number}"
        if number == MIDDLE:
            middle = graph.norm(x, Affine(np.ones(WIDTH, np.float32), np.zeros(WIDTH, np.float32)))
        block = Block(
            attention_norm=affine(f"{layer}.norm1"),
            query_key_value=affine(*(f"{layer}.attention.attention.{n}" for n in ("query", "key", "value"))),
            attention_out=scaled(f"{layer}.attention.output.dense", f"{layer}.layer_scale1"),
            feed_norm=affine(f"{layer}.norm2"),
            feed_in=affine(f"{layer}.mlp.fc1"),
            feed_out=scaled(f"{layer}.mlp.fc2", f"{layer}.layer_scale2"),
        )
        x = graph.block(x, block, HEADS)
    both = graph.apply("Concat", graph.norm(x, affine("layernorm")), middle, axis=2)
    return graph.serialise(["patches", "positions"], both)
