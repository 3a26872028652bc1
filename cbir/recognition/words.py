"""Any word as a pattern: its text embedding is mapped to a prototype of detections, with no photo to learn from."""

from collections import Counter
from functools import cache
from itertools import islice

import numpy as np
from msgspec.structs import replace

from ..arrays import Array, unit
from .detectors import Detectors, detector_of, word_numbers
from .library import Library
from .names import stem
from .pattern import Pattern
from .starter import starter_library

NEIGHBOURS = 8  # The names nearest a word in meaning, which say what it is a kind of...
PARENT_SHARE = 0.75  # ...if this share of them are.
NAMES_OFFERED = 3
# A zero-shot prototype can't tell a quiche from a pizza, so the photo's image embedding must confirm the word.
# Chosen on what some 350 words find among COCO's training photos, model-labelled.
LEAD = 0.003  # In cosines, over the everyday name that suits the photo best.
# Otherwise it keeps this share of its possibility: enough to rank it, but not to be a label.
UNCONFIRMED = 0.1
SAME_WORD = 0.99  # The cosine of two embeddings of one text, after rounding.


def word_pattern(word: str, text: Array) -> Pattern:
    numbers = word_numbers()
    mapped, (slope, bias) = unit(text - numbers.mean_text) @ numbers.from_text, numbers.line
    detector = detector_of(slope * unit(mapped[1:]), bias + mapped[0], text)
    return Pattern(word, origin="word", detector=replace(detector, zero_shot=True))


def fits_best(image_embeddings: Array, texts: Array) -> Array:
    """(photos, texts): whether each word describes each photo better than any other everyday name does.

    Where a word is one of the starter library's names, its kinds are no rivals: a tabby is still a cat.
    """
    starter = starter_library("dinov2")
    names, rows = np.vstack([starter.detectors.texts, word_numbers().spare_texts]), starter.detectable
    cosines, is_own = image_embeddings @ names.T, texts @ names.T > SAME_WORD
    for word, name in np.argwhere(is_own[:, : len(rows)]):
        is_own[word, : len(rows)] |= starter.includes[rows[name], rows]
    best = np.column_stack([cosines[:, ~own].max(axis=1) for own in is_own])
    return np.asarray(image_embeddings @ texts.T >= best + LEAD)


def likely_parent(word: Pattern, library: Library) -> str | None:
    """The broadest label that most of the nearest names fall under. A narrower one would make a wolf a dog."""
    has_text = library.detectors.texts.any(axis=1)
    (text,) = Detectors.of([word.detector] if word.detector else []).texts
    cosines = unit(library.detectors.texts[has_text] - word_numbers().mean_text) @ (
        text - word_numbers().mean_text
    )
    nearest = library.detectable[has_text][np.argsort(-cosines)[:NEIGHBOURS]]
    roots = Counter(library.lineage(library.patterns[row])[-1] for row in nearest)
    return next((name for name, count in roots.items() if count >= PARENT_SHARE * NEIGHBOURS), None)


def broader_name(word: str, library: Library) -> str | None:
    """For an everyday word that the library lacks, its name for the kind: "dog" for "puppies"."""
    name = _spare_kinds().get(stem(word))
    return name if name and library.members(name) else None


@cache
def _spare_kinds() -> dict[str, str]:
    return {stem(word): name for word, name in word_numbers().spare_kinds.tolist()}


def likely_names(image_embeddings: Array, library: Library) -> list[str]:
    """The names that the library lacks and that suit some photos best. None, unless those have image embeddings."""
    numbers, known = word_numbers(), image_embeddings[image_embeddings.any(axis=1)]
    if not len(known):
        return []
    names = numbers.spare_names[
        np.argsort(numbers.spare_texts @ (numbers.mean_embedding - known.mean(axis=0)))
    ]
    return list(islice((name for name in names.tolist() if not library.members(name)), NAMES_OFFERED))
