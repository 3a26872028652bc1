"""Fit cbir/starter/bridge.npz, which cbir/recognition/bridge.py explains. No label is used.

python scripts/build_bridge.py DATA
"""

import re
import sys
from pathlib import Path

import numpy as np
from public_photos import Seen, all_photos, is_fitted_on, see
from sklearn.cluster import KMeans

from cbir.analysis.decode import THUMBNAIL_SIDE, decode
from cbir.analysis.embeddings import patch_vectors, pooled, text_embedding
from cbir.analysis.pooling import cell_shares
from cbir.analysis.regions import Regions
from cbir.arrays import Array, unit
from cbir.models.siglip import GRID
from cbir.recognition.bridge import prompt

RIDGE = 2.5  # In mean variances. Chosen by naming the regions of the Stanford and MSRC training photos.
REFERENCE = 400


def siglip_embeddings(seen: Seen) -> tuple[Array, Array]:
    """Each photo's image embedding, and each region's mean of its patches, which are pooled one by one."""
    wholes, parts = [], np.zeros((*seen.regions.area.shape, 768), np.float32)
    for photo, (thumbnail, region_map) in enumerate(zip(seen.thumbnails, seen.maps, strict=True)):
        cells = cell_shares(region_map, (GRID, GRID))
        patches = patch_vectors(decode(thumbnail, THUMBNAIL_SIDE).pixels)
        wholes.append(pooled(patches[None])[0])
        parts[photo, : len(cells)] = unit(cells @ pooled(patches[:, None]))
    return np.stack(wholes), parts


def write_bridge(regions: Regions, wholes: Array, parts: Array) -> None:
    weights = np.sqrt(regions.area) / np.sqrt(regions.area).sum(axis=1, keepdims=True)

    def within_photos(vectors: Array) -> Array:
        apart = vectors - np.einsum("pr,prd->pd", weights, vectors)[:, None]
        return (apart * np.sqrt(weights)[..., None]).reshape(weights.size, -1)

    x, y = within_photos(regions.embeddings), within_photos(parts)
    scatter = x.T @ x
    matrix = np.linalg.solve(scatter + RIDGE * scatter.diagonal().mean() * np.eye(len(scatter)), x.T @ y)
    large = regions.area > 0.02
    groups = KMeans(REFERENCE, random_state=0).fit(
        regions.embeddings[large], sample_weight=regions.area[large]
    )
    nouns = re.split(r", |\n", Path(__file__).with_name("nouns.txt").read_text().strip())
    numbers = {
        "matrix": matrix,
        "mean_region": np.tensordot(weights, regions.embeddings, 2) / len(weights),
        "mean_embedding": wholes.mean(axis=0),
        "embedding_spread": wholes.std(axis=0),
        "noun_embeddings": np.stack([text_embedding(prompt(noun)) for noun in nouns]),
        "reference": unit(groups.cluster_centers_),
    }
    target = Path(__file__).resolve().parent.parent / "cbir/starter/bridge.npz"
    np.savez_compressed(
        target, nouns=nouns, **{name: array.astype(np.float16) for name, array in numbers.items()}
    )


if __name__ == "__main__":
    photos = see(list(filter(is_fitted_on, all_photos(Path(sys.argv[1])))))
    write_bridge(photos.regions, *siglip_embeddings(photos))
