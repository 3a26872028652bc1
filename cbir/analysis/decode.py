"""Decode a file once, as a viewer shows it: upright, in sRGB, on white, and no larger than is needed."""

import io
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from ..arrays import Array
from ..errors import Unreadable
from .cicp import Cicp, find_cicp
from .colour_spaces import is_srgb, to_srgb
from .faults import Fault
from .formats import image_format
from .jpeg import with_end_marker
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


def decode(data: bytes, side: int) -> Picture:
    """The picture in `data`, or its first frame, shrunk so that its longer side is at most `side`."""
    try:
        image, (width, height) = _loaded(data, side)
        orientation = orientation_of(image)
        profile, cicp = image.info.get("icc_profile"), find_cicp(image, data)
        image = shrunk(_in_8_bits(image), side)
    except Unreadable:
        raise
    except (ImportError, MemoryError) as error:
        raise Fault.of(error) from error
    except UnidentifiedImageError as error:
        raise Unreadable(
            "the image is damaged or cut off in its header, or of a kind that cbir can't decode"
        ) from error
    except Exception as error:  # Each decoder fails in ways of its own.
        raise Unreadable(
            f"the image is damaged or cut off ({' '.join(str(error).split()) or type(error).__name__})"
        ) from error
    pixels = _on_white(_in_srgb(image, profile, cicp), image)
    if orientation in TURNS:
        pixels = pixels.transpose(TURNS[orientation])
        width, height = (height, width) if orientation >= 5 else (width, height)
    pixels.info.clear()
    return Picture(pixels, width, height)


def to_jpeg(pixels: Image.Image, side: int = THUMBNAIL_SIDE, quality: int = 80) -> bytes:
    """A JPEG that fits in a square of `side`."""
    file = io.BytesIO()
    shrunk(pixels, side).save(file, "JPEG", quality=quality)
    return file.getvalue()


def shrunk(image: Image.Image, side: int) -> Image.Image:
    """At most `side` long. Pillow's `thumbnail` would leave nothing of a thin strip."""
    if (scale := side / max(image.size)) >= 1:
        return image
    width, height = (max(1, round(length * scale)) for length in image.size)
    return image.resize((width, height), reducing_gap=2)


def _loaded(data: bytes, side: int) -> tuple[Image.Image, tuple[int, int]]:
    """As `open_image`, with the pixels decoded at the smallest scale that covers `side`."""

    def load(data: bytes) -> tuple[Image.Image, tuple[int, int]]:
        image, size = open_image(data)
        scale = min(1, side / max(image.size))
        image.draft(None, (max(1, round(image.width * scale)), max(1, round(image.height * scale))))
        image.load()
        return image, size

    try:
        return load(data)
    except OSError:
        if image_format(data) == "jpeg" and (mended := with_end_marker(data)):
            return load(mended)
        raise


def orientation_of(image: Image.Image) -> int:
    """The one that is still to be applied. Broken EXIF costs only this."""
    with suppress(Exception):
        if image.format != "JXL" or getattr(image, "jpeg", False):  # Its decoder turns all but a packed JPEG.
            return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    return 1


def _in_8_bits(image: Image.Image) -> Image.Image:
    """As L, LA, RGB, RGBA or CMYK, which all scale smoothly."""
    if image.mode[0] in "IF":
        values = np.asarray(image)
        top = 65535 if image.mode.startswith("I;16") else _white_level(values)
        grey = Image.fromarray(
            np.nan_to_num(values * np.float32(255 / top) + 0.5).clip(0, 255).astype(np.uint8)
        )
        if "transparency" in image.info:
            grey.putalpha(Image.fromarray(values != image.info["transparency"]))
        return grey
    mode = "CMYK" if image.mode == "CMYK" else "L" if image.mode in ("1", "L", "LA") else "RGB"
    mode += "A" * image.has_transparency_data
    return image if image.mode == mode else image.convert(mode)


def _white_level(values: Array) -> float:
    """Floats and 32-bit integers have no fixed range. Take the customary one that the picture fills."""
    finite = values[np.isfinite(values)]
    # A few highlights, or a filter's overshoot, may lie above white.
    bright = float(np.percentile(finite, 99)) if finite.size else 0
    if bright <= 1:
        return 1
    return next((top for top in (255, 65535) if top / 4 <= bright <= top), bright)


def _in_srgb(image: Image.Image, profile: object, cicp: Cicp | None) -> Image.Image:
    opaque = image.convert(image.mode.removesuffix("A"))
    transform = _transform(profile, opaque.mode) if isinstance(profile, bytes) else None
    # A profile says more than a CICP, but it can't describe light that is brighter than white.
    if cicp and not is_srgb(cicp) and (cicp.is_hdr or not transform):
        return Image.fromarray(to_srgb(np.asarray(opaque.convert("RGB")), cicp))
    if transform:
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
