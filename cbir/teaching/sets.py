"""Teach from labelled sets. Their pictures and masks are kept, so that the patterns can be fitted again."""

import dataclasses
import hashlib
from collections.abc import Iterable, Iterator

from ..analysis.decode import decode, to_jpeg
from ..analysis.recipe import Recipe
from ..analysis.result import Analysis
from ..datasets.opening import Dataset
from ..executors.tasks import Analyse
from ..executors.workers import Workers, in_order
from ..files import naming
from ..progress import Progress
from ..recognition.box_learning import Boxed, learn_detectors
from ..recognition.editing import without_former_names
from ..recognition.labelled_set import Labelled
from ..recognition.learning import gather, learn, learn_patterns
from ..recognition.library import Library
from ..storage.annotations import add_annotation, set_annotations
from ..storage.session import Session

PICTURE_SIDE = Recipe(detail="fine").side  # Enough for every recipe.


def teach_set(
    session: Session, recipe: Recipe, library: Library, photos: Dataset, progress: Progress
) -> tuple[Library, list[str]]:
    """The new library, and the names learnt. A class that the library knows by another spelling replaces that."""
    batch, boxed = session.value("next_batch"), list[Boxed]()

    def kept() -> Iterator[tuple[Labelled, Analysis]]:
        for photo, analysis in analysed(photos, len(photos), recipe, progress):
            names = tuple(
                pattern.name if (pattern := library.current(name)) else name for name in photo.names
            )
            digest, picture = hashlib.sha256(photo.data).digest(), small(photo.data)
            add_annotation(session, digest, "set", names, photo.mask, picture, batch, photo.is_instances)
            yield dataclasses.replace(photo, names=names), analysis

    evidence = gather(_noting_boxes(kept(), boxed))
    learnt = learn(without_former_names(library, evidence.names), evidence, "set")
    return learn_detectors(library, learnt, boxed, evidence.names), evidence.names


def teach_sets_again(session: Session, recipe: Recipe, library: Library, progress: Progress) -> Library:
    """Fit the library's patterns that came from sets once more. Rules don't depend on the recipe, and stay."""
    wanted = {pattern.name for pattern in library.patterns if pattern.origin == "set"}
    for batch, count in session.rows("set_batches"):
        photos, boxed = list(set_annotations(session, batch)), list[Boxed]()
        if any(wanted.intersection(photo.names) for photo in photos):
            evidence = gather(_noting_boxes(analysed(photos, count, recipe, progress), boxed))
            fitted, names = (
                learn_patterns(library, evidence, "set"),
                [one for one in evidence.names if one in wanted],
            )
            library = learn_detectors(
                library, library.with_patterns(map(fitted.pattern, names)), boxed, names
            )
    return library


def _noting_boxes(
    photos: Iterable[tuple[Labelled, Analysis]], boxed: list[Boxed]
) -> Iterator[tuple[Labelled, Analysis]]:
    """Files are too large to hold for a second pass."""
    for photo, analysis in photos:
        boxed.append(Boxed(analysis.detections, photo.boxes))
        yield photo, analysis


def analysed(
    photos: Iterable[Labelled], count: int, recipe: Recipe, progress: Progress
) -> Iterator[tuple[Labelled, Analysis]]:
    with Workers() as workers:
        for done, (photo, future) in enumerate(
            in_order(workers, ((p, p.data) for p in photos), Analyse(recipe)), 1
        ):
            with naming(photo.title):
                analysis = future.result()
            yield photo, analysis
            progress("Analysing", done, count)


def small(data: bytes) -> bytes:
    return to_jpeg(decode(data, PICTURE_SIDE).pixels, PICTURE_SIDE, quality=90)
