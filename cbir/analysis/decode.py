"""Decode a file once, as a viewer shows it: upright, in sRGB, on white, and no larger than is needed."""

import io
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

import numpy as np
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from ..errors import Unreadable
from .readers import open_image

THUMBNAIL_SIDE = 384  # Fills a gallery tile on a dense screen, and 12 megapixels at 1/8 scale still cover it.
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

# Pillow warns of odd metadata, which costs the photo nothing, and of sizes that we refuse ourselves.
warnings.filterwarnings("ignore", module=r"PIL\.")


@dataclass(frozen=True)
class Picture:
    pixels: Image.Image  # RGB, with no metadata
    width: int  # of the upright original
    height: int
    taken: datetime | None


def decode(data: bytes, side: int) -> Picture:
    """The picture in `data`, or its first frame, shrunk so that its longer side is at most `side`."""
    try:
        image, (width, height) = open_image(data)
        scale = min(1, side / max(image.size))
        image.draft(None, (max(1, round(image.width * scale)), max(1, round(image.height * scale))))
        image.load()
        orientation, taken = _metadata(image)
        profile, image = image.info.get("icc_profile"), _in_8_bits(image)
        image.thumbnail((side, side))
        pixels = _on_white(_in_srgb(image, profile), image)
    except Unreadable:
        raise
    except UnidentifiedImageError as error:
        raise Unreadable(
            "the image is damaged or cut off in its header, or of a kind that cbir can't decode"
        ) from error
    except Exception as error:  # Each decoder fails in ways of its own.
        raise Unreadable(
            f"the image is damaged or cut off ({' '.join(str(error).split()) or type(error).__name__})"
        ) from error
    if orientation in TURNS:
        pixels = pixels.transpose(TURNS[orientation])
        width, height = (height, width) if orientation >= 5 else (width, height)
    pixels.info.clear()
    return Picture(pixels, width, height, taken)


def to_jpeg(pixels: Image.Image, side: int = THUMBNAIL_SIDE, quality: int = 80) -> bytes:
    """A JPEG that fits in a square of `side`."""
    if max(pixels.size) > side:
        pixels = pixels.copy()
        pixels.thumbnail((side, side))
    file = io.BytesIO()
    pixels.save(file, "JPEG", quality=quality)
    return file.getvalue()


def _metadata(image: Image.Image) -> tuple[int, datetime | None]:
    """The orientation that is still to be applied, and when the photo was taken. Broken EXIF costs only these."""
    orientation, taken = 1, None
    with suppress(Exception):
        exif = image.getexif()
        if image.format != "JXL" or getattr(image, "jpeg", False):  # Its decoder turns all but a packed JPEG.
            orientation = int(exif.get(ExifTags.Base.Orientation, 1))
    with suppress(Exception):
        tag = ExifTags.Base.DateTimeOriginal
        written = exif.get(tag) or exif.get_ifd(ExifTags.IFD.Exif)[tag]
        taken = datetime.strptime(" ".join(re.findall(r"\d+", written)[:6]), "%Y %m %d %H %M %S")
    return orientation, taken


def _in_8_bits(image: Image.Image) -> Image.Image:
    """As L, LA, RGB, RGBA or CMYK, which all scale smoothly."""
    if image.mode[0] in "IF":
        values = np.asarray(image)
        top = (
            65535
            if image.mode.startswith("I;16")
            else next(t for t in (1, 255, 65535, np.inf) if np.nanmax(values) <= t)
        )
        grey = Image.fromarray(
            np.nan_to_num(values * np.float32(255 / top) + 0.5).clip(0, 255).astype(np.uint8)
        )
        if "transparency" in image.info:
            grey.putalpha(Image.fromarray(values != image.info["transparency"]))
        return grey
    mode = "CMYK" if image.mode == "CMYK" else "L" if image.mode in ("1", "L", "LA") else "RGB"
    mode += "A" * image.has_transparency_data
    return image if image.mode == mode else image.convert(mode)


def _in_srgb(image: Image.Image, profile: object) -> Image.Image:
    opaque = image.convert(image.mode.removesuffix("A"))
    if isinstance(profile, bytes) and (transform := _transform(profile, opaque.mode)):
        return transform.apply(opaque)
    return opaque.convert("RGB")


@lru_cache(maxsize=8)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is broken, or is for another kind of image. Viewers ignore those too."""
    with suppress(ImageCms.PyCMSError, OSError):
        return ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    return None


def _on_white(colours: Image.Image, image: Image.Image) -> Image.Image:
    if not image.mode.endswith("A"):
        return colours
    return Image.composite(colours, Image.new("RGB", colours.size, "white"), image.getchannel("A"))
