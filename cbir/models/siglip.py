"""Get SigLIP 2, and turn it into ONNX graphs in the user's cache."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Array
from ..places import cache_folder
from .cache import cached_file, is_intact
from .hub import Repository

if TYPE_CHECKING:
    from .transformer import Affine, Graph

REPOSITORY = Repository(
    "google/siglip2-base-patch16-224",
    "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    "1.5 GB",
    "CBIR_WORDS_FOLDER",
    " and tokenizer.model",
)
LAYERS, HEADS, WIDTH, PATCH, GRID, TOKENS = 12, 12, 768, 16, 14, 64  # From the model's configuration.
PICTURE, POOL, TEXT = "picture", "pool", "text"
VOCABULARY, TOKENIZER = "vocabulary.float16", "tokenizer.model"
PARTS = PICTURE, POOL, TEXT, VOCABULARY, TOKENIZER

Weights = Callable[[str], Array]


def model_file(name: str, quantised: bool = True) -> Path:
    """One of the graphs, or of the two tables. It is built on first use."""
    return cached_file(_path(name, quantised), lambda: _built(name, quantised))


def prepare() -> None:
    """Build all that words need, so that nothing has to be fetched later."""
    for name in PARTS:
        model_file(name)


def is_prepared() -> bool:
    return all(is_intact(_path(name, True)) for name in PARTS)


def _path(name: str, quantised: bool) -> Path:
    precision = "" if "." in name else "-int8.onnx" if quantised and name != POOL else "-float32.onnx"
    return cache_folder() / "siglip2-base-1" / (name + precision)


def _built(name: str, quantised: bool) -> bytes:
    from .transformer import Graph

    if name == TOKENIZER:
        return REPOSITORY.file(name).read_bytes()
    with REPOSITORY.weights() as file:
        if name == VOCABULARY:
            table = file.get_slice("text_model.embeddings.token_embedding.weight")
            starts = range(0, table.get_shape()[0], 8000)  # All at once would take gigabytes.
            return b"".join(table[start : start + 8000].astype("<f2").tobytes() for start in starts)
        # Pooling sees one vector, so 8 bits would save nothing there.
        graph = Graph(quantised and name != POOL, gelu="tanh", by_token=True)
        output = {PICTURE: _picture, POOL: _pool, TEXT: _text}[name](graph, file.get_tensor)
        return graph.serialise(["tokens"], output)


def _picture(graph: Graph, weights: Weights) -> str:
    """From patches of pixels to a vector for each."""
    embedding = _affine(weights, "vision_model.embeddings.patch_embedding")
    projection = embedding.weight.transpose(2, 3, 1, 0).reshape(-1, WIDTH)
    positions = weights("vision_model.embeddings.position_embedding.weight") + embedding.bias
    x = graph.apply(
        "Add", graph.apply("MatMul", "tokens", graph.constant(projection)), graph.constant(positions)
    )
    return graph.norm(
        _layers(graph, weights, "vision_model", x), _affine(weights, "vision_model.post_layernorm")
    )


def _pool(graph: Graph, weights: Weights) -> str:
    """From patch vectors to one. The head has a single, fixed query, so that is folded into its keys."""
    from .transformer import Affine

    head = "vision_model.head"
    weight, bias = (np.split(weights(f"{head}.attention.in_proj_{part}"), 3) for part in ("weight", "bias"))
    query = (weight[0] @ weights(f"{head}.probe").ravel() + bias[0]).reshape(HEADS, 1, -1)
    keys = (query @ weight[1].reshape(HEADS, -1, WIDTH))[:, 0] / (WIDTH / HEADS) ** 0.5
    attention = graph.apply("Softmax", graph.apply("MatMul", "tokens", graph.constant(keys.T)), axis=1)
    means = graph.apply("MatMul", graph.apply("Transpose", attention, perm=[0, 2, 1]), "tokens")
    values = graph.apply(
        "MatMul",
        graph.apply("Reshape", means, graph.constant(np.array([-1, HEADS, 1, WIDTH]))),
        graph.constant(weight[2].reshape(HEADS, -1, WIDTH).swapaxes(1, 2)),
    )
    out = _affine(weights, f"{head}.attention.out_proj")
    x = graph.apply("Reshape", values, graph.constant(np.array([-1, 1, WIDTH])))
    x = graph.linear(x, Affine(out.weight, out.bias + out.weight @ bias[2]))
    return graph.feed(
        x, *(_affine(weights, f"{head}.{name}") for name in ("layernorm", "mlp.fc1", "mlp.fc2"))
    )


def _text(graph: Graph, weights: Weights) -> str:
    """From the vocabulary's vectors of a padded text to its embedding, which the last token carries."""
    x = graph.apply(
        "Add", "tokens", graph.constant(weights("text_model.embeddings.position_embedding.weight"))
    )
    x = graph.apply(
        "Gather", _layers(graph, weights, "text_model", x), graph.constant(np.array([-1])), axis=1
    )
    x = graph.norm(x, _affine(weights, "text_model.final_layer_norm"))
    return graph.linear(x, _affine(weights, "text_model.head"))


def _layers(graph: Graph, weights: Weights, tower: str, x: str) -> str:
    from .transformer import Block

    for layer in (f"{tower}.encoder.layers.{number}" for number in range(LAYERS)):
        block = Block(
            attention_norm=_affine(weights, f"{layer}.layer_norm1"),
            query_key_value=_affine(weights, *(f"{layer}.self_attn.{part}_proj" for part in "qkv")),
            attention_out=_affine(weights, f"{layer}.self_attn.out_proj"),
            feed_norm=_affine(weights, f"{layer}.layer_norm2"),
            feed_in=_affine(weights, f"{layer}.mlp.fc1"),
            feed_out=_affine(weights, f"{layer}.mlp.fc2"),
        )
        x = graph.block(x, block, HEADS)
    return x


def _affine(weights: Weights, *names: str) -> Affine:
    from .transformer import Affine

    return Affine.of(weights, *names)
