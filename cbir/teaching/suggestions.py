"""Things that turn up often and have no pattern, with names that might suit them."""

import msgspec
import numpy as np

from ..recognition.discovery import unknown_groups
from ..recognition.word_patterns import group_names
from ..storage.photos import sample_photos
from ..storage.session import Session
from ..storage.state import State
from ..storage.vectors import load_vectors
from .marks import Part

SURVEY = 1500  # Photos that suggestions, trees and averages are drawn from.
MOST_UNKNOWN = 3000  # Regions that are grouped, largest first. Grouping compares all pairs of them.
SMALLEST_UNKNOWN = 0.02


class Suggestion(msgspec.Struct, frozen=True):
    photos: int  # How many of the surveyed photos have such a region.
    examples: list[Part]
    names: list[str]  # The likeliest first. None is in the library.


def suggest(session: Session, state: State) -> list[Suggestion]:
    ids, regions, labels = sample_photos(session, state, SURVEY)
    unknown = (labels["label"] == 0) & ~labels["corrected"] & (regions.area >= SMALLEST_UNKNOWN)
    photo, region = np.argwhere(unknown)[np.argsort(-regions.area[unknown])[:MOST_UNKNOWN]].T
    region_embeddings, suggestions = regions.embeddings[photo, region], []
    for count, examples in unknown_groups(region_embeddings, photo):
        parts = [Part(ids[photo[rows[0]]], tuple(region[rows].tolist())) for rows in examples]
        names = []
        if state.recipe.encoder == "dinov2":
            shown = np.concatenate(examples)
            image_embeddings = load_vectors(session, "image_embedding", [ids[row] for row in photo[shown]])
            names = group_names(region_embeddings[shown], image_embeddings, state.library)
        suggestions.append(Suggestion(count, parts, names))
    return suggestions
