"""Write what the transformers implementation of DINOv2 gives for one picture, for the encoder's test.

    python scripts/encoder_reference.py

It needs torch, transformers and scikit-image, best installed apart from cbir.
"""

import json
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from skimage import data
from transformers import AutoModel

NAME = "facebook/dinov2-small"

pixels = data.chelsea()[:280:2, :448:2]  # 10 × 16 patches
settings = json.loads(Path(hf_hub_download(NAME, "preprocessor_config.json")).read_text())
inputs = (pixels / 255 - settings["image_mean"]) / settings["image_std"]
with torch.no_grad():
    tokens = AutoModel.from_pretrained(NAME)(
        torch.tensor(inputs).float().permute(2, 0, 1)[None]
    ).last_hidden_state
np.save(Path(__file__).parent.parent / "tests/unit/dinov2-reference.npy", tokens[0, ::10].numpy())
