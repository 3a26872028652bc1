"""Photos, their analyses and their labels, to rows and back."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from pgvector import HalfVector

from ..analysis.detections import Detections
from ..analysis.recipe import Recipe
from ..analysis.regions import Regions, geometry_type
from ..analysis.result import Analysis
from ..arrays import Array
from ..errors import NotFound
from ..photo import Photo
from ..recognition.labelled_set import read_mask, write_mask
from ..recognition.labelling import labels_type
from .session import Session
from .state import State


@dataclass(frozen=True)
class NewPhoto:
    hash: bytes
    size: int
    analysis: Analysis


@dataclass(frozen=True)
class Analyses:
    """The analyses of some photos, in the form that is stored. Each field has an entry for each id."""

    ids: list[int]
    regions: Regions
    region_maps: list[bytes]  # PNG
    descriptors: list[Array]
    detections: Detections

    @classmethod
    def of(cls, analyses: Mapping[int, Analysis]) -> Analyses:
        every = analyses.values()
        maps, descriptors = [write_mask(one.region_map) for one in every], [one.descriptor for one in every]
        regions, detections = Regions.join([one.regions for one in every]), [one.detections for one in every]
        return cls(list(analyses), regions, maps, descriptors, Detections.join(detections))


def store_photos(session: Session, photos: Sequence[NewPhoto]) -> dict[bytes, int]:
    """Store the photos and their thumbnails. Returns, by hash, the ids of those that have no analysis stored."""
    by_hash = {photo.hash: photo for photo in photos}
    analyses = [photo.analysis for photo in by_hash.values()]
    added = session.rows(
        "add_photos",
        hashes=list(by_hash),
        sizes=[photo.size for photo in by_hash.values()],
        widths=[analysis.width for analysis in analyses],
        heights=[analysis.height for analysis in analyses],
    )
    thumbnails = (
        (photo, by_hash[digest].analysis.thumbnail) for digest, photo, has_one in added if not has_one
    )
    session.copy("copy_thumbnails", ["int8", "bytea"], thumbnails)
    return {digest: photo for digest, photo, _ in added}


def store_analyses(session: Session, batch: Analyses) -> None:
    """For photos that have none now."""
    ids, regions = batch.ids, batch.regions
    rows = zip(ids, map(np.void.tobytes, regions.geometry), batch.region_maps, strict=True)
    session.copy("copy_analyses", ["int8", "bytea", "bytea"], rows)
    session.copy(
        "copy_region_embeddings",
        ["int8", "bytea"],
        zip(ids, map(np.ndarray.tobytes, regions.codes), strict=True),
    )
    session.copy(
        "copy_descriptors", ["int8", "halfvec"], zip(ids, map(HalfVector, batch.descriptors), strict=True)
    )
    session.copy("copy_detections", ["int8", "bytea"], zip(ids, batch.detections.pack(), strict=True))
    session.run("restamp", kinds=["descriptor"], ids=ids)


def store_next_analyses(session: Session, photos: Sequence[NewPhoto]) -> None:
    """Set aside analyses by the collection's next recipe."""
    for photo in photos:
        analysis = photo.analysis
        session.run(
            "add_next_analysis",
            hash=photo.hash,
            geometry=analysis.regions.geometry.tobytes(),
            codes=analysis.regions.codes.tobytes(),
            region_map=write_mask(analysis.region_map),
            descriptor=analysis.descriptor.astype("<f2").tobytes(),
            detections=analysis.detections.pack()[0],
        )


def load_next_analyses(session: Session, recipe: Recipe, ids: Sequence[int]) -> Analyses:
    rows = session.rows("next_analyses", ids=list(ids))
    found, geometries, codes, maps, descriptors, things = (
        [row[column] for row in rows] for column in range(6)
    )
    vectors = [np.frombuffer(descriptor, "<f2") for descriptor in descriptors]
    return Analyses(
        found, unpack_regions(recipe, geometries, codes), maps, vectors, Detections.unpack(things)
    )


def store_labels(
    session: Session, version: int, ids: Sequence[int], labels: Array, borne: list[list[int]]
) -> None:
    rows = zip(ids, repeat(version), borne, map(np.void.tobytes, labels))
    session.copy("copy_labellings", ["int8", "int4", "int4[]", "bytea"], rows)


def unpack_regions(recipe: Recipe, geometries: Sequence[bytes], embeddings: Sequence[bytes]) -> Regions:
    codes = np.frombuffer(b"".join(embeddings), np.int8).reshape(
        len(geometries), recipe.capacity, recipe.width
    )
    return Regions(np.frombuffer(b"".join(geometries), geometry_type(recipe.capacity)), codes)


def unpack_labels(state: State, records: Sequence[bytes]) -> Array:
    return np.frombuffer(b"".join(records), labels_type(state.recipe.capacity))


def load_columns(session: Session, ids: Sequence[int], *queries: str) -> tuple[list[int], list[list[bytes]]]:
    """The photos that every query has a row for, in the order asked for, and each query's values for them."""
    tables: list[dict[int, bytes]] = [dict(session.rows(query, ids=np.array(ids, int))) for query in queries]
    whole = set(ids).intersection(*tables)
    found = [photo for photo in ids if photo in whole]
    return found, [[table[photo] for photo in found] for table in tables]


def load_labelled(
    session: Session, state: State, ids: Sequence[int], with_labels: bool = True
) -> tuple[list[int], Regions, Array]:
    """The ids, regions and labels of those photos that have them. Labels that aren't read are all unknown."""
    queries = ["geometries", "region_embeddings", *["labels"] * with_labels]
    found, columns = load_columns(session, ids, *queries)
    unknown = np.zeros(len(found), labels_type(state.recipe.capacity))
    labels = unpack_labels(state, columns.pop()) if with_labels else unknown
    return found, unpack_regions(state.recipe, *columns), labels


def load_detections(session: Session, ids: Sequence[int] | Array) -> Detections:
    found: dict[int, bytes] = dict(session.rows("detections", ids=np.asarray(ids, int)))
    return Detections.unpack([found.get(int(photo)) for photo in ids])


def load_analysis(session: Session, state: State, photo_id: int) -> tuple[Analysis, Array]:
    """A stored photo's analysis and labels."""
    rows = session.rows("photo_analysis", id=photo_id)
    if not rows:
        raise no_photo(photo_id)
    width, height, thumbnail, vector, region_map, geometry, embeddings, labels, things = rows[0]
    regions = unpack_regions(state.recipe, [geometry], [embeddings])
    numbers = read_mask(region_map).astype(np.uint8)
    descriptor = vector.to_numpy().astype(np.float16)
    analysis = Analysis(width, height, thumbnail, descriptor, numbers, regions, Detections.unpack([things]))
    return analysis, unpack_labels(state, [labels])


def load_photos(session: Session, ids: Sequence[int]) -> list[Photo]:
    """In the order given, without those whose last file has gone."""
    found = {}
    for photo_id, locations, *fields in session.rows("photos", ids=list(ids)):
        paths = [os.fsdecode(path) for path in locations]
        found[photo_id] = Photo(photo_id, paths[0], paths, *fields)
    return [found[photo_id] for photo_id in ids if photo_id in found]


def no_photo(photo_id: int) -> NotFound:
    return NotFound(f"The collection has no photo number {photo_id}. Its file may have been deleted.")


def sample_photos(
    session: Session, state: State, count: int, also: Sequence[int] = ()
) -> tuple[list[int], Regions, Array]:
    """The ids, regions and labels of up to `count` photos, at random but the same each time, and of some more."""
    return load_labelled(session, state, sorted({*also, *session.column("sample_ids", count=count)}))
