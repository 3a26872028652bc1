"""Turn words on and off, and have their models read each photo. That reads thumbnails, never the files."""

import sys
from contextlib import nullcontext
from dataclasses import dataclass

from msgspec.structs import replace
from pgvector import HalfVector

from .arrays import Array
from .backlog import Backlog, second_look_backlog
from .cataloguing import relabel
from .errors import CbirError
from .executors.workers import Executor, Workers
from .models import owl, siglip
from .progress import Progress
from .recognition.words import word_pattern
from .storage.database import Database
from .storage.session import Session
from .storage.state import StateCache, save_state


@dataclass(frozen=True)
class EmbedImage:
    """The task of computing a thumbnail's image embedding."""

    def prepare(self, quantised: bool = True) -> None:
        siglip.model_file(siglip.PICTURE, quantised)
        siglip.model_file(siglip.POOL)

    def __call__(self, data: bytes) -> Array:
        from .analysis.embeddings import image_embedding

        return image_embedding(data)


class Words:
    """`Collection.words`."""

    def __init__(self, database: Database, states: StateCache, progress: Progress) -> None:
        self._database, self._states, self._progress = database, states, progress
        self.backlog = Backlog(
            database, states, progress, "embedding", "Reading for words", EmbedImage(), _store
        )
        self.second_looks = second_look_backlog(database, states, progress)

    def enable(self, wait: bool = True, executor: Executor | None = None) -> None:
        """Get the models, and return when they have read every photo. Without `wait`, the daemon does both."""
        if wait:
            siglip.prepare()
        with self._database.transaction() as session:
            session.run("lock_photos")
            session.run("turn_words_on", ready=wait)
        if wait:
            with nullcontext(executor) if executor else Workers() as workers:
                self.finish(workers)

    def disable(self) -> None:
        with self._database.transaction() as session:
            session.run("lock_photos")
            session.run("turn_words_off")

    def finish(self, executor: Executor) -> None:
        """Read the waiting photos, or wait for the process that is doing so."""
        self.backlog.finish(executor)
        if siglip.is_prepared():
            with self._database.transaction() as session:
                session.run("report_words", problem=None)
            self.refit_kept()
        with self._database.transaction() as session:
            is_wanted = session.value("has_second_look_backlog")
        try:
            if is_wanted:
                owl.graph_file()
        except CbirError as error:  # Text works without it, and the photos wait for the next try.
            print(error, file=sys.stderr)
        else:
            self.second_looks.finish(executor)

    def refit_kept(self) -> None:
        """Give each word that was kept as a pattern of regions its detector. This needs the model."""
        with self._database.transaction() as session:
            library = self._states.get(session).library
            stale = [p.name for p in library.patterns if p.origin == "word" and not p.detector]
            if not stale or library.encoder == "none":
                return
            from .analysis.embeddings import prompt, text_embedding

            session.run("lock_library")
            state, taught = self._states.get(session), session.column("sharpened_names")
            fresh = [
                word_pattern(name, text_embedding(prompt(name)))
                for name in stale
                if state.library.named(name)
            ]
            patterns = [
                replace(state.library.pattern(p.name), detector=replace(p.detector, alone=False))
                if p.name in taught and p.detector
                else p
                for p in fresh
            ]
            save_state(session, state.recipe, state.library.with_patterns(patterns))
        relabel(self._database, self._states, self._progress)


def _store(session: Session, found: dict[int, Array | None]) -> None:
    vectors = [None if vector is None else HalfVector(vector).to_text() for vector in found.values()]
    session.run("store_embeddings", ids=list(found), vectors=vectors)
    session.run("restamp", kinds=["image_embedding"], ids=list(found))
