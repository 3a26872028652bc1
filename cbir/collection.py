"""The Python interface: a collection of photos."""

import os
import weakref
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import msgspec
import numpy as np

from .analysis.result import Analysis
from .cataloguing import fill_objects, relabel
from .description import Description, describe
from .errors import CbirError
from .figures import figure
from .files import ImageFile, naming, read_image, whole_path
from .index.cache import Index
from .photo import Duplicate, Photo
from .places import downloads_folder, open_home
from .progress import Progress, quietly
from .query.answer import Hit, Hits, Page
from .query.parsing import parse_query
from .query.request import Query
from .recognition.library import Library
from .recognition.listing import mask_of, outline
from .recognition.scene import Scenes
from .search.browsing import browse
from .search.tracing import trace
from .seeing import analysis_of, see
from .storage import backup
from .storage.database import Database
from .storage.originals import load_original
from .storage.photos import load_photos, no_photo
from .storage.sources import Sources
from .storage.state import State, StateCache, create_state
from .words import Words

if TYPE_CHECKING:
    from .evaluation import Report
    from .teaching.patterns import Patterns


class Status(msgspec.Struct, frozen=True):
    photos: int  # Each copy of a file counts.
    skipped: int
    pending: int
    other_files: int  # Those that don't claim to be images.
    offline: int  # Photos whose disk is away.
    stale_labels: int  # Photos that wait to be relabelled.
    paused: bool
    words: Literal["off", "preparing", "on"]
    words_pending: int  # Photos that text search doesn't cover yet.
    words_problem: str | None
    videos: int  # Among the other files.
    things_pending: int  # Photos that wait for the detector after an upgrade, or with words on, for OWL-ViT.
    library_version: int  # It changes with the library.
    metadata_pending: int  # Photos whose dates, keywords and so on are still to be read.


class Label(msgspec.Struct, frozen=True):
    name: str
    photos: int  # That hold it or one of its descendants.
    origin: str | None = None  # None for a parent with no pattern of its own.
    parent: str | None = None
    synonyms: tuple[str, ...] = ()


class Skipped(msgspec.Struct, frozen=True):
    path: str
    reason: str


