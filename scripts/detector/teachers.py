"""What the teachers see. OWL-ViT finds boxes and scores names for them, and SigLIP 2 reads the whole photo."""

from functools import cache

import numpy as np
import torch

from cbir.analysis.boxes import areas
from cbir.analysis.decode import THUMBNAIL_SIDE, decode, to_jpeg
from cbir.analysis.embeddings import image_embedding, prompt, text_embedding
from cbir.analysis.second_look import owl_tokens
from cbir.arrays import unit
from cbir.models.owl import REPOSITORY

from .photos import PATHS, cached, everyday_photos, on_all_cores
from .vocabulary import NAMES

OWL = REPOSITORY.name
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


def ranked_tokens(picture):
    """(patches, 517), the best first: a box, then the bias and the direction that give a text embedding its logit."""
    boxes, logits = owl_tokens(picture)
    best = np.where(
        areas(boxes) < SMALLEST, -np.inf, (logits[:, 1:] @ owl_texts().T + logits[:, :1]).max(axis=1)
    )
    return np.hstack([boxes, logits])[np.argsort(-best)].astype(np.float16)


def _owl_boxes(path):
    return ranked_tokens(decode(path.read_bytes(), 512).pixels)[:BOXES]


@cache
def owl_boxes():
    """(photos, BOXES, 517): each photo's best tokens."""

    def make():
        owl_texts()
        return np.stack(list(on_all_cores(_owl_boxes, PATHS)))

    return cached("owl boxes", make)


def _siglip_image(path):
    return image_embedding(to_jpeg(decode(path.read_bytes(), THUMBNAIL_SIDE).pixels))


@cache
def siglip_images():
    return cached("siglip images", lambda: np.stack(list(on_all_cores(_siglip_image, PATHS))))


def _thumbnail_tokens(photo):
    thumbnail = to_jpeg(decode(PATHS[photo].read_bytes(), THUMBNAIL_SIDE).pixels)
    rows = ranked_tokens(decode(thumbnail, THUMBNAIL_SIDE).pixels)
    return np.vstack([rows[:BOXES], rows[BOXES::19]])


@cache
def everyday_tokens():
    """By everyday photo: its thumbnail's BOXES best tokens and a sample of the rest."""
    owl_texts()
    found = cached("everyday tokens", lambda: list(on_all_cores(_thumbnail_tokens, everyday_photos())))
    return dict(zip(everyday_photos(), found, strict=True))


@cache
def siglip_texts():
    texts = [prompt(one.meaning) for one in NAMES]
    return cached("siglip texts", lambda: np.stack(list(on_all_cores(text_embedding, texts))))
