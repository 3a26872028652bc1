"""What a queued file turns out to be. Only an image is read in full."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import IO

from cbir.analysis.formats import HEAD, claims_to_be_image, image_format, why_not_an_image
from cbir.files import MOST_IMAGE_BYTES


@dataclass(frozen=True)
class Outcome:
    location: int
    state: str
    hash: bytes | None = None
    reason: str | None = None
    unread: bool = (
        False  # The file was away, or the fault was ours, so the next scan that sees it tries again.
    )


def read_image(location: int, name: bytes, size: int, open_file: Callable[[], IO[bytes]]) -> bytes | Outcome:
    """The file's bytes if it is an image, or else what to record of it."""
    with open_file() as file:
        head = file.read(HEAD)
        if not image_format(head):
            return failed(location, name, why_not_an_image(head))
        if size > MOST_IMAGE_BYTES:
            return Outcome(
                location, "skipped", reason=f"it is larger than the limit of {MOST_IMAGE_BYTES // 2**20} MiB"
            )
        return head + file.read(max(size - len(head), 0))


def failed(location: int, name: bytes, reason: str, unread: bool = False) -> Outcome:
    """Only a file that claims to be an image is listed as a failure."""
    if claims_to_be_image(name):
        return Outcome(location, "skipped", reason=reason, unread=unread)
    return Outcome(location, "other", unread=unread)
