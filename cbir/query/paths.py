"""Which of a photo's paths a result shows."""

from collections.abc import Sequence

from msgspec.structs import replace

from ..files import whole_path
from ..photo import Photo


def as_found_in(photos: Sequence[Photo], folders: Sequence[str]) -> list[Photo]:
    """The photos, each with its paths under the folders first. The first is `path`, which people act on."""
    prefixes = tuple(str(whole_path(folder)).rstrip("/") + "/" for folder in folders)
    ordered = (sorted(photo.paths, key=lambda path: not path.startswith(prefixes)) for photo in photos)
    return [replace(photo, path=paths[0], paths=paths) for photo, paths in zip(photos, ordered, strict=True)]
