"""Switch a collection to other variants, keeping what its user taught."""

from collections.abc import Mapping

from msgspec.structs import replace

from ..analysis.recipe import Recipe
from ..analysis.regions import Regions
from ..errors import BadInput, not_text
from ..progress import Progress
from ..recognition.library import Library, Method
from ..recognition.starter import starter_library, with_vocabulary, without_vocabulary
from ..storage.session import Session
from ..storage.state import State, choose_next_recipe, save_state
from ..validation import checked
from .marks import fit_to_marks
from .sets import teach_sets_again


def configure(session: Session, state: State, changes: Mapping[str, str], progress: Progress) -> None:
    """A new method holds at once. A new recipe holds once the photos are analysed by it; see renewal.py."""
    recipe, method = _chosen(state, changes)
    session.run("lock_collection")
    at_once = state.recipe if session.value("has_analyses") else recipe
    if (at_once, method) != (state.recipe, state.library.method):
        save_state(session, at_once, refitted(session, state, at_once, method, progress))
        session.run("forget_changes")  # Their numbers belong to the former method.
    if (later := None if recipe == at_once else recipe) != state.next_recipe:
        choose_next_recipe(session, later)
        if later:
            session.run("lock_photos")
            session.run("queue_unrenewed")


def _chosen(state: State, changes: Mapping[str, str]) -> tuple[Recipe, Method]:
    current = state.choices
    if unknown := changes.keys() - current.keys():
        raise BadInput(f"There is no choice called {min(unknown)!r}. There are: {', '.join(current)}.")
    try:
        choices = current | dict(changes)
        return checked(choices, Recipe, "that choice"), checked(choices, Method, "that choice")
    except UnicodeEncodeError as error:
        raise not_text(error) from error


def refitted(
    session: Session,
    old: State,
    recipe: Recipe,
    method: Method,
    progress: Progress,
    sample: Regions | None = None,
) -> Library:
    """The library, with each pattern fitted again from where it came from, and sharpened again by its marks.

    `sample` stands in for the stored analyses, where those are of another recipe.
    """
    library = replace(old.library, encoder=recipe.encoder, method=method)
    if recipe == old.recipe and replace(old.library.method, refinement=method.refinement) == method:
        return library
    starter = starter_library(recipe.encoder, method.recogniser)
    if recipe.encoder == "none":
        library = without_vocabulary(library)
    library = library.with_patterns(
        replace(
            pattern,
            features=fresh.features,
            appearance=fresh.appearance,
            scale=fresh.scale,
            detector=fresh.detector or pattern.detector,
        )
        for pattern in library.patterns
        if pattern.origin == "starter" and (fresh := starter.find(pattern.starter_name or pattern.name))
    )
    if (old.recipe.encoder, recipe.encoder) == ("none", "dinov2"):
        library = with_vocabulary(library)
    library = teach_sets_again(session, recipe, library, progress)
    names = [name for name in session.column("sharpened_names") if library.current(name)]
    return fit_to_marks(session, State(old.version, recipe, library), names, sample) if names else library
