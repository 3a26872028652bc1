"""From analyses to all that is stored of a photo: label its regions, make its objects, and write the rows.

Ingesting, relabelling and upgrading share this path, and only the first needs a file.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from .analysis.detections import Detections
from .analysis.regions import Regions
from .arrays import Array
from .progress import Progress
from .recognition.difference import Difference
from .recognition.facts import SALIENCES, members, merged, quantise
from .recognition.library import Library
from .recognition.listing import listing
from .recognition.objects import RegionGroups
from .recognition.quantisation import binary_codes
from .recognition.scene import Scenes, scenes_of
from .recognition.things import Things
from .seeing import stored_scenes
from .storage.database import Database
from .storage.objects import ObjectTable, store_objects
from .storage.photos import (
    Analyses,
    NewPhoto,
    load_detections,
    load_labelled,
    store_analyses,
    store_labels,
    store_photos,
)
from .storage.session import Session
from .storage.state import State, StateCache
from .storage.vectors import load_vectors
from .threads import threads

REGIONS_AT_ONCE = 2560  # Enough to hide NumPy's overhead, and few enough to stay in the processor's cache.


@dataclass(frozen=True)
class Prepared:
    """New photos with all their rows, so that their transaction has only to write. Places stand in for ids."""

    photos: Sequence[NewPhoto]
    version: int
    analyses: Analyses
    labels: Array
    borne: list[list[int]]
    table: ObjectTable


def prepare_photos(state: State, photos: Sequence[NewPhoto]) -> Prepared:
    batch = Analyses.of(dict(enumerate(photo.analysis for photo in photos)))
    scenes, library = scenes_of([photo.analysis for photo in photos], state.library), state.library
    return Prepared(
        photos,
        state.version,
        batch,
        scenes.labels,
        scenes.borne(library),
        object_table(batch.ids, scenes, library),
    )


def add_photos(session: Session, states: StateCache, new: Prepared) -> None:
    """One that is stored already is left as it is."""
    state = states.get(session, hold=True)
    if not (by_hash := store_photos(session, new.photos)):
        return
    if len(by_hash) < len(new.photos) or new.version != state.version:
        new = prepare_photos(state, [photo for photo in new.photos if photo.hash in by_hash])
    ids = [by_hash[photo.hash] for photo in new.photos]
    store_analyses(session, replace(new.analyses, ids=ids))
    store_labels(session, state.version, ids, new.labels, new.borne)
    store_objects(session, replace(new.table, ids=np.array(ids)))
    relabel_photos(session, states, session.column("photos_with_evidence", ids=ids))
    session.run("queue_image_embeddings", ids=ids)


def add_analyses(session: Session, state: State, batch: Analyses) -> None:
    store_analyses(session, batch)
    label_photos(session, state, batch.ids, batch.regions, batch.detections)


def label_photos(
    session: Session, state: State, ids: list[int], regions: Regions, detections: Detections
) -> None:
    """For photos that have no labels now."""
    scenes = stored_scenes(session, state, ids, regions, detections)
    store_labels(session, state.version, ids, scenes.labels, scenes.borne(state.library))
    store_objects(session, object_table(ids, scenes, state.library))


def object_table(ids: Sequence[int], scenes: Scenes, library: Library) -> ObjectTable:
    regions, things = scenes.regions, Things(scenes.detections, scenes.names, scenes.regions, library)
    groups = RegionGroups(regions, scenes.object_labels)
    unlabelled, is_main = groups.unlabelled()
    main = unlabelled[np.flatnonzero(is_main)]
    rank = np.arange(len(main.photo)) - main.starts(len(ids))[main.photo]
    shares = np.zeros((len(ids), rank.max() + 1, regions.area.shape[1]), np.float32)
    shares[main.photo, rank] = members(main.facts["atoms"], shares.shape[2]) * regions.area[main.photo]
    codes = binary_codes((shares @ regions.embeddings)[main.photo, rank])
    unlabelled, order = merged(unlabelled, things.unlabelled())
    is_main = np.append(is_main, False)[np.minimum(order, len(is_main))]

    (first, first_keys), (second, second_keys) = groups.labelled(library), things.labelled()
    labelled, order = merged(first, second)
    salience = quantise(groups.salience.sum(axis=1) + things.salience.sum(axis=1), SALIENCES)
    keys = np.append(first_keys, second_keys)[order]
    listed = listing(scenes, library, groups)
    listed = listed[np.flatnonzero(listed.facts["pattern"])]
    return ObjectTable(np.array(ids), salience, labelled, keys, unlabelled, is_main, codes, listed)


def relabel(database: Database, states: StateCache, progress: Progress) -> None:
    """Relabel the stale photos, a batch to a transaction, so that search goes on."""

    def work(session: Session, states: StateCache, ids: Sequence[int]) -> None:
        """Another process may have done some since they were listed."""
        relabel_photos(session, states, session.column("still_stale", ids=list(ids)))

    _in_batches(database, states, "stale_photos", work, partial(progress, "Relabelling"))


def spare_unaffected(
    database: Database, states: StateCache, before: State, after: State, progress: Progress
) -> None:
    """Mark as up to date the photos that a change to the library can't bear on. Finding them is quick."""
    if before.version == after.version or (before.recipe, before.library.method) != (
        after.recipe,
        after.library.method,
    ):
        return
    difference = Difference.between(before.library, after.library)

    def work(session: Session, _: StateCache, ids: Sequence[int]) -> None:
        if states.get(session, hold=True).version != after.version:
            return
        spared = np.array(ids)
        if difference.is_of_detections:
            embeddings = load_vectors(session, "image_embedding", spared)
            spared = spared[~difference.bears_on_detections(load_detections(session, spared), embeddings)]
        if difference.is_of_regions and len(spared):
            found, regions, labels = load_labelled(session, after, spared.tolist())
            spared = (
                np.array(found, int)[~difference.bears_on_regions(regions, labels)] if found else spared[:0]
            )
        session.run("lock_labellings", ids=spared)
        session.run("carry_labellings", ids=spared, old=before.version, new=after.version)

    _in_batches(database, states, "unmarked_stale_photos", work, partial(progress, "Comparing"))


