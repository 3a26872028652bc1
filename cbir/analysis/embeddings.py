"""Image and text embeddings of SigLIP 2 (Tschannen et al. 2025): unit vectors of 768 numbers in one space."""

from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
from PIL import Image

from ..arrays import Array, unit
from ..models.runtime import run
from ..models.siglip import GRID, PATCH, PICTURE, POOL, TEXT, TOKENIZER, TOKENS, VOCABULARY, WIDTH, model_file
from .decode import THUMBNAIL_SIDE, decode

GRAPHS = {name: partial(model_file, name) for name in (PICTURE, POOL, TEXT)}


def image_embedding(thumbnail: bytes) -> Array:
    embedding: Array = pooled(patch_vectors(decode(thumbnail, THUMBNAIL_SIDE).pixels)[None])[0]
    return embedding


def patch_vectors(picture: Image.Image, quantised: bool = True) -> Array:
    """(196, 768), in reading order, of the picture squeezed into a square as in training."""
    pixels = (
        np.asarray(picture.resize((GRID * PATCH,) * 2, Image.Resampling.BILINEAR), np.float32) / 127.5 - 1
    )
    tiles = pixels.reshape(GRID, PATCH, GRID, -1).swapaxes(1, 2).reshape(1, GRID**2, -1)
    vectors: Array = run(GRAPHS[PICTURE], {"tokens": tiles}, quantised)[0]
    return vectors


def pooled(patches: Array) -> Array:
    """(groups, 768) unit vectors, from (groups, patches, 768)."""
    return unit(run(GRAPHS[POOL], {"tokens": patches})[:, 0])


def prompt(words: str) -> str:
    return f"a photo of {words}"


@lru_cache(maxsize=256)  # The next page, a mark or a filter asks for the same text again.
def text_embedding(text: str, quantised: bool = True) -> Array:
    tokenizer = _tokenizer()
    tokens = [*tokenizer.encode(text.lower())[: TOKENS - 1], tokenizer.eos_id()]
    padded = np.pad(tokens, (0, TOKENS - len(tokens)), constant_values=tokenizer.pad_id())
    # Of the vocabulary's 400 MB, only these rows are read. Mapped, it would pile up in memory word by word.
    rows = {n: np.fromfile(model_file(VOCABULARY), "<f2", WIDTH, offset=2 * WIDTH * n) for n in set(padded)}
    inputs = {"tokens": np.array([[rows[token] for token in padded]], np.float32)}
    return unit(run(GRAPHS[TEXT], inputs, quantised)[0, 0])


@cache
def _tokenizer() -> Any:
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_proto=model_file(TOKENIZER).read_bytes())
