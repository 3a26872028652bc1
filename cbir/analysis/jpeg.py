"""Tell a JPEG that lacks only its end marker, as some phones' panoramas do, from one that is cut off."""

import hashlib
import io
import re
from itertools import product

from PIL import Image

END_OF_IMAGE = b"\xff\xd9"
START_OF_FRAME, START_OF_SCAN = (0xC0, 0xC1, 0xC2, 0xC9, 0xCA), 0xDA  # ITU-T T.81, table B.1.
# In a scan's data, 0xFF is followed only by a stuffed zero or by the number of a restart marker.
MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
HOLE = bytes(4096)  # A file that ends so was given its size in advance, and never filled.


def with_end_marker(data: bytes) -> bytes | None:
    """The JPEG with an end marker after its last scan, or None if any of the picture is missing.

    libjpeg makes up what is missing before an end marker, and Pillow doesn't pass its warning on. So the
    data is decoded with two different paddings. If the pictures agree, the decoder needed neither.
    """
    end = _end_of_last_scan(data)
    if end is None or data.endswith(HOLE, 0, end):
        return None
    body = data[:end].rstrip(b"\xff")  # Half of the marker may be there.
    is_whole = _digest(body + _padding(b"\x00")) == _digest(body + _padding(b"\xa5"))
    return body + END_OF_IMAGE if is_whole else None


def _end_of_last_scan(data: bytes) -> int | None:
    """None unless the scans' headers cover every coefficient of every component, down to its last bit."""
    at, lacking = 2, set[tuple[int, int]]()
    while found := MARKER.search(data, at):
        at = found.end() + int.from_bytes(data[found.end() : found.end() + 2])
        marker, segment = found[0][1], data[found.end() + 2 : at]
        if at > len(data):
            break
        if marker in START_OF_FRAME:
            is_progressive, lacking = marker & 3 == 2, set(product(segment[6::3], range(64)))
        elif marker == START_OF_SCAN and lacking:
            first, last, approximation = segment[-3:] if is_progressive else (0, 63, 0)
            if approximation & 0x0F == 0:
                lacking -= set(product(segment[1:-3:2], range(first, last + 1)))
            if not lacking:
                return found.start() if (found := MARKER.search(data, at)) else len(data)
    return None


def _padding(byte: bytes) -> bytes:
    """With each restart marker in turn, since data that is cut off just before one goes on only after it."""
    return b"".join(byte * 64 + bytes([0xFF, restart]) for restart in range(0xD0, 0xD8)) * 2 + END_OF_IMAGE


def _digest(data: bytes) -> bytes:
    image = Image.open(io.BytesIO(data), formats=["JPEG"])
    # The last scan of a progressive JPEG adds fine detail, which only shows at full size.
    if not image.info.get("progressive"):
        image.draft(None, (1, 1))
    return hashlib.sha256(image.tobytes()).digest()
