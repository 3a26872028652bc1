"""Teach from parts of photos: examples, counter-examples and corrections."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Annotated, Any

import msgspec
import numpy as np

from ..analysis.regions import Regions
from ..analysis.result import Analysis
from ..arrays import Array
from ..errors import BadInput, NotFound
from ..recognition.corrections import Kind, marked_regions
from ..recognition.few_regions import Marked, learn_from_regions
from ..recognition.library import Library
from ..recognition.parts import Box, check_box, chosen_regions
from ..storage.annotations import add_annotation, to_mark
from ..storage.originals import load_original
from ..storage.photos import load_analysis, sample_photos
from ..storage.session import Session
from ..storage.state import State
from .sets import small

MOST_PARTS = 200
SAMPLE = 400  # Photos of the collection that a new pattern is told apart from.
HOLDERS = 40  # And some that bear its label, so that sharpening a rare pattern doesn't lose what it knew.


class Part(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Some regions of a photo in the collection: by their numbers, or those in a box."""

    photo: int
    regions: tuple[int, ...] = ()
    box: Box | None = None

    def __post_init__(self) -> None:
        if bool(self.regions) == bool(self.box):
            raise ValueError("give either regions or a box")
        check_box(self.box)


def parse_parts(parts: Any) -> list[Part]:
    try:
        parsed: list[Part] = msgspec.convert(
            parts, Annotated[list[Part], msgspec.Meta(max_length=MOST_PARTS)]
        )
    except msgspec.ValidationError as error:
        raise BadInput(f"Can't use these parts of photos: {error}.") from error
    return parsed


def record(session: Session, state: State, kind: Kind, name: str, parts: Iterable[Part]) -> set[int]:
    """Keep what the user said of these parts. Returns the ids of the patterns that they were labelled with."""
    former: set[int] = set()
    for part in parts:
        analysis, labels = load_analysis(session, state, part.photo)
        chosen = chosen_regions(analysis, part.regions, part.box)
        former.update(labels["label"][0, chosen].tolist())
        picture = analysis.thumbnail
        with suppress(NotFound):
            picture = small(load_original(session, part.photo))
        digest = session.value("photo_hash", id=part.photo)
        add_annotation(session, digest, kind, ["", name], chosen[analysis.region_map], picture)
    return former


def fit_to_marks(
    session: Session, state: State, names: Sequence[str], sample: Regions | None = None
) -> Library:
    """Fit these patterns to all that users have marked. A `sample` stands in for analyses that are out of date."""
    library, annotations = state.library, []
    for annotation, kind, name, mask, photo_id in session.rows("region_annotations"):
        if photo_id and sample is None:
            analysis = load_analysis(session, state, photo_id)[0]
        else:
            analysis = _analyse_picture(session, state, annotation)
        mark = to_mark(kind, name, mask)
        annotations.append(
            (mark, analysis, marked_regions(analysis.region_map, mark.mask, state.recipe.capacity))
        )
    if sample is None:
        family = [member for name in names for member in library.members(name)]
        holders = session.column("labelled_ids", patterns=family, count=HOLDERS)
        sample = sample_photos(session, state, SAMPLE, holders)[1]

    for name in names:
        pattern, marks = library.current(name), []
        taken_by_picture: dict[bytes, Array] = {}
        kin = {
            p.name
            for p in library.patterns
            if pattern and (name in library.lineage(p) or p.name in library.lineage(pattern))
        }
        for mark, analysis, chosen in reversed(annotations):  # A region's latest mark overrules earlier ones.
            if mark.name == name or (mark.kind != "counter" and mark.name not in kin):
                taken = taken_by_picture.setdefault(analysis.region_map.tobytes(), np.zeros_like(chosen))
                area = analysis.regions.area[0] * (chosen & ~taken)
                taken |= chosen
                marks.append(Marked(analysis.regions, area, mark.name == name and mark.kind != "counter"))
        if any(mark.area.any() for mark in marks):
            library = learn_from_regions(library, name, marks, sample)
    return library


def _analyse_picture(session: Session, state: State, annotation: int) -> Analysis:
    from ..analysis.analyse import analyse

    return analyse(session.value("annotation_picture", id=annotation), state.recipe)
