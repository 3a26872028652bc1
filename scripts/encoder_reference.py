"""Write what the transformers implementations of both models give for fixed inputs, for the encoders' tests.

    python scripts/encoder_reference.py

It needs torch, transformers and scikit-image, best installed apart from cbir.
"""

import json
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from skimage import data
from transformers import AutoModel, AutoTokenizer

TESTS = Path(__file__).parent.parent / "tests/unit"
DINOV2, SIGLIP = "facebook/dinov2-small", "google/siglip2-base-patch16-224"
TEXTS = ["a photo of a cat", "ein roter bus vor der kirche", "海辺の灯台"]


def normalised(pixels, model):
    settings = json.loads(Path(hf_hub_download(model, "preprocessor_config.json")).read_text())
    inputs = (pixels / 255 - settings["image_mean"]) / settings["image_std"]
    return torch.tensor(inputs).float().permute(2, 0, 1)[None]


with torch.no_grad():
    pixels = normalised(data.chelsea()[:280:2, :448:2], DINOV2)  # 10 × 16 patches
    tokens = AutoModel.from_pretrained(DINOV2)(pixels).last_hidden_state
    np.save(TESTS / "dinov2-reference.npy", tokens[0, ::10].numpy())

    texts = AutoTokenizer.from_pretrained(SIGLIP)(
        TEXTS, padding="max_length", max_length=64, return_tensors="pt"
    )
    both = AutoModel.from_pretrained(SIGLIP)(
        texts["input_ids"], normalised(data.chelsea()[40:264, 100:324], SIGLIP)
    )
    np.save(TESTS / "siglip2-reference.npy", torch.cat([both.image_embeds, both.text_embeds]).numpy())
