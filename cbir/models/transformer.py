"""Build an ONNX graph of a transformer from its weights, so that nobody needs PyTorch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from ..arrays import Array

FUSED = "com.microsoft"  # The domain of ONNX Runtime's fused operators.
EPSILON = 1e-6  # Of layer normalisation, in every model.


@dataclass(frozen=True)
class Affine:
    """A linear layer, (outputs, inputs), or the gain of a layer normalisation; and its bias."""

    weight: Array
    bias: Array

    @classmethod
    def of(cls, weights: Callable[[str], Array], *names: str) -> Affine:
        """The layers of these names in a model's file, side by side."""
        return cls(*(np.concatenate([weights(f"{n}.{part}") for n in names]) for part in ("weight", "bias")))


@dataclass(frozen=True)
class Block:
    """One pre-norm transformer layer."""

    attention_norm: Affine
    query_key_value: Affine
    attention_out: Affine
    feed_norm: Affine
    feed_in: Affine
    feed_out: Affine


class Graph:
    """Collects nodes and constants. Each method adds some, and returns the name of its result."""

    def __init__(self, quantised: bool, gelu: str = "none", by_token: bool = False) -> None:
        """`gelu` names the approximation that the model was trained with.

        `by_token` gives each token's 8 bits a scale of their own, for a model in which a few tokens dwarf the rest.
        """
        self._quantised, self._gelu, self._by_token = quantised, gelu, by_token
        self._nodes: list[Any] = []
        self._constants: list[TensorProto] = []

    def constant(self, value: Array) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def apply(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def norm(self, x: str, gain: Affine) -> str:
        weight, bias = self.constant(gain.weight), self.constant(gain.bias)
        return self.apply("LayerNormalization", x, weight, bias, epsilon=EPSILON)

    def linear(self, x: str, layer: Affine, precise: bool = False) -> str:
        bias = self.constant(layer.bias)
        if precise or not self._quantised:
            return self.apply("Add", self.apply("MatMul", x, self.constant(layer.weight.T)), bias)
        # Processors without VNNI add neighbouring products in 16 bits. While two neighbouring weights
        # of one sign stay within 128 together, that can't overflow, and all processors agree.
        pairs = layer.weight.reshape(len(layer.weight), -1, 2)
        reach = np.maximum(pairs.clip(min=0).sum(axis=2), -pairs.clip(max=0).sum(axis=2))
        step = np.maximum(reach.max(axis=1), 1e-12) / 127
        weight = self.constant(np.round(layer.weight.T / step).astype(np.int8))
        if not self._by_token:
            return self.apply("DynamicQuantizeMatMul", x, weight, self.constant(step), "", bias, domain=FUSED)
        size = self.apply("ReduceMax", self.apply("Abs", x), self.constant(np.array([-1])))
        y = self.apply(
            "DynamicQuantizeMatMul", self.apply("Div", x, size), weight, self.constant(step), domain=FUSED
        )
        return self.apply("Add", self.apply("Mul", y, size), bias)

    def block(self, x: str, block: Block, heads: int) -> str:
        packed = self._norm_then_linear(x, block.attention_norm, block.query_key_value)
        parts = [f"{packed}{part}" for part in "qkv"]
        self._nodes.append(helper.make_node("Split", [packed], parts, axis=2, num_outputs=3))
        attended = self.apply("MultiHeadAttention", *parts, num_heads=heads, domain=FUSED)
        x = self.apply("Add", x, self.linear(attended, block.attention_out))
        return self.feed(x, block.feed_norm, block.feed_in, block.feed_out)

    def feed(self, x: str, gain: Affine, first: Affine, second: Affine) -> str:
        hidden = self._norm_then_linear(x, gain, first)
        if self._gelu == "quick":
            hidden = self.apply("QuickGelu", hidden, domain=FUSED)
        else:
            hidden = self.apply("Gelu", hidden, approximate=self._gelu)
        return self.apply("Add", x, self.linear(hidden, second))

    def _norm_then_linear(self, x: str, gain: Affine, layer: Affine) -> str:
        # The same function, with each channel's size shared evenly between activation and weight,
        # so that 8 bits serve both (the idea of SmoothQuant, Xiao et al. 2023).
        weight = layer.weight * gain.weight
        share = np.sqrt(np.linalg.norm(weight, axis=0) + 1e-6)
        normed = self.norm(x, Affine(share, np.zeros_like(share)))
        return self.linear(normed, Affine(weight / share, layer.bias + layer.weight @ gain.bias))

    def serialise(self, inputs: Sequence[str], output: str) -> bytes:
        """The model, whose inputs and output are float32 of shape (batch, tokens, any)."""

        def tokens(name: str) -> Any:
            return helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * 3)

        graph = helper.make_graph(
            self._nodes, "transformer", [tokens(name) for name in inputs], [tokens(output)], self._constants
        )
        operators = [helper.make_opsetid("", 20), helper.make_opsetid(FUSED, 1)]
        model: bytes = helper.make_model(graph, opset_imports=operators, ir_version=10).SerializeToString()
        return model
