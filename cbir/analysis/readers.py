"""Open each format as a Pillow image, without decoding its pixels where that can wait."""

import io
from contextlib import suppress

from PIL import ExifTags, Image

from ..errors import Unreadable
from .formats import MOST_PIXELS, check_size, image_format, why_not_an_image

Image.MAX_IMAGE_PIXELS = MOST_PIXELS  # Pillow's own limit is below what phones produce.

RAW_TURNS = {3: 3, 5: 8, 6: 6}  # From LibRaw's flip to EXIF's orientation.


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
        from .jxl import open_jxl

        return (image := open_jxl(data)), image.size
    try:
        image = Image.open(io.BytesIO(data), formats=["HEIF" if kind == "heic" else kind])
    except Image.DecompressionBombError as error:
        raise Unreadable(f"it has more than the limit of {MOST_PIXELS // 10**6} megapixels") from error
    check_size(*image.size)
    return image, image.size


def _raw_preview(data: bytes) -> tuple[Image.Image, tuple[int, int]] | None:
    import rawpy

    with suppress(rawpy.LibRawError), rawpy.imread(io.BytesIO(data)) as raw:
        preview, sizes = raw.extract_thumb().data, raw.sizes
        image = Image.open(io.BytesIO(preview)) if isinstance(preview, bytes) else Image.fromarray(preview)
        check_size(*image.size)
        image.getexif().setdefault(ExifTags.Base.Orientation, RAW_TURNS.get(sizes.flip, 1))
        return image, (sizes.width, sizes.height)
    return None
