"""Where cbir keeps things on disk."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from .errors import BadInput
from .files import whole_path


def cache_folder() -> Path:
    """Downloads, shared by all of one user's collections. Safe to delete."""
    return platformdirs.user_cache_path("cbir", ensure_exists=True)


def open_home(home: str | os.PathLike[str] | None = None) -> Path:
    """The collection's folder, made if need be."""
    path = whole_path(home or os.environ.get("CBIR_HOME") or platformdirs.user_data_path("cbir"))
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A folder with other things in it is not ours to lock up. What we put there is private by itself.
        if not any(path.iterdir()):
            path.chmod(0o700)
    except OSError as error:
        raise BadInput(
            f"Can't keep the collection in {path}: {error.strerror}. Set CBIR_HOME to another folder."
        ) from error
    return path


def outside_database() -> str:
    """The URL of the user's own server. It is empty if the database is the embedded one."""
    return os.environ.get("CBIR_DATABASE_URL", "").strip()


def write_private(path: Path, data: bytes) -> None:
    """Replace a file in one step, readable by its owner only."""
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    with os.fdopen(
        os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NOFOLLOW, 0o600), "wb"
    ) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def open_lock(path: Path) -> int:
    """A descriptor for `flock`, which the system releases however the process ends."""
    return os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait until no other process or thread holds `path`, and hold it."""
    descriptor = open_lock(path)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def downloads_folder(home: Path) -> Path:
    """Photos that were fetched from URLs."""
    return home / "downloads"
