"""What a file is, from its first bytes. Its name only says what it claims to be."""

import re
from collections.abc import Iterator

from ..errors import Unreadable

HEAD = 512  # Bytes that are enough to tell.
MOST_PIXELS = 300_000_000  # The largest phone cameras give 200 million.

SIGNATURES = {
    "jpeg": rb"\xff\xd8\xff",
    "png": rb"\x89PNG\r\n\x1a\n",
    "gif": rb"GIF8[79]a",
    "webp": rb"RIFF....WEBP",
    "bmp": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "tiff": rb"II[*+]\0|MM\0[*+]",  # Many camera RAW files are TIFF too.
    "avif": rb"....ftyp(avi[fs]|(mif1|msf1)(....){1,8}?avi[fs])",
    "heic": rb"....ftyp(hei[cxms]|hev[cxms]|mif1|msf1)",
    "jxl": rb"\xff\x0a|\0\0\0\x0cJXL \r\n\x87\n",
    "raw": rb"IIR[OS]|MMOR|IIU\0|FUJIFILMCCD-RAW|....ftypcrx |II\x1a\0\0\0HEAPCCDR|\0MRM",
}
_SIGNATURE = re.compile(b"|".join(b"(?P<%s>%s)" % (n.encode(), s) for n, s in SIGNATURES.items()), re.DOTALL)
_IMAGE_NAME = re.compile(
    rb"\.(jpe?g|jpe|jfif|mpo|a?png|gif|webp|bmp|tiff?|avif|hei[cf]|hif|jxl"
    rb"|dng|cr[23w]|nef|nrw|arw|sr2|orf|rw2|raf|pef|srw|mrw|3fr|iiq|rwl)\Z",
    re.IGNORECASE,
)


def image_format(head: bytes) -> str | None:
    return match.lastgroup if (match := _SIGNATURE.match(head)) else None


def claims_to_be_image(name: bytes) -> bool:
    return bool(_IMAGE_NAME.search(name))


def why_not_an_image(head: bytes) -> str:
    if not head:
        return "the file is empty"
    if re.search(rb"<(!doctype html|html|head|body|title)\b", head[:HEAD], re.IGNORECASE):
        return "it is a web page, not an image; the download probably failed"
    return "it is not an image in a format that cbir reads"


def check_size(width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise Unreadable(
            f"at {width} × {height}, it has more than the limit of {MOST_PIXELS // 10**6} megapixels"
        )


def boxes(data: bytes) -> Iterator[tuple[bytes, int, int]]:
    """The kind of each box of an ISO container, and where its content starts and ends."""
    at = 0
    while at + 8 <= len(data):
        size = int.from_bytes(data[at : at + 4]) or len(data) - at
        header, size = (16, int.from_bytes(data[at + 8 : at + 16])) if size == 1 else (8, size)
        yield data[at + 4 : at + 8], at + header, at + size
        at += max(size, header)
