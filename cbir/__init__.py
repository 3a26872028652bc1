"""Content-based image retrieval: find a photo by example, or by sketching what was where."""

import sys
from typing import TYPE_CHECKING, Any

from .errors import BadInput, CbirError, DatabaseAway, NotFound, Unreadable

if TYPE_CHECKING:
    from .collection import Collection

__all__ = ["BadInput", "CbirError", "Collection", "DatabaseAway", "NotFound", "Unreadable"]

if sys.platform == "win32":
    raise SystemExit("cbir runs on Linux and macOS. On Windows, use it inside WSL (wsl --install) or Docker.")


def __getattr__(name: str) -> Any:
    # Imported when asked for, so that `cbir --help` and the workers don't pay for it.
    if name == "Collection":
        from .collection import Collection

        return Collection
    raise AttributeError(name)
