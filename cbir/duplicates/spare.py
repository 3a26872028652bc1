"""The files that could be deleted with no picture lost."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress

from ..photo import Duplicate
from ..storage.originals import open_regular
from ..storage.session import Session


def spare_paths(session: Session, groups: list[list[Duplicate]]) -> Iterator[str]:
    """Plain files that no listed link points at, and whose picture is in another plain file, as it is or better.

    Scripts delete these. So both files are read, in case either has changed since it was ingested.
    """

    def is_unchanged(path: str, photo: int) -> bool:
        with suppress(OSError), open_regular(os.fsencode(path)) as file:
            return bool(hashlib.sha256(file.read()).digest() == session.value("photo_hash", id=photo))
        return False

    for group in groups:
        kept = {one.id: one.keep for one in group if one.keep and is_unchanged(one.keep, one.id)}
        for photo in group:
            if keep := kept.get(photo.copy_of or photo.id):
                needed = {
                    keep,
                    *(os.path.realpath(one.path) for one in photo.files if one.kind == "symbolic link"),
                }
                plain = (one.path for one in photo.files if one.kind == "file" and one.path not in needed)
                yield from (path for path in plain if is_unchanged(path, photo.id))
