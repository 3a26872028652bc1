"""Change a collection's pattern library."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from .analysis.recipe import Recipe
from .analysis.result import Analysis
from .analysis.workers import Workers, in_order
from .files import naming
from .recognition.labelled_set import Labelled, open_set
from .recognition.learning import gather, learn
from .recognition.library import Library
from .storage.database import Database
from .storage.relabel import relabel
from .storage.state import StateCache, save_state

Progress = Callable[[str, int, int], None]


def teach_set(
    database: Database, states: StateCache, folder: str | os.PathLike[str], replace: bool, progress: Progress
) -> list[str]:
    photos = open_set(Path(folder))
    with database.transaction() as session:
        session.run("lock_library")
        state = states.get(session)
        library = Library(state.recipe.encoder, last_id=state.library.last_id) if replace else state.library
        evidence = gather(_analysed(photos, len(photos), state.recipe, progress))
        save_state(session, state.recipe, learn(library, evidence, "set"))
    relabel(database, states, lambda done, total: progress("Relabelling", done, total))
    return evidence.names


def _analysed(
    photos: Iterable[Labelled], count: int, recipe: Recipe, progress: Progress
) -> Iterable[tuple[Labelled, Analysis]]:
    with Workers() as workers:
        for done, (photo, future) in enumerate(in_order(workers, ((p, p.data) for p in photos), recipe), 1):
            with naming(photo.title):
                yield photo, future.result()
            progress("Analysing", done, count)
