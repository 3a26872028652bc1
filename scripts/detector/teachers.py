"""What the teachers see. OWL-ViT finds boxes and scores names for them, and SigLIP 2 reads the whole photo."""

from functools import cache

import numpy as np
import torch
from PIL import Image

from cbir.analysis.decode import THUMBNAIL_SIDE, decode, to_jpeg
from cbir.analysis.embeddings import image_embedding, prompt, text_embedding
from cbir.arrays import log_odds, sigmoid, unit
from cbir.models.runtime import CPU, session
from cbir.models.transformer import FUSED, Affine, Block, Graph

from .photos import CACHE, PATHS, cached, on_all_cores
from .vocabulary import NAMES

OWL = "google/owlvit-base-patch32"
SIDE, GRID, TRAINED_GRID = 512, 16, 24  # At 768 pixels it takes 2.5 times as long.
MEAN, DEVIATION = np.float32([0.481, 0.458, 0.408]), np.float32([0.269, 0.261, 0.276])
PROMPTS = "a photo of a {}.", "a photo of the small {}.", "a photo of the large {}."
BOXES, SMALLEST = 48, 0.002  # Kept of each photo, and their least area.


@cache
def _owl():
    from transformers import OwlViTForObjectDetection

    torch.set_num_threads(1)
    return OwlViTForObjectDetection.from_pretrained(OWL).requires_grad_(False)


def _owl_text(meanings):
    from transformers import AutoTokenizer

    texts = [template.format(meaning) for meaning in meanings for template in PROMPTS]
    model, tokens = (
        _owl().owlvit,
        AutoTokenizer.from_pretrained(OWL)(texts, padding=True, return_tensors="pt"),
    )
    vectors = unit(model.text_projection(model.text_model(**tokens).pooler_output).float().numpy())
    return unit(vectors.reshape(len(meanings), len(PROMPTS), -1).sum(axis=1))


@cache
def owl_texts():
    groups = [[one.meaning for one in NAMES[start : start + 32]] for start in range(0, len(NAMES), 32)]
    return cached("owl texts", lambda: np.vstack(list(on_all_cores(_owl_text, groups))))


class QuickGraph(Graph):
    """For CLIP's approximation of GELU."""

    def feed(self, x, gain, first, second):
        hidden = self.apply("QuickGelu", self._norm_then_linear(x, gain, first), domain=FUSED)
        return self.apply("Add", x, self.linear(hidden, second))


def _owl_graph():
    """From tiles of pixels to each one's box before its bias, its shift, its scale and its embedding.

    With 8-bit weights it is three times as quick as in PyTorch.
    """
    held = {
        name.removeprefix("owlvit.vision_model."): one.float() for name, one in _owl().state_dict().items()
    }
    graph, table = QuickGraph(True, by_token=True), held["embeddings.position_embedding.weight"]

    def affine(*names):
        return Affine.of(lambda name: held[name].numpy(), *names)

    planes = table[1:].T.reshape(1, -1, TRAINED_GRID, TRAINED_GRID)
    places = torch.nn.functional.interpolate(planes, (GRID, GRID), mode="bicubic").flatten(2)[0].T
    places = torch.cat([table[:1] + held["embeddings.class_embedding"], places]).numpy()
    projection = held["embeddings.patch_embedding.weight"].permute(2, 3, 1, 0).flatten(0, 2).numpy()
    x = graph.apply("Add", graph.apply("MatMul", "tiles", graph.constant(projection)), graph.constant(places))
    x = graph.norm(x, affine("pre_layernorm"))
    for layer in (f"encoder.layers.{number}" for number in range(12)):
        parts = [f"self_attn.{part}_proj" for part in "qkv"], ["self_attn.out_proj"]
        parts = ["layer_norm1"], *parts, ["layer_norm2"], ["mlp.fc1"], ["mlp.fc2"]
        x = graph.block(x, Block(*(affine(*(f"{layer}.{name}" for name in names)) for names in parts)), 12)
    x = graph.norm(x, affine("post_layernorm"))
    x = graph.apply("Mul", x, graph.apply("Gather", x, graph.constant(np.array([0])), axis=1))
    box = x = graph.norm(x, affine("layer_norm"))
    graph._quantised = False
    for name in "box_head.dense0", "box_head.dense1":
        box = graph.apply("Gelu", graph.linear(box, affine(name)))
    heads = affine(*(f"class_head.{name}" for name in ("logit_shift", "logit_scale", "dense0")))
    outputs = graph.linear(box, affine("box_head.dense2")), graph.linear(x, heads)
    return graph.serialise(["tiles"], graph.apply("Concat", *outputs, axis=2))


def _owl_boxes(path):
    picture = decode(path.read_bytes(), SIDE).pixels.resize((SIDE, SIDE), Image.BICUBIC)
    pixels = (np.array(picture, np.float32) / 255 - MEAN) / DEVIATION
    tiles = pixels.reshape(GRID, SIDE // GRID, GRID, -1).swapaxes(1, 2).reshape(1, GRID**2, -1)
    output = session(CACHE / "owl.onnx", CPU).run(None, {"tiles": np.pad(tiles, ((0, 0), (1, 0), (0, 0)))})[
        0
    ][0, 1:]
    corners = (np.indices((GRID, GRID))[::-1].reshape(2, -1).T + 1) / GRID
    centre, size = (
        sigmoid(output[:, :2] + log_odds(corners)),
        sigmoid(output[:, 2:4] + log_odds(1 / TRAINED_GRID)),
    )
    scale = np.exp(output[:, 5:6].clip(max=0)) + output[:, 5:6].clip(min=0)
    directions, biases = unit(output[:, 6:]) * scale, output[:, 4:5] * scale
    best = np.where(size.prod(axis=1) < SMALLEST, -np.inf, (directions @ owl_texts().T + biases).max(axis=1))
    rows = np.hstack([centre - size / 2, centre + size / 2, biases, directions])
    return rows[np.argsort(-best)[:BOXES]].astype(np.float16)


@cache
def owl_boxes():
    """(photos, BOXES, 517): a box, then the bias and the direction that give a text embedding its logit."""

    def make():
        owl_texts()
        (CACHE / "owl.onnx").write_bytes(_owl_graph())
        return np.stack(list(on_all_cores(_owl_boxes, PATHS)))

    return cached("owl boxes", make)


def _siglip_image(path):
    return image_embedding(to_jpeg(decode(path.read_bytes(), THUMBNAIL_SIDE).pixels))


@cache
def siglip_images():
    return cached("siglip images", lambda: np.stack(list(on_all_cores(_siglip_image, PATHS))))


@cache
def siglip_texts():
    texts = [prompt(one.meaning) for one in NAMES]
    return cached("siglip texts", lambda: np.stack(list(on_all_cores(text_embedding, texts))))
