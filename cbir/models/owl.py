"""Get OWL-ViT (Minderer et al. 2022), and turn its half for pictures into an ONNX graph in the user's cache."""

from pathlib import Path

import numpy as np

from ..arrays import Array, bicubic
from ..places import cache_folder
from .cache import cached_file, is_intact
from .hub import Repository

REPOSITORY = Repository(
    "google/owlvit-base-patch32",
    "cbc355fb364588351c5d51c7f74465e8e7ec6f72",
    "0.6 GB",
    "CBIR_BOXES_FOLDER",
    "",
)
LAYERS, HEADS, PATCH, TRAINED_GRID = 12, 12, 32, 24  # From the model's configuration.
GRID = 20  # On thumbnails, 16 finds fewer things, and 24 takes half as long again for little more.


def graph_file(quantised: bool = True) -> Path:
    """It is built on first use."""
    return cached_file(_path(quantised), lambda: _graph(quantised))


def is_prepared() -> bool:
    return is_intact(_path(True))


def _path(quantised: bool) -> Path:
    return cache_folder() / "owlvit-base-2" / ("int8.onnx" if quantised else "float32.onnx")


def _graph(quantised: bool) -> bytes:
    """From tiles of pixels, after an empty one, to each one's box before its bias, shift, scale and embedding."""
    from .transformer import Affine, Block, Graph

    with REPOSITORY.weights() as file:
        names = {name.removeprefix("owlvit.vision_model."): name for name in file.keys()}  # noqa: SIM118

        def weights(name: str) -> Array:
            return np.asarray(file.get_tensor(names[name]))

        def affine(*layers: str) -> Affine:
            return Affine.of(weights, *layers)

        graph, table = (
            Graph(quantised, "quick", by_token=True),
            weights("embeddings.position_embedding.weight"),
        )
        scaling = bicubic(GRID, TRAINED_GRID)
        grid = scaling @ np.tensordot(scaling, table[1:].reshape(TRAINED_GRID, TRAINED_GRID, -1), 1)
        first = table[0] + weights("embeddings.class_embedding")
        positions = np.vstack([first, grid.reshape(GRID**2, -1)], dtype=np.float32)
        projection = (
            weights("embeddings.patch_embedding.weight").transpose(0, 2, 3, 1).reshape(len(first), -1)
        )
        x = graph.linear("tiles", Affine(projection, np.zeros_like(first)), precise=True)
        x = graph.norm(graph.apply("Add", x, graph.constant(positions)), affine("pre_layernorm"))
        for layer in (f"encoder.layers.{number}" for number in range(LAYERS)):
            block = Block(
                attention_norm=affine(f"{layer}.layer_norm1"),
                query_key_value=affine(*(f"{layer}.self_attn.{part}_proj" for part in "qkv")),
                attention_out=affine(f"{layer}.self_attn.out_proj"),
                feed_norm=affine(f"{layer}.layer_norm2"),
                feed_in=affine(f"{layer}.mlp.fc1"),
                feed_out=affine(f"{layer}.mlp.fc2"),
            )
            x = graph.block(x, block, HEADS)
        x = graph.norm(x, affine("post_layernorm"))
        x = graph.apply("Mul", x, graph.apply("Gather", x, graph.constant(np.array([0])), axis=1))
        box = x = graph.norm(x, affine("layer_norm"))
        for name in "box_head.dense0", "box_head.dense1":
            box = graph.apply("Gelu", graph.linear(box, affine(name), precise=True))
        heads = affine(*(f"class_head.{name}" for name in ("logit_shift", "logit_scale", "dense0")))
        outputs = (
            graph.linear(box, affine("box_head.dense2"), precise=True),
            graph.linear(x, heads, precise=True),
        )
        return graph.serialise(["tiles"], graph.apply("Concat", *outputs, axis=2))
