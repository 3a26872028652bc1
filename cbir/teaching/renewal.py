"""Analyse a collection again by another recipe, while search goes on with the old analyses.

Embeddings of two encoders can't be compared. So the new analyses are set aside as the daemon makes them, and take
over in one transaction, together with the library that is fitted to them.
"""

from ..analysis.recipe import Recipe
from ..cataloguing import add_analyses
from ..progress import Progress
from ..recognition.labelled_set import read_mask
from ..storage.database import Database
from ..storage.photos import NewPhoto, load_next_analyses, store_next_analyses
from ..storage.session import Session
from ..storage.state import State, StateCache, choose_next_recipe, save_state
from .marks import SAMPLE
from .saved_searches import Example, follow_object, revise_examples
from .variants import refitted

AT_ONCE = 128  # Photos.


def take_over(database: Database, states: StateCache, progress: Progress) -> bool:
    """Switch to the new analyses, or else queue the files that still lack one. Returns whether any was queued."""
    from ..analysis.analyse import analyse

    with database.transaction() as session:
        session.run("lock_library")
        old = states.get(session)
        if not (recipe := old.next_recipe):
            return False
        session.run("lock_collection")  # Before the photos, as ingests take the two.
        session.run("lock_photos")
        if session.run("queue_unrenewed"):
            return True
        for photo_id in session.column("unrenewed"):  # These have no file, and a saved search may need them.
            analysis = analyse(session.value("thumbnail", id=photo_id), recipe)
            store_next_analyses(session, [NewPhoto(session.value("photo_hash", id=photo_id), 0, analysis)])

        ids = session.column("renewed")
        sample = load_next_analyses(session, recipe, ids[:: len(ids) // SAMPLE + 1]).regions
        library = refitted(session, old, recipe, old.library.method, progress, sample)
        revise_examples(session, lambda example: _renumber(session, example, old, recipe))
        save_state(session, recipe, library)
        session.run("forget_changes")
        new = StateCache().get(session)
        for start in range(0, len(ids), AT_ONCE):
            batch = load_next_analyses(session, recipe, ids[start : start + AT_ONCE])
            session.run("drop_analyses", ids=batch.ids)
            add_analyses(session, new, batch)
            progress("Switching to the new analyses", start + len(batch.ids), len(ids))
        choose_next_recipe(session, None)
    return False


def _renumber(session: Session, example: Example, old: State, recipe: Recipe) -> None:
    from ..analysis.analyse import analyse

    if photo := example.get("photo"):
        if maps := load_next_analyses(session, recipe, [int(photo)]).region_maps:
            follow_object(example, read_mask(session.value("region_map", id=int(photo))), read_mask(maps[0]))
    elif jpeg := session.value("upload", name=example["image"].rpartition(":")[2]):
        follow_object(example, analyse(jpeg, old.recipe).region_map, analyse(jpeg, recipe).region_map)
