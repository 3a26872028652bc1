"""Things that turn up often and have no pattern, with names that might suit them."""

import msgspec
import numpy as np

from ..analysis.boxes import areas, intersections
from ..recognition.discovery import unknown_groups
from ..recognition.words import likely_names
from ..seeing import stored_scenes
from ..storage.photos import load_detections, sample_photos
from ..storage.session import Session
from ..storage.state import State
from ..storage.vectors import load_vectors
from .marks import Part

SURVEY = 1500  # Photos that suggestions, trees and averages are drawn from.
MOST_UNKNOWN = 3000  # Regions that are grouped, largest first. Grouping compares all pairs of them.
SMALLEST_UNKNOWN = 0.02
NAMED = 0.7  # A region with this much of its box in that of a labelled thing has a name already.


class Suggestion(msgspec.Struct, frozen=True):
    photos: int  # How many of the surveyed photos have such a region.
    examples: list[Part]
    names: list[str]  # The likeliest first. None is in the library.


def suggest(session: Session, state: State) -> list[Suggestion]:
    ids, regions, labels = sample_photos(session, state, SURVEY)
    unknown = (labels["label"] == 0) & ~labels["corrected"] & (regions.area >= SMALLEST_UNKNOWN)
    if ids:
        scenes = stored_scenes(session, state, ids, regions, load_detections(session, ids), labels)
        held = intersections(regions.boxes, scenes.detections.boxes[:, 1:]) * scenes.names.is_label[
            :, None, 1:
        ].any(axis=3)
        unknown &= held.max(axis=2) < NAMED * areas(regions.boxes)
    photo, region = np.argwhere(unknown)[np.argsort(-regions.area[unknown])[:MOST_UNKNOWN]].T
    region_embeddings, suggestions = regions.embeddings[photo, region], []
    for count, examples in unknown_groups(region_embeddings, photo):
        parts = [Part(ids[photo[rows[0]]], tuple(region[rows].tolist())) for rows in examples]
        shown = sorted({part.photo for part in parts})
        names = likely_names(load_vectors(session, "image_embedding", shown), state.library)
        suggestions.append(Suggestion(count, parts, names))
    return suggestions