def relabel_photos(session: Session, states: StateCache, ids: Sequence[int]) -> None:
    if not ids:
        return
    state = states.get(session, hold=True)
    session.run("lock_labellings", ids=list(ids))
    dropped = session.column("drop_labellings", ids=list(ids))
    found, regions, _ = load_labelled(session, state, dropped, with_labels=False)
    if found:
        label_photos(session, state, found, regions, load_detections(session, found))


def fill_objects(database: Database, states: StateCache, progress: Progress) -> None:
    """Make the objects of photos that lack them, as after a migration. Their labels are kept."""
    if _in_batches(database, states, "photos_without_objects", _make_objects, partial(progress, "Indexing")):
        with database.own_session() as session:
            session.run("vacuum_objects")


def _make_objects(session: Session, states: StateCache, ids: Sequence[int]) -> None:
    state = states.get(session, hold=True)
    found, regions, labels = load_labelled(session, state, session.column("hold_labellings", ids=list(ids)))
    if found:
        scenes = stored_scenes(session, state, found, regions, load_detections(session, found), labels)
        store_objects(session, object_table(found, scenes, state.library))


def _in_batches(
    database: Database,
    states: StateCache,
    query: str,
    work: Callable[[Session, StateCache, Sequence[int]], None],
    progress: Callable[[int, int], None],
) -> int:
    """Work on the photos that the query lists, and return how many they are."""
    with database.transaction() as session:
        state = states.get(session)
        ids = sorted(session.column(query, version=state.version))
    if not ids:
        return 0
    size, done = REGIONS_AT_ONCE // state.recipe.capacity, 0

    def one_batch(start: int) -> int:
        with database.transaction() as session:
            work(session, states, batch := ids[start : start + size])
        return len(batch)

    with threadpool_limits(1), ThreadPoolExecutor(threads()) as pool:
        for count in pool.map(one_batch, range(0, len(ids), size)):
            done += count
            progress(done, len(ids))
    return done