class Collection:
    """Opens the collection in `home`, by default CBIR_HOME, and makes it if need be. Threads can share it."""

    def __init__(self, home: str | os.PathLike[str] | None = None, progress: Progress = quietly) -> None:
        self.home, self.progress = open_home(home), progress
        self.database, self.states = Database(self.home), StateCache()
        self.index = Index(self.home / "index")
        self.sources = Sources(self.database)
        self.words = Words(self.database, self.states, progress)
        self.close = weakref.finalize(self, self.database.close)
        with self.database.transaction() as session:
            create_state(session)
        self.sources.follow_home(downloads_folder(self.home))
        fill_objects(self.database, self.states, progress)

    def __enter__(self) -> Collection:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def state(self) -> State:
        with self.database.transaction() as session:
            return self.states.get(session)

    @property
    def patterns(self) -> Patterns:
        from .teaching.patterns import Patterns  # Fitting takes imports that searching can do without.

        return Patterns(self.database, self.states, self.index, self.progress)

    def search(self, image: ImageFile | None = None, **fields: Any) -> list[Hit]:
        """The best photos first. docs/search.md lists the fields. An image, anywhere in them, is an ImageFile."""
        return Hits(self.page(image, **fields).results)

    def page(self, image: ImageFile | None = None, **fields: Any) -> Page:
        """As `search`, with what it takes to ask for the next page."""
        with naming(None if "examples" in fields else image):
            page = self.run(parse_query(fields | {"image": image}, read_image))
        for hit in page.results:
            vars(hit)["draw"] = self._figure
        return page

    def _figure(self, hit: Hit) -> str | None:
        """A hit's thumbnail, with the outlines of what matched. None once the collection is closed."""
        try:
            with self.database.transaction(snapshot=True) as session:
                analysis = analysis_of(session, self.states.get(session), hit.id)
        except CbirError:
            return None
        detected = analysis.detections.masks(0, analysis.region_map.shape)
        matches = [match for match in hit.why.matches if match.regions]
        outlined = [
            (one.name, outline(mask_of(one.detection, one.regions, analysis.region_map, detected)))
            for one in matches
        ]
        return figure(analysis.thumbnail, outlined, f"{hit.score:.2f} {Path(hit.path).name}")

    def run(self, query: Query) -> Page:
        with self.database.transaction(snapshot=True) as session:
            if not query.is_ranked:
                return browse(session, self.states.get(session), query)
            from .search.engine import search  # Numba takes long to import.

            return search(session, self.states.get(session), self.index, query)

    def describe(self, image: ImageFile | int) -> Description:
        """The objects, regions and candidates of any image, or of the collection's photo with that id."""
        return describe(*self._seen(image))

    def sketch_of(self, image: ImageFile | int) -> list[dict[str, Any]]:
        """An image or a photo as a sketch, ready to be edited and searched for."""
        objects = trace(*self._seen(image)[1:], image if isinstance(image, int) else None)
        return [msgspec.to_builtins(one) for one in objects]

    def duplicates(self, threshold: float | None = None) -> list[list[Duplicate]]:
        """Groups of near-duplicates, each with its best copy first. A group of one is a photo with identical files.

        `threshold` is the least similarity of two photos that are compared.
        """
        from .duplicates.groups import duplicate_groups  # SciPy would add a third to every command's start.

        with self.database.transaction(snapshot=True) as session:
            return duplicate_groups(session, threshold)

    def spare_copies(self, threshold: float | None = None) -> list[str]:
        """The paths of the duplicates that could be deleted with no picture lost."""
        from .duplicates.spare import spare_paths

        groups = self.duplicates(threshold)
        with self.database.transaction() as session:
            return list(spare_paths(session, groups))

    def stacks(self, photos: Sequence[Photo]) -> list[list[int]]:
        """The ids of each burst or set of copies among a few hundred photos."""
        from .duplicates.groups import stacks

        with self.database.transaction() as session:
            return stacks(session, photos)

    def _seen(self, image: ImageFile | int) -> tuple[Analysis, Scenes, Library]:
        source = image if isinstance(image, int) else read_image(image)
        with self.database.transaction(snapshot=True) as session:
            state = self.states.get(session)
            with nullcontext() if isinstance(image, int) else naming(image):
                return *see(session, state, source), state.library

    def photo(self, photo_id: int) -> Photo:
        with self.database.transaction() as session:
            found = load_photos(session, [photo_id])
        if not found:
            raise no_photo(photo_id)
        return found[0]

    def thumbnail(self, photo_id: int) -> bytes:
        with self.database.transaction() as session:
            jpeg: bytes | None = session.value("thumbnail", id=photo_id)
        if jpeg is None:
            raise no_photo(photo_id)
        return jpeg

    def original(self, photo_id: int) -> bytes:
        with self.database.transaction() as session:
            return load_original(session, photo_id)

    def labels(self) -> list[Label]:
        """Every name that a sketch can ask for."""
        with self.database.transaction(snapshot=True) as session:
            state = self.states.get(session)
            library, blocks = state.library, self.index.labelled.get(session, state.recipe).values()
        totals = sum(
            (block.counts(library.label_keys) for block in blocks), np.zeros(len(library.labels), int)
        )
        counts = dict(zip(library.labels, totals.tolist(), strict=True))
        return [
            Label(name, counts[name], p.origin, p.parent, p.synonyms)
            if (p := library.find(name))
            else Label(name, counts[name])
            for name in library.labels
        ]

    def evaluate(self, folder: str | os.PathLike[str]) -> Report:
        """Score the patterns and rules on a labelled set."""
        from .datasets.opening import open_dataset
        from .evaluation import Trial, report
        from .teaching.sets import analysed

        state, photos = self.state, open_dataset(folder, "test")
        return report(Trial.of(analysed(photos, len(photos), state.recipe, self.progress)), state.library)

    def export(
        self,
        file: str | os.PathLike[str],
        format: str | None = None,
        filters: Mapping[str, Any] | None = None,
    ) -> int:
        """Write the photos that pass the filters, and their objects, as "coco" or "parquet". Returns how many."""
        from .exporting.export import export

        chosen = parse_query({"filters": filters}).filters
        with self.database.transaction(snapshot=True) as session:
            return export(session, self.states.get(session), whole_path(file), format, chosen, self.progress)

    def sql(self, query: str) -> list[dict[str, Any]]:
        """The rows of a query that only reads. docs/data.md describes the views."""
        columns, rows = self.database.select(query)
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def status(self) -> Status:
        with self.database.transaction() as session:
            return Status(*session.rows("status")[0])

    def skipped(self) -> list[Skipped]:
        with self.database.transaction() as session:
            return [Skipped(os.fsdecode(path), reason) for path, reason in session.rows("skipped")]

    def backup(self, file: str | os.PathLike[str]) -> None:
        backup.back_up(self.database, self.home, whole_path(file))

    def restore(self, file: str | os.PathLike[str], replace: bool = False) -> None:
        backup.restore(self.database, self.home, whole_path(file), replace)
        with self.database.transaction() as session:
            create_state(session)
        self.sources.follow_home(downloads_folder(self.home))
        fill_objects(self.database, self.states, self.progress)
        relabel(self.database, self.states, self.progress)
