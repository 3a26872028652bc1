"""Decode, encode, segment and describe: a pure function of a file's bytes and a recipe."""

import numpy as np
from PIL import Image
from skimage.color import rgb2lab

from ..arrays import Array, unit
from .decode import decode, to_jpeg
from .directions import contacts, grid_directions
from .encoder import encode
from .features import NAMES
from .model import PATCH
from .pooling import pool_patches, region_means
from .recipe import Recipe
from .regions import Regions
from .result import Analysis
from .shape import shape_features
from .signature import signature
from .texture import texture_features
from .waterfall import merged


def analyse(data: bytes, recipe: Recipe) -> Analysis:
    picture = decode(data, recipe.side)
    rows, columns = recipe.grid(picture.width, picture.height)
    scaled = picture.pixels.resize((columns * PATCH, rows * PATCH), Image.Resampling.BICUBIC)
    rgb = np.asarray(scaled.reduce(2), np.float32) / 255
    lab = rgb2lab(rgb)
    encoding = encode(np.asarray(scaled))
    region_map = merged(lab, encoding.patches, recipe.capacity)
    features = describe(region_map, rgb, np.asarray(scaled.convert("L"), np.float32) / 255)
    appearance = pool_patches(region_map, encoding.patches)
    regions = Regions.pack(
        recipe.capacity, features, appearance, *grid_directions(region_map), contacts(region_map)
    )
    return Analysis(
        picture.width,
        picture.height,
        picture.taken,
        to_jpeg(picture.pixels),
        signature(np.concatenate([unit(encoding.photo), unit(encoding.patches.mean(axis=(0, 1)))]), lab),
        region_map.astype(np.uint8),
        regions,
    )


def describe(region_map: Array, rgb: Array, grey: Array) -> Array:
    """(regions, named features), in [0, 1]. `rgb` has the map's resolution, and `grey` twice that."""
    features = dict(zip(NAMES, region_means(region_map, rgb.reshape(-1, 3)).T, strict=False))
    features |= texture_features(region_map, grey) | shape_features(region_map)
    return np.stack([features[name] for name in NAMES], axis=1).clip(0, 1)
