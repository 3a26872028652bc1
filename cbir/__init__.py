"""Content-based image retrieval: find a photo by example, or by sketching what was where."""

import os
import sys
from typing import TYPE_CHECKING, Any

from .errors import BadInput, CbirError, DatabaseAway, NotFound, Unreadable

if TYPE_CHECKING:
    from .collection import Collection

__all__ = ["BadInput", "CbirError", "Collection", "DatabaseAway", "NotFound", "Unreadable"]

if sys.platform == "win32":
    raise SystemExit("cbir runs on Linux and macOS. On Windows, use it inside WSL (wsl --install) or Docker.")

# ONNX Runtime and the Hugging Face hub's clients report usage unless told not to, and they read these as they
# are imported. Workers inherit them.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")


def __getattr__(name: str) -> Any:
    # Imported when asked for, so that `cbir --help` and the workers don't pay for it.
    if name == "Collection":
        from .collection import Collection

        return Collection
    raise AttributeError(name)
