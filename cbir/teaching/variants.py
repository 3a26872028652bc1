"""Switch a collection to other variants, keeping what its user taught."""

from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from ..analysis.recipe import Recipe
from ..analysis.regions import Regions
from ..analysis.tasks import Analyse
from ..analysis.workers import Workers, in_order
from ..errors import BadInput
from ..progress import Progress
from ..recognition.library import Library, Method, starter_library
from ..storage.photos import sample_photos
from ..storage.session import Session
from ..storage.state import State, save_state
from .marks import SAMPLE, fit_to_marks, taught_names
from .sets import teach_sets_again


def configure(session: Session, state: State, changes: Mapping[str, str], progress: Progress) -> None:
    recipe, method = chosen(state, changes)
    if (recipe, method) != (state.recipe, state.library.method):
        save_state(session, recipe, converted(session, state, recipe, method, progress))
    if recipe != state.recipe:
        for step in "lock_photos", "forget_analyses", "queue_unanalysed":
            session.run(step)


def chosen(state: State, changes: Mapping[str, str]) -> tuple[Recipe, Method]:
    current = state.choices
    if unknown := changes.keys() - current.keys():
        raise BadInput(f"There is no choice called {min(unknown)!r}. There are: {', '.join(current)}.")
    try:
        return msgspec.convert(current | dict(changes), Recipe), msgspec.convert(
            current | dict(changes), Method
        )
    except msgspec.ValidationError as error:
        raise BadInput(f"Can't use that choice: {error}.") from error


def converted(session: Session, old: State, recipe: Recipe, method: Method, progress: Progress) -> Library:
    """The library, with each pattern fitted again from where it came from."""
    library = replace(old.library, encoder=recipe.encoder, method=method)
    if (
        recipe == old.recipe
        and replace(method, refinement=old.library.method.refinement) == old.library.method
    ):
        return library
    starter = starter_library(recipe.encoder, method.recogniser)
    library = library.with_patterns(
        replace(pattern, features=fresh.features, appearance=fresh.appearance, scale=fresh.scale)
        for pattern in library.patterns
        if pattern.origin == "starter" and (fresh := starter.find(pattern.starter_name or pattern.name))
    )
    library = teach_sets_again(session, recipe, library, progress)
    names = [name for name in sorted(taught_names(session)) if library.find(name)]
    if not names:
        return library
    sample = None if recipe == old.recipe else _sample_from_thumbnails(session, old, recipe, progress)
    return fit_to_marks(session, State(old.version, recipe, library), names, sample)


def _sample_from_thumbnails(session: Session, old: State, recipe: Recipe, progress: Progress) -> Regions:
    ids, batches = (
        sample_photos(session, old, SAMPLE // 2)[0],
        [Regions.none(recipe.capacity, recipe.width)],
    )
    with Workers() as workers:
        for _, future in in_order(
            workers, ((i, session.value("thumbnail", id=i)) for i in ids), Analyse(recipe)
        ):
            batches.append(future.result().regions)
            progress("Sampling", len(batches) - 1, len(ids))
    return Regions.join(batches)
