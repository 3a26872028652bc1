"""Teach from labelled sets. Their pictures and masks are kept, so that the patterns can be fitted again."""

import dataclasses
import hashlib
from collections.abc import Iterable, Iterator

from ..analysis.decode import decode, to_jpeg
from ..analysis.recipe import Recipe
from ..analysis.result import Analysis
from ..executors.tasks import Analyse
from ..executors.workers import Workers, in_order
from ..files import naming
from ..progress import Progress
from ..recognition.editing import without_former_names
from ..recognition.labelled_set import Labelled, LabelledSet
from ..recognition.learning import gather, learn, learn_patterns
from ..recognition.library import Library
from ..storage.annotations import add_annotation, set_annotations
from ..storage.session import Session

PICTURE_SIDE = Recipe(detail="fine").side  # Enough for every recipe.


def teach_set(
    session: Session, recipe: Recipe, library: Library, photos: LabelledSet, progress: Progress
) -> tuple[Library, list[str]]:
    """The new library, and the names learnt. A class that the library knows by another spelling replaces that."""
    library = without_former_names(library, photos.names)
    names = tuple(pattern.name if (pattern := library.find(name)) else name for name in photos.names)
    batch = session.value("next_batch")

    def kept() -> Iterator[tuple[Labelled, Analysis]]:
        for photo, analysis in analysed(photos, len(photos), recipe, progress):
            add_annotation(
                session,
                hashlib.sha256(photo.data).digest(),
                "set",
                names,
                photo.mask,
                small(photo.data),
                batch,
            )
            yield dataclasses.replace(photo, names=names), analysis

    evidence = gather(kept())
    return learn(library, evidence, "set"), evidence.names


def teach_sets_again(session: Session, recipe: Recipe, library: Library, progress: Progress) -> Library:
    """Fit the library's patterns that came from sets once more. Rules don't depend on the recipe, and stay."""
    wanted = {pattern.name for pattern in library.patterns if pattern.origin == "set"}
    for batch, count in session.rows("set_batches"):
        photos = list(set_annotations(session, batch))
        if wanted.intersection(photos[0].names):
            evidence = gather(analysed(photos, count, recipe, progress))
            fitted = learn_patterns(library, evidence, "set")
            library = library.with_patterns(fitted.pattern(name) for name in evidence.names if name in wanted)
    return library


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
