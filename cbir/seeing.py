"""What a collection's library makes of its photos, or of any image, with its users' marks applied."""

import hashlib

from .analysis.detections import Detections
from .analysis.regions import Regions
from .analysis.result import Analysis
from .arrays import Array
from .recognition.scene import Scenes, recognise, scenes_of
from .storage.annotations import marks_of_content, marks_of_photos
from .storage.photos import load_analysis
from .storage.session import Session
from .storage.state import State
from .storage.vectors import load_vectors


def stored_scenes(
    session: Session,
    state: State,
    ids: list[int],
    regions: Regions,
    detections: Detections,
    labels: Array | None = None,
) -> Scenes:
    marked = [
        (ids.index(photo), region_map, marks) for photo, region_map, marks in marks_of_photos(session, ids)
    ]
    embeddings = load_vectors(session, "image_embedding", ids)
    return recognise(regions, detections, embeddings, state.library, marked, labels)


def analysis_of(session: Session, state: State, image: bytes | int) -> Analysis:
    """Of an image, or of the photo with that id."""
    if isinstance(image, int):
        return load_analysis(session, state, image)[0]
    from .analysis.analyse import analyse  # Reading a stored photo needs none of its imports.

    return analyse(image, state.recipe)


def see(session: Session, state: State, image: bytes | int) -> tuple[Analysis, Scenes]:
    """The same, with its scenes as a batch of one."""
    if isinstance(image, int):
        analysis, labels = load_analysis(session, state, image)
        return analysis, stored_scenes(session, state, [image], analysis.regions, analysis.detections, labels)
    analysis = analysis_of(session, state, image)
    marked = [(0, analysis.region_map, marks_of_content(session, hashlib.sha256(image).digest()))]
    return analysis, scenes_of([analysis], state.library, marked)
