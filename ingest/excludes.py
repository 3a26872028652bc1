"""What a scan leaves out."""

import fnmatch
import os
import re
from collections.abc import Callable, Sequence

# Other programs' thumbnails, caches, snapshots and trash, and downloads that are still under way.
DEFAULT = (
    *(
        ".thumbnails",
        ".thumbs",
        "@eaDir",
        ".@__thumb",
        "*.lrdata",
        "*.cocatalog",
        ".picasaoriginals",
        ".cache",
    ),
    *(
        ".Trash",
        ".Trash-*",
        ".Trashes",
        ".trashed-*",
        "$RECYCLE.BIN",
        "#recycle",
        "@Recycle",
        ".recycle",
        ".dtrash",
    ),
    *("#snapshot", ".snapshots", ".stversions", ".git", "lost+found", "System Volume Information"),
    *("__MACOSX", ".AppleDouble", "._*", "*.part", "*.partial", "*.crdownload", "*.download", ".syncthing.*"),
    *(".photoprism", ".ppstorage", "@Transcode", ".dropbox.cache", ".SynologyWorkingDirectory", "RECYCLER"),
    *("@Recently-Snapshot", "@sharesnap", ".snapshot", ".zfs", ".DocumentRevisions-V100", ".TemporaryItems"),
    *(".local/share/Trash", "*.photoslibrary/resources", ".sync/Archive"),
)


class Excludes:
    """A pattern with no slash matches a name. One with a slash matches the end of a path. Case doesn't count."""

    def __init__(self, patterns: Sequence[str]) -> None:
        every = [pattern.removeprefix("./").strip("/") for pattern in (*DEFAULT, *patterns)]
        self._name = _compiled([pattern for pattern in every if "/" not in pattern])
        self._path = _compiled([f"*/{pattern.removeprefix('**/')}" for pattern in every if "/" in pattern])
        self._has_own_paths = any("/" in pattern for pattern in every[len(DEFAULT) :])

    def match(self, path: bytes, name: bytes, is_folder: bool) -> bool:
        return bool(self._name(name) or ((is_folder or self._has_own_paths) and self._path(path)))

    def match_below(self, top: bytes, relative: bytes) -> bool:
        """Whether a path below `top`, or any folder on the way to it, is left out."""
        for name in filter(None, relative.split(b"/")):
            top = top.rstrip(b"/") + b"/" + name
            if self.match(top, name, True):
                return True
        return False


def _compiled(patterns: list[str]) -> Callable[[bytes], re.Match[bytes] | None]:
    return re.compile(os.fsencode("|".join(map(fnmatch.translate, patterns))), re.IGNORECASE).match
