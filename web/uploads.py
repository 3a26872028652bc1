"""Pictures from the browser: examples, which stay out of the collection, and dropped photos, which join it."""

import base64
import hashlib
import re
from pathlib import Path

from cbir.analysis.decode import decode, to_jpeg
from cbir.errors import BadInput, NotFound
from cbir.files import naming
from cbir.places import downloads_folder, write_private

from .context import collection

PREFIX = "upload:"
KEPT = 50  # Examples, beside those of saved searches.
SIDE = 1024


def keep_example(data: bytes, file_name: str) -> str:
    """Keep a small copy with no metadata, and return its name."""
    with naming(file_name or None):
        jpeg = to_jpeg(decode(data, SIDE).pixels, SIDE, quality=92)
    name = hashlib.sha256(jpeg).hexdigest()[:24]
    with collection().database.transaction() as session:
        session.run("add_upload", name=name, jpeg=jpeg, kept=KEPT - 1)
    return name


def example(name: str) -> bytes:
    with collection().database.transaction() as session:
        jpeg: bytes | None = session.value("upload", name=name) if re.fullmatch(r"[0-9a-f]+", name) else None
    if jpeg is None:
        raise NotFound("That example picture is no longer kept. Choose it again.")
    return jpeg


def image_bytes(text: str) -> bytes:
    """What an `image` in a request stands for. It is never a path."""
    if text.startswith(PREFIX):
        return example(text.removeprefix(PREFIX))
    try:
        return base64.b64decode("".join(text.rpartition(";base64,")[2].split()), validate=True)
    except ValueError as error:
        raise BadInput("An image in a request is base64, or a form's file. It can't be a path.") from error


def add_photo(data: bytes, name: str) -> Path:
    """Save a dropped photo in the collection's folder, for the daemon to find."""
    with naming(name or None):
        decode(data, 64)
    photos = collection()
    folder = downloads_folder(photos.home)
    folder.mkdir(mode=0o700, exist_ok=True)
    (folder / "dropped").mkdir(exist_ok=True)
    stem, suffix = (re.sub(r"[^\w -]+", "_", part) for part in (Path(name).stem[:40], Path(name).suffix[1:6]))
    path = (
        folder / "dropped" / f"{stem.lstrip('_')}-{hashlib.sha256(data).hexdigest()[:10]}.{suffix or 'jpg'}"
    )
    try:
        write_private(path, data)
    except OSError as error:
        raise BadInput(f"Can't save {name}: {error.strerror}.") from error
    photos.sources.add([folder])
    return path
