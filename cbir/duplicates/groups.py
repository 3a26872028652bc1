"""Groups of near-duplicates, and stacks of results. Descriptors propose the pairs, and pixels decide."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import asdict, replace

from ..arrays import Array
from ..errors import BadInput
from ..photo import Duplicate, Photo
from ..storage.photos import load_photos
from ..storage.session import Session
from .best import agree, best_first, read_candidate
from .files import files_of, holds_data, to_keep
from .linking import TRIES, Linker
from .pairs import LOOSEST, NEAR, alike_pairs, descriptors

BURST_SECONDS, IN_BURST = 3, 0.8  # Photos taken this close together need be only this alike.

Copies = list[Photo]  # Of one picture, the best first.


def duplicate_groups(session: Session, threshold: float | None = None) -> list[list[Duplicate]]:
    """The largest group first. In a group, each picture's best copy is followed by its other copies."""
    if not LOOSEST <= (threshold := NEAR if threshold is None else threshold) <= 1:
        raise BadInput(
            f"The threshold is a similarity from {LOOSEST} to 1, and not {threshold}. The default is {NEAR}."
        )
    groups = [group for pairs in alike_pairs(session, threshold) for group in _groups(session, pairs)]
    grouped = {photo.id for group in groups for copies in group for photo in copies}
    with_identical_files = [photo for photo in session.column("photos_with_copies") if photo not in grouped]
    groups += [[[photo]] for photo in load_photos(session, with_identical_files)]
    listed = [_listed(group) for group in groups]
    return sorted(
        (group for group in listed if sum(len(one.paths) for one in group) > 1), key=len, reverse=True
    )


def stacks(session: Session, photos: Sequence[Photo]) -> list[list[int]]:
    """Among a page of photos, the ids of each burst or set of copies, in the page's order."""
    ids = np.array([photo.id for photo in photos], int)
    scaled = descriptors(session, ids.tolist())
    clocked = [
        photo.taken if photo.taken_from == "EXIF" else None for photo in photos
    ]  # Others may be only a day.
    taken, likeness = np.array(clocked, "datetime64[s]"), scaled @ scaled.T
    in_burst = (np.abs(taken[:, None] - taken) <= np.timedelta64(BURST_SECONDS, "s")) & (likeness >= IN_BURST)
    linker = Linker(session, ids[np.argwhere(np.triu(likeness >= NEAR, 1))])
    linker.join_bursts(ids[np.argwhere(np.triu(in_burst, 1))])
    linker.join_copies()
    linker.join_similar_shots()
    places = {photo: place for place, photo in enumerate(ids.tolist())}
    found = (sorted(stack, key=places.__getitem__) for stack in linker.sets.subsets() if len(stack) > 1)
    return sorted(found, key=len, reverse=True)


def _groups(session: Session, pairs: Array) -> list[list[Copies]]:
    linker = Linker(session, pairs)
    linker.join_copies()
    pictures = [copies for ids in linker.sets.subsets() for copies in _confirmed(session, sorted(ids))]
    linker.regroup([photo.id for photo in copies] for copies in pictures)
    linker.join_similar_shots()
    groups: dict[int, list[Copies]] = {}
    for copies in pictures:
        groups.setdefault(linker.sets[copies[0].id], []).append(copies)
    return list(groups.values())


def _confirmed(session: Session, ids: list[int]) -> Iterator[Copies]:
    """Split photos whose thumbnails agree by their files, so that each copy was checked against its own best."""
    photos = load_photos(session, ids)
    if len(photos) < 2:
        yield from ([photo] for photo in photos)
        return
    left = best_first([read_candidate(session, photo) for photo in photos])
    for _ in range(TRIES):
        if left:
            agrees = [True, *(agree(left[0], other) for other in left[1:])]
            yield [one.photo for one, same in zip(left, agrees, strict=True) if same]
            left = [one for one, same in zip(left, agrees, strict=True) if not same]
    yield from ([one.photo] for one in left)


def _listed(pictures: list[Copies]) -> list[Duplicate]:
    def rank(copies: Copies) -> tuple[bool, int, int, int]:
        return (
            not holds_data(files_of(copies[0])),
            -copies[0].width * copies[0].height,
            -len(copies),
            copies[0].id,
        )

    group: list[Duplicate] = []
    for copies in sorted(pictures, key=rank):
        for photo in copies:
            files, is_best = files_of(photo), photo is copies[0]
            fields = asdict(replace(photo, path=files[0].path, paths=[file.path for file in files]))
            group.append(
                Duplicate(
                    **fields,
                    relation="best" if not group else "similar" if is_best else "copy",
                    copy_of=None if is_best else copies[0].id,
                    files=files,
                    keep=to_keep(files) if is_best else None,
                )
            )
    return group
