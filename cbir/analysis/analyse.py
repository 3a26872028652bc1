"""Decode, encode, segment, describe and detect: a pure function of a file's bytes and a recipe."""

import numpy as np
from PIL import Image

from ..arrays import Array, unit
from ..models.dinov2 import PATCH
from .decode import decode, to_jpeg
from .descriptor import descriptor
from .detections import Detections
from .detector import detect
from .directions import contacts, grid_directions, sampled_directions
from .encoder import encode
from .features import NAMES
from .lab import to_lab
from .pooling import pool_patches, region_masks, region_means
from .recipe import Recipe
from .regions import Regions
from .result import Analysis
from .shape import shape_features
from .texture import texture_features
from .waterfall import merged, waterfall


def analyse(data: bytes, recipe: Recipe) -> Analysis:
    picture = decode(data, recipe.side)
    scaled = _scaled(picture.pixels, recipe.grid(picture.width, picture.height))
    small = np.asarray(scaled.reduce(2))
    rgb, lab = small / np.float32(255), to_lab(small)
    pixels, grey = np.asarray(scaled), np.asarray(scaled.convert("L"), np.float32) / 255
    encoding = encode(pixels) if recipe.encoder == "dinov2" else None

    if recipe.segmenter == "merged":
        region_map = merged(lab, encoding.patches if encoding else None, recipe.capacity)
    elif recipe.segmenter == "waterfall":
        region_map = waterfall(lab, recipe.capacity)
    else:
        from .layers import layers  # These variants need SciPy, which takes long to import.

        region_map = layers(rgb, recipe.capacity)

    if encoding:
        embeddings = pool_patches(region_map, encoding.patches)
        content = np.concatenate([unit(encoding.photo), unit(encoding.patches.mean(axis=(0, 1)))])
    else:
        from .histograms import histogram_vectors, histograms

        counts = histograms(region_map, pixels, grey)
        embeddings, content = histogram_vectors(counts), histogram_vectors(counts.sum(axis=0))

    if not encoding:
        detections = Detections.unpack([None])
    else:
        detections = detect(encoding, rgb) if recipe.detail == "normal" else detect_in(picture.pixels)

    above, right = (sampled_directions if recipe.directions == "sampled" else grid_directions)(region_map)
    features = describe(region_map, rgb, grey)
    return Analysis(
        picture.width,
        picture.height,
        to_jpeg(picture.pixels),
        descriptor(content, lab),
        region_map.astype(np.uint8),
        Regions.pack(recipe.capacity, features, embeddings, above, right, contacts(region_map)),
        detections,
    )


def detect_in(picture: Image.Image) -> Detections:
    """With an encoder pass of its own, at the one size that the detector knows."""
    pixels = np.asarray(_scaled(picture, Recipe().grid(*picture.size)))
    return detect(encode(pixels), pixels / np.float32(255))


def _scaled(picture: Image.Image, grid: tuple[int, int]) -> Image.Image:
    return picture.resize((grid[1] * PATCH, grid[0] * PATCH), Image.Resampling.BICUBIC)


def describe(region_map: Array, rgb: Array, grey: Array) -> Array:
    """(regions, named features), in [0, 1]. `rgb` has the map's resolution, and `grey` twice that."""
    masks = region_masks(region_map)
    features = dict(zip(NAMES, region_means(masks, rgb.transpose(2, 0, 1)), strict=False))
    features |= texture_features(masks, grey) | shape_features(region_map, masks)
    return np.stack([features[name] for name in NAMES], axis=1).clip(0, 1)


def describe_outlines(masks: Array, picture: Image.Image) -> Array:
    """As `describe`, for masks that may overlap, and from the picture."""
    scaled = picture.resize((2 * masks.shape[2], 2 * masks.shape[1]), Image.Resampling.BICUBIC)
    rgb, grey = (
        np.asarray(scaled.reduce(2)) / np.float32(255),
        np.asarray(scaled.convert("L"), np.float32) / 255,
    )
    surface = dict(zip(NAMES, region_means(masks, rgb.transpose(2, 0, 1)), strict=False)) | texture_features(
        masks, grey
    )
    maps = ((~mask).astype(np.intp) for mask in masks)
    shapes = [shape_features(region_map, region_masks(region_map)) for region_map in maps]
    columns = [surface[name] if name in surface else [shape[name][0] for shape in shapes] for name in NAMES]
    return np.stack(columns, axis=1).clip(0, 1)
