"""A word becomes a pattern: the bridge labels a sample of stored regions, and a pattern is fitted to those labels."""

from collections import Counter
from itertools import islice

import numpy as np
from msgspec.structs import replace
from scipy.special import expit

from ..analysis.features import NAMES
from ..analysis.regions import Regions
from ..arrays import Array
from .bridge import bridge
from .fitting import fit
from .library import Library, Pattern, fitted_patterns
from .word import UNSUITED, Word

# These were chosen on the Stanford and MSRC training photos.
SLACK = 4.5  # In log-odds. A broad word such as "building" loses to "house", and is right all the same.
USUAL = 0.1  # The quantile of a word's photos that sets how well it must suit one.
SMALLEST = 0.01  # Of a photo. Smaller regions are mostly borders.
REFERENCE_PHOTOS = 12  # What the bridge's reference regions count for, together.
PARENT_SHARE = 0.6  # Of a word's regions, that another pattern must hold to be its parent.
NAMES_OFFERED = 3


def word_pattern(word: str, text: Array, regions: Regions, image_embeddings: Array) -> Word:
    """`text` is the word's text embedding, and `image_embeddings` are those of the photos that `regions` come from."""
    crossing, used = bridge(), regions.area > SMALLEST
    margins = crossing.margins(regions.embeddings, image_embeddings, text)
    cosines = (crossing.centred(image_embeddings) + crossing.mean_embedding) @ text
    best = np.where(used, margins, -np.inf).max(axis=1)
    usual = _usual_cosine(best, cosines)
    own = margins - np.maximum(usual - cosines, 0)[:, None] / UNSUITED
    others = crossing.reference_margins(text)
    others -= max(usual - crossing.mean_embedding @ text, 0) / UNSUITED
    fits, count = expit(np.concatenate([own[used], others]) + SLACK)[:, None], len(others)
    area = np.concatenate([regions.area[used], np.full(count, REFERENCE_PHOTOS / count)])
    shares = np.hstack([1 - fits, fits]) * area[:, None] + 1e-9
    region_embeddings = np.vstack([regions.embeddings[used], crossing.reference])
    prototypes = fit(np.zeros((len(area), len(NAMES)), np.float32), region_embeddings, shares)
    return Word(fitted_patterns([word], prototypes, "dinov2", "word")[0], text, usual)


def _usual_cosine(margins: Array, cosines: Array) -> float:
    """How well the word suits a whole photo that holds it, at the least.

    Sky is in photos of anything. But a photo with a lighthouse is of a lighthouse, so a tower elsewhere is none.
    """
    if not len(cosines):
        return -1.0
    return float(
        np.quantile(cosines, USUAL, method="inverted_cdf", weights=np.exp(margins - margins.max()) + 1e-12)
    )


def with_parent(pattern: Pattern, library: Library, regions: Regions, labels: Array) -> Pattern:
    """A lighthouse is still a building. The parent is the narrowest label that most of the word's regions bear."""
    near = Library(library.encoder, (pattern,)).prototypes.possibility(*regions.flat)[:, 0]
    weights = regions.area.ravel() * (near > 0.5) * near**4
    held: Counter[str] = Counter()
    for pattern_id, weight in enumerate(np.bincount(labels["label"].ravel(), weights)):
        if weight and (other := library.by_id.get(pattern_id)):
            held.update(dict.fromkeys(library.lineage(other), weight))
    broad = [name for name, weight in held.items() if weight >= PARENT_SHARE * weights.sum()]
    return replace(pattern, parent=min(broad, key=lambda name: len(library.members(name)), default=None))


def group_names(region_embeddings: Array, image_embeddings: Array, library: Library) -> list[str]:
    """The likeliest nouns that the library lacks, for similar regions, each with its photo's image embedding."""
    crossing = bridge()
    scores = crossing.noun_scores(region_embeddings[:, None], image_embeddings).mean(axis=(0, 1))
    nouns = crossing.nouns[np.argsort(-scores)].tolist()
    return list(islice((noun for noun in nouns if not library.members(noun)), NAMES_OFFERED))
