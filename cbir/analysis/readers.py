"""Open each format as a Pillow image, without decoding its pixels where that can wait."""

import io
from contextlib import suppress

from PIL import ExifTags, Image

from ..errors import Unreadable
from .formats import MOST_PIXELS, image_format, why_not_an_image

Image.MAX_IMAGE_PIXELS = MOST_PIXELS  # Pillow's own limit is below what phones produce.

RAW_TURNS = {3: 3, 5: 8, 6: 6}  # From LibRaw's flip to EXIF's orientation.
JXL_RATIOS = [None, (1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1)]


def open_image(data: bytes) -> tuple[Image.Image, tuple[int, int]]:
    """The image, and the size of the picture that it stands for, before any turning."""
    kind = image_format(data)
    if kind is None:
        raise Unreadable(why_not_an_image(data))
    if kind in ("raw", "tiff") and (preview := _raw_preview(data)):
        return preview
    if kind == "raw":
        raise Unreadable("it is a camera RAW file with no preview that cbir can read")
    if kind == "heic":
        import pillow_heif

        pillow_heif.register_heif_opener(decode_threads=1)
    elif kind == "jxl":
        import pillow_jxl  # noqa: F401  Importing registers it.

        check_size(*jxl_size(data))  # This plugin decodes as it opens.
    try:
        image = Image.open(io.BytesIO(data), formats=["HEIF" if kind == "heic" else kind])
    except Image.DecompressionBombError as error:
        raise Unreadable(f"it has more than the limit of {MOST_PIXELS // 10**6} megapixels") from error
    check_size(*image.size)
    return image, image.size


def check_size(width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise Unreadable(
            f"at {width} × {height}, it has more than the limit of {MOST_PIXELS // 10**6} megapixels"
        )


def _raw_preview(data: bytes) -> tuple[Image.Image, tuple[int, int]] | None:
    import rawpy

    with suppress(rawpy.LibRawError), rawpy.imread(io.BytesIO(data)) as raw:
        preview, sizes = raw.extract_thumb().data, raw.sizes
        image = Image.open(io.BytesIO(preview)) if isinstance(preview, bytes) else Image.fromarray(preview)
        check_size(*image.size)
        exif = image.getexif()
        exif.setdefault(ExifTags.Base.Orientation, RAW_TURNS.get(sizes.flip, 1))
        if (taken := raw.other.timestamp) and taken.year > 1970:
            exif.setdefault(ExifTags.Base.DateTimeOriginal, f"{taken:%Y:%m:%d %H:%M:%S}")
        return image, (sizes.width, sizes.height)
    return None


def jxl_size(data: bytes) -> tuple[int, int]:
    """Width and height, from the SizeHeader at the start of the codestream (ISO/IEC 18181-1)."""
    at = 0
    while data[at : at + 2] != b"\xff\x0a":  # Walk the container's boxes.
        size, kind = int.from_bytes(data[at : at + 4]), data[at + 4 : at + 8]
        header = 16 if size == 1 else 8
        step = {b"jxlc": header, b"jxlp": header + 4}.get(
            kind, int.from_bytes(data[at + 8 : at + 16]) if size == 1 else size
        )
        if step < 8:
            raise ValueError("no JPEG XL codestream")
        at += step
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
