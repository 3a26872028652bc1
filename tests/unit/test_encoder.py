from pathlib import Path

import numpy as np
import onnx
import pytest
from PIL import Image
from skimage import data

from cbir.analysis.embeddings import patch_vectors, pooled, text_embedding
from cbir.analysis.encoder import encode
from cbir.arrays import unit
from cbir.models.dinov2 import graph_file


@pytest.fixture
def reference():
    """Every tenth token, as the transformers library computes it. scripts/encoder_reference.py writes them."""
    return np.load(Path(__file__).with_name("dinov2-reference.npy"))


def tokens(quantised):
    encoding = encode(data.chelsea()[:280:2, :448:2], quantised)
    return np.vstack([encoding.photo, encoding.patches.reshape(-1, 384)])[::10]


def test_the_float_graph_equals_the_reference(reference):
    np.testing.assert_allclose(tokens(False), reference, atol=2e-3)


def test_the_8_bit_graph_agrees_with_the_reference(reference):
    cosines = (unit(tokens(True)) * unit(reference)).sum(axis=1)
    assert cosines[0] > 0.99 and cosines.mean() > 0.99


def test_no_two_neighbouring_weights_can_overflow_16_bits():
    """Processors without VNNI add each two products of an activation, up to 255, and a weight in 16 bits."""
    weights = [onnx.numpy_helper.to_array(t) for t in onnx.load(graph_file()).graph.initializer]
    pairs = [w.astype(int).reshape(-1, 2, w.shape[1]) for w in weights if w.dtype == np.int8]
    assert len(pairs) == 48
    assert (
        255 * max((sign * pair).clip(min=0).sum(axis=1).max() for pair in pairs for sign in (1, -1)) < 2**15
    )


@pytest.mark.parametrize(("quantised", "least"), [(False, 0.99999), (True, 0.99)])
def test_siglip_agrees_with_the_reference(words_model, quantised, least):
    picture = pooled(patch_vectors(Image.fromarray(data.chelsea()[40:264, 100:324]), quantised)[None])
    texts = [
        text_embedding(t, quantised)
        for t in ["A photo of a cat", "ein roter Bus vor der Kirche", "海辺の灯台"]
    ]
    reference = np.load(Path(__file__).with_name("siglip2-reference.npy"))
    assert (np.vstack([picture, *texts]) * reference).sum(axis=1).min() > least
