"""Decode a file once: upright, in sRGB, and no larger than the analysis needs."""

import io
from dataclasses import dataclass
from datetime import datetime

from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from ..errors import Unreadable

MOST_BYTES = 2**29  # 512 MiB
THUMBNAIL_SIDE = 384  # Fills a gallery tile on a dense screen, and 12 megapixels at 1/8 scale still cover it.


@dataclass(frozen=True)
class Picture:
    pixels: Image.Image  # RGB, with no metadata
    width: int  # of the upright original
    height: int
    taken: datetime | None


def decode(data: bytes, side: int) -> Picture:
    """The photo in `data`, shrunk so that its longer side is at most `side`."""
    if not data:
        raise Unreadable("the file is empty")
    try:
        image: Image.Image = Image.open(io.BytesIO(data))
        width, height = image.size
        exif = image.getexif()
        if exif.get(ExifTags.Base.Orientation) in (5, 6, 7, 8):
            width, height = height, width
        image.thumbnail((side, side), reducing_gap=1.0)
        pixels = _to_srgb(ImageOps.exif_transpose(image))
    except UnidentifiedImageError as error:
        raise Unreadable("not an image in a format that cbir reads") from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise Unreadable(f"the image is damaged or cut off ({error})") from error
    pixels.info.clear()
    return Picture(pixels, width, height, _taken(exif))


def to_jpeg(pixels: Image.Image, side: int = THUMBNAIL_SIDE, quality: int = 80) -> bytes:
    """A JPEG that fits in a square of `side`."""
    if max(pixels.size) > side:
        pixels = pixels.copy()
        pixels.thumbnail((side, side))
    file = io.BytesIO()
    pixels.save(file, "JPEG", quality=quality)
    return file.getvalue()


def _to_srgb(image: Image.Image) -> Image.Image:
    if profile := image.info.get("icc_profile"):
        srgb = ImageCms.createProfile("sRGB")
        image = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
    return image.convert("RGB")


def _taken(exif: Image.Exif) -> datetime | None:
    written = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal)
    try:
        return datetime.strptime(str(written)[:19], "%Y:%m:%d %H:%M:%S")
    except ValueError:
        return None
