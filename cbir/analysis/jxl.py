"""Open a JPEG XL file."""

import io

from PIL import Image, ImageFile
from pillow_jxl.JpegXLImagePlugin import JXLImageFile

from .formats import boxes, check_size

JXL_RATIOS = [None, (1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1)]


class JxlImage(JXLImageFile):
    def load_prepare(self) -> None:
        """The plugin gives plain tuples, which Pillow no longer takes."""
        self.tile = [ImageFile._Tile(*tile) for tile in self.tile]
        super().load_prepare()


def open_jxl(data: bytes) -> Image.Image:
    check_size(*jxl_size(data))  # The plugin decodes as it opens.
    return JxlImage(io.BytesIO(data))


def jxl_size(data: bytes) -> tuple[int, int]:
    """Width and height, from the SizeHeader at the start of the codestream (ISO/IEC 18181-1)."""
    starts = (start + 4 * (kind == b"jxlp") for kind, start, _ in boxes(data) if kind in (b"jxlc", b"jxlp"))
    if (at := 0 if data.startswith(b"\xff\x0a") else next(starts, None)) is None:
        raise ValueError("no JPEG XL codestream")
    bits = int.from_bytes(data[at + 2 : at + 12], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    def side() -> int:
        return 8 * (take(5) + 1) if is_small else take((9, 13, 18, 30)[take(2)]) + 1

    is_small = take(1)
    height, ratio = side(), JXL_RATIOS[take(3)]
    return height * ratio[0] // ratio[1] if ratio else side(), height
