"""Several photos' files as one zip, which is written as it is sent."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from cbir.collection import Collection
from cbir.errors import NotFound
from cbir.photo import Photo
from cbir.recognition.names import tidy


class Outbox(io.RawIOBase):
    """What has been written and not yet sent. It can't seek, so the zip is laid out for streaming."""

    def __init__(self) -> None:
        self.parts: list[bytes] = []

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.parts.append(bytes(data))
        return len(data)


def file_name(photo: Photo) -> str:
    return tidy(Path(photo.path).name).replace("\\", "_") or "photo"


def zipped(collection: Collection, photos: Sequence[Photo]) -> Iterator[bytes]:
    """The paths of any files that are away are listed in missing.txt."""
    outbox, taken, missing = Outbox(), {"missing.txt"}, []
    with zipfile.ZipFile(outbox, "w") as archive:
        for photo in photos:
            name = file_name(photo)
            while name.casefold() in taken:
                name = f"{photo.id} {name}"
            taken.add(name.casefold())
            try:
                archive.writestr(name, collection.original(photo.id))
            except NotFound:
                missing.append(photo.path)
            yield from outbox.parts
            outbox.parts = []
        if missing:
            archive.writestr("missing.txt", "\n".join(missing).encode(errors="backslashreplace"))
    yield from outbox.parts
