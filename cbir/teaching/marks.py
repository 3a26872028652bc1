"""Teach from parts of photos: examples, counter-examples and corrections."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Annotated, Any

import msgspec
import numpy as np

from ..analysis.regions import Regions
from ..analysis.result import Analysis
from ..errors import BadInput, NotFound
from ..recognition.corrections import Kind, Mark
from ..recognition.library import Library
from ..recognition.listing import detection_in
from ..recognition.parts import Box, check_box, chosen_regions, map_checksum
from ..recognition.sharpening import sharpen
from ..seeing import see
from ..storage.annotations import add_annotation, to_mark
from ..storage.originals import load_original
from ..storage.photos import load_analysis, load_detections, sample_photos
from ..storage.session import Session
from ..storage.state import State
from ..validation import checked
from .sets import small

MOST_PARTS = 200
SAMPLE = 400  # Photos of the collection that a new pattern is told apart from.
HOLDERS = 40  # And some that bear its label, so that sharpening a rare pattern doesn't lose what it knew.


class Part(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A part of a photo in the collection: some regions, or what is in a box, which is a detection if one fits it."""

    photo: int
    regions: tuple[int, ...] = ()
    box: Box | None = None
    analysis: int | None = None  # The checksum of the region map that the regions were picked on.

    def __post_init__(self) -> None:
        if bool(self.regions) == bool(self.box):
            raise ValueError("give either regions or a box")
        check_box(self.box)


def parse_parts(parts: Any) -> list[Part]:
    kind: Any = Annotated[list[Part], msgspec.Meta(max_length=MOST_PARTS)]
    return list(checked(parts, kind, "these parts of photos"))


def record(session: Session, state: State, kind: Kind, name: str, parts: Iterable[Part]) -> set[int]:
    """Keep what the user said of these parts. Returns the ids of the patterns that they were labelled with."""
    former: set[int] = set()
    for part in parts:
        analysis, scenes = see(session, state, part.photo)
        if part.regions and part.analysis not in (None, map_checksum(analysis.region_map)):
            raise BadInput("The photo has been analysed again, and has other regions now. Pick them anew.")
        if (number := detection_in(scenes, part.box)) is None:
            chosen = chosen_regions(analysis, part.regions, part.box)
            mask, labels = chosen[analysis.region_map], scenes.labels["label"][0, chosen]
        else:
            mask = scenes.detections.masks(0, analysis.region_map.shape)[number]
            labels = state.library.ids[scenes.names.rows[0, number, scenes.names.is_label[0, number]]]
        former.update(labels.tolist())
        picture = analysis.thumbnail
        with suppress(NotFound):
            picture = small(load_original(session, part.photo))
        digest = session.value("photo_hash", id=part.photo)
        add_annotation(session, digest, kind, ["", name], mask, picture, is_thing=number is not None)
    return former


def fit_to_marks(
    session: Session,
    state: State,
    names: Sequence[str],
    sample: Regions | None = None,
    narrowed: Sequence[str] = (),
) -> Library:
    """Fit patterns to all that users have marked, and narrow some others by it.

    A `sample` stands in for analyses that are out of date.
    """
    library, annotations = state.library, []
    for annotation, photo_id, *row in session.rows("region_annotations"):
        if photo_id and sample is None:
            analysis = load_analysis(session, state, photo_id)[0]
        else:
            analysis = _analyse_picture(session, state, annotation)
        annotations.append((to_mark(*row), analysis))
    ids: list[int] = []
    if sample is None:
        family = [member for name in [*names, *narrowed] for member in library.members(name)]
        holders = session.column("labelled_ids", patterns=family, count=HOLDERS)
        ids, sample, _ = sample_photos(session, state, SAMPLE, holders)
    detections = load_detections(session, ids)
    for name in [*names, *narrowed]:
        bearing = _bearing_on(library, name, annotations)
        library = sharpen(library, name, bearing, sample, detections, may_spread=name in names)
    return library


def _bearing_on(
    library: Library, name: str, annotations: list[tuple[Mark, Analysis]]
) -> list[tuple[Mark, Analysis, bool]]:
    """The marks that say something of a pattern, the latest first, and whether each is an example of it."""
    pattern = library.current(name)
    kin = (
        {library.patterns[row].name for row in np.flatnonzero(library.kin[library.row_of_id[pattern.id]])}
        if pattern
        else ()
    )
    return [
        (mark, analysis, mark.name == name and mark.kind != "counter")
        for mark, analysis in reversed(annotations)
        if mark.name == name or (mark.kind != "counter" and mark.name not in kin)
    ]


def _analyse_picture(session: Session, state: State, annotation: int) -> Analysis:
    from ..analysis.analyse import analyse

    return analyse(session.value("annotation_picture", id=annotation), state.recipe)
