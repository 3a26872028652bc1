"""The collection's recipe and pattern library, as of one version."""

from dataclasses import dataclass, replace

import msgspec

from ..analysis.recipe import Recipe
from ..recognition.library import Library
from ..recognition.starter import starter_library, with_vocabulary
from .session import Session


@dataclass(frozen=True)
class State:
    version: int
    recipe: Recipe
    library: Library
    next_recipe: Recipe | None = None  # Chosen, and waiting until every photo has been analysed by it.

    @property
    def choices(self) -> dict[str, str]:
        recipe = self.next_recipe or self.recipe
        return msgspec.structs.asdict(recipe) | msgspec.structs.asdict(self.library.method)


class StateCache:
    """Reads the library again only when another process has changed it."""

    def __init__(self) -> None:
        self._state: State | None = None

    def get(self, session: Session, hold: bool = False) -> State:
        """With `hold`, the state can't change until the session's transaction ends."""
        ((version, waiting),) = session.rows("hold_collection" if hold else "collection_version")
        state, decode = self._state, msgspec.json.decode
        if state is None or state.version != version:
            ((version, recipe, library),) = session.rows("collection")
            self._state = state = State(version, decode(recipe, type=Recipe), decode(library, type=Library))
        return replace(state, next_recipe=decode(waiting, type=Recipe)) if waiting else state


def create_state(session: Session) -> None:
    """Make the state of a new collection, or give the library of an upgraded one the detector's vocabulary."""
    if session.value("lacks_vocabulary"):
        session.run("lock_library")
        state = StateCache().get(session)
        if session.value("gain_vocabulary") and state.recipe.encoder != "none":
            save_state(session, state.recipe, with_vocabulary(state.library))
    if session.value("collection_version") is None:
        recipe = Recipe()
        library = starter_library(recipe.encoder)
        session.run(
            "create_collection", recipe=msgspec.json.encode(recipe), library=msgspec.json.encode(library)
        )
    if not session.value("has_labels"):
        _store_labels(session, StateCache().get(session, hold=True).library)


def _store_labels(session: Session, library: Library) -> None:
    """For the SQL views."""
    labels = [{"pattern": one.id, "kinds": library.lineage(one)} for one in library.patterns]
    session.run("store_labels", labels=msgspec.json.encode(labels).decode())


def save_state(session: Session, recipe: Recipe, library: Library) -> None:
    session.run("update_collection", recipe=msgspec.json.encode(recipe), library=msgspec.json.encode(library))
    _store_labels(session, library)


def choose_next_recipe(session: Session, recipe: Recipe | None) -> None:
    """Any analyses that were set aside for an earlier choice are dropped."""
    session.run("choose_next_recipe", recipe=recipe and msgspec.json.encode(recipe))
