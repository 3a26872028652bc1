"""The Python interface: a collection of photos."""

import hashlib
import os
import weakref
from contextlib import suppress
from typing import Any

import msgspec

from .analysis.decode import MOST_BYTES
from .description import Description, describe
from .errors import BadInput, NotFound
from .files import ImageFile, naming, read_file, read_image
from .places import open_home
from .recognition.labelling import label
from .search.engine import Hit, search
from .search.query import Query, parse_query
from .storage.database import Database
from .storage.photos import Photo, load_analysis, load_photos, no_photo
from .storage.state import State, StateCache, create_state


class Status(msgspec.Struct, frozen=True):
    photos: int  # Each copy of a file counts.
    skipped: int
    pending: int
    other_files: int  # Those that don't claim to be images.
    stale_labels: int  # Photos that wait to be relabelled.


class Skipped(msgspec.Struct, frozen=True):
    path: str
    reason: str


class Collection:
    """Opens the collection in `home`, by default CBIR_HOME, and makes it if need be. Threads can share it."""

    def __init__(self, home: str | os.PathLike[str] | None = None) -> None:
        self.home = open_home(home)
        self.database, self.states = Database(self.home), StateCache()
        self.close = weakref.finalize(self, self.database.close)
        with self.database.transaction() as session:
            create_state(session)

    def __enter__(self) -> "Collection":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def state(self) -> State:
        with self.database.transaction() as session:
            return self.states.get(session)

    def search(self, image: ImageFile | None = None, **fields: Any) -> list[Hit]:
        """The best photos first. docs/search.md lists the fields."""
        query = parse_query(fields | {"image": None if image is None else read_image(image)})
        return self.run(query, image)

    def run(self, query: Query, image_name: object = None) -> list[Hit]:
        with naming(image_name), self.database.transaction(snapshot=True) as session:
            return search(session, self.states.get(session), query)

    def describe(self, image: ImageFile | int) -> Description:
        """The regions and candidates of any image, or of the collection's photo with that id."""
        if isinstance(image, int):
            with self.database.transaction(snapshot=True) as session:
                state = self.states.get(session)
                return describe(*load_analysis(session, state, image), state.library)
        from .analysis.analyse import analyse

        state = self.state
        with naming(image):
            analysis = analyse(read_image(image), state.recipe)
        return describe(analysis, label(analysis.regions, state.library), state.library)

    def photo(self, photo_id: int) -> Photo:
        with self.database.transaction() as session:
            found = load_photos(session, [photo_id])
        if not found:
            raise no_photo(photo_id)
        return found[0]

    def gallery(self, after: int = 0, count: int = 100) -> list[Photo]:
        with self.database.transaction() as session:
            return load_photos(session, session.column("gallery", after=after, count=count))

    def thumbnail(self, photo_id: int) -> bytes:
        with self.database.transaction() as session:
            jpeg: bytes | None = session.value("thumbnail", id=photo_id)
        if jpeg is None:
            raise no_photo(photo_id)
        return jpeg

    def original(self, photo_id: int) -> bytes:
        """The photo's file. What lies at its path is checked, so that nothing else is ever handed out."""
        with self.database.transaction() as session:
            places = session.rows("photo_files", id=photo_id)
        for path, digest in places:
            with suppress(BadInput):
                data = read_file(os.fsdecode(path), MOST_BYTES)
                if hashlib.sha256(data).digest() == digest:
                    return data
        raise NotFound(f"The file of photo {photo_id} is not where it was. Is its disk plugged in?")

    def label_counts(self) -> dict[str, int]:
        """How many photos hold each pattern's label."""
        with self.database.transaction() as session:
            library = self.states.get(session).library
            counts: dict[int, int] = dict(session.rows("label_counts"))
        return {pattern.name: counts.get(pattern.id, 0) for pattern in library.patterns}

    def status(self) -> Status:
        with self.database.transaction() as session:
            return Status(*session.rows("status")[0])

    def skipped(self) -> list[Skipped]:
        with self.database.transaction() as session:
            return [Skipped(os.fsdecode(path), reason) for path, reason in session.rows("skipped")]
