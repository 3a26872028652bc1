"""EXIF, IPTC and XMP, read by Exiv2. It is only ever given bytes, since it would fetch a path that is a URL."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

import brotli
import exiv2

from ..analysis.formats import boxes
from ..photo import DateSource
from .dates import parse_date
from .record import Metadata, names, place, text

exiv2.LogMsg.setLevel(exiv2.LogMsg.Level.mute)

# Each field's tags, the most trusted first. Those of XMP go by the last part of their path.
DATES: dict[DateSource, list[str]] = {
    "EXIF": ["Exif.Photo.DateTimeOriginal", "Exif.Image.DateTimeOriginal"],
    "XMP": ["exif:DateTimeOriginal", "photoshop:DateCreated"],
    "EXIF, digitised": ["Exif.Photo.DateTimeDigitized"],
    "XMP, created": ["xmp:CreateDate", "exif:DateTimeDigitized"],
    "GPS": ["Exif.GPSInfo.GPSDateStamp"],
    "EXIF, modified": ["Exif.Image.DateTime"],
}
TITLES = ["dc:title", "Iptc.Application2.ObjectName", "Exif.Image.XPTitle", "photoshop:Headline"]
CAPTIONS = [
    "dc:description",
    "Iptc.Application2.Caption",
    "Exif.Image.ImageDescription",
    "Exif.Image.XPComment",
]
KEYWORDS = ["dc:subject", "Iptc.Application2.Keywords"]
KEYWORD_LISTS = {"Exif.Image.XPKeywords": ";", "lr:hierarchicalSubject": "|", "digiKam:TagsList": "/"}
PEOPLE = ["iptcExt:PersonInImage", "mwg-rs:Name", "MPReg:PersonDisplayName"]
RATINGS = ["xmp:Rating", "Exif.Image.Rating"]
MAKES, MODELS = ["Exif.Image.Make", "tiff:Make"], ["Exif.Image.Model", "tiff:Model"]
MOST_UNPACKED = 2**22
AXES = "GPSLatitude", "GPSLongitude"
EXIF_KEYS = [
    exiv2.ExifKey(key)
    for keys in (*DATES.values(), TITLES, CAPTIONS, KEYWORD_LISTS, RATINGS, MAKES, MODELS,
                 [f"Exif.GPSInfo.{axis}{end}" for axis in AXES for end in ("", "Ref")])
    for key in keys
    if key.startswith("Exif.")
]  # fmt: skip
# Older programs write IPTC and EXIF in Windows's Western code page, whose bytes come as surrogates.
WESTERN = {0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") for byte in range(128, 256)}

Tags = defaultdict[str, list[str]]


def read_tags(data: bytes, is_sidecar: bool = False) -> Metadata | None:
    """From an image file or an XMP file. None if it is neither, or is damaged."""
    tags: Tags = defaultdict(list)
    try:
        image = exiv2.ImageFactory.open(_jxl_tags(data) if data[4:8] == b"JXL " else data)
        image.readMetadata()
        # Exiv2 copies a sidecar's XMP to EXIF and IPTC, and shifts its times to this machine's zone.
        for key, value in [*_xmp(image.xmpData()), *([] if is_sidecar else _exif_and_iptc(image))]:
            tags[key].append(value.translate(WESTERN))
    except exiv2.Exiv2Error, brotli.error, ValueError, OverflowError, RuntimeError, IndexError:
        return None
    return _metadata(tags, is_sidecar)


def _jxl_tags(data: bytes) -> bytes:
    """Its boxes of metadata, unpacked. Exiv2 refuses the compressed EXIF that Pillow's plugin writes."""
    kept = []
    for kind, start, end in boxes(data):
        content = data[start:end] if kind in (b"JXL ", b"ftyp", b"Exif", b"xml ", b"brob") else b""
        if kind == b"brob":
            kind, content = (
                content[:4],
                brotli.Decompressor().process(content[4:], output_buffer_limit=MOST_UNPACKED),
            )
        kept += [(len(content) + 8).to_bytes(4), kind, content] if content else []
    return b"".join(kept)


def _xmp(data: Any) -> Iterator[tuple[str, str]]:
    for datum in data:
        *above, key = datum.key().removeprefix("Xmp.").replace(".", ":").split("/")
        if above and key not in PEOPLE:  # Other nested tags are of other pictures, such as a collage's parts.
            continue
        value = datum.value()
        if isinstance(value, exiv2.LangAltValue):
            yield from ((key, value[code]) for code in sorted(value, key=lambda code: code != "x-default"))
        elif isinstance(value, exiv2.XmpArrayValue):
            yield from ((key, value.toString(n)) for n in range(value.count()))
        elif value.size():
            yield key, value.toString()


def _exif_and_iptc(image: Any) -> Iterator[tuple[str, str]]:
    exif = image.exifData()
    for key in EXIF_KEYS if exif.count() else ():
        if (datum := exif.findKey(key)) != exif.end():
            yield key.key(), datum.print() if ".XP" in key.key() else datum.toString()
    yield from ((datum.key(), datum.toString()) for datum in image.iptcData())


def _metadata(tags: Tags, is_sidecar: bool) -> Metadata:
    def values(keys: list[str]) -> list[str]:
        return [value for key in keys for value in tags[key]]

    written = {source: values(keys) for source, keys in DATES.items()}
    time = "".join(tags["Iptc.Application2.TimeCreated"][:1])
    written["IPTC"] = [f"{day} {time}" for day in tags["Iptc.Application2.DateCreated"]]
    if is_sidecar:
        written["sidecar"] = written.pop("XMP")
    dates = {source: date for source, some in written.items() for date in map(parse_date, some[::-1]) if date}

    make, model = text(values(MAKES)) or "", text(values(MODELS)) or ""
    brand = make.partition(" ")[0]
    camera = model if model.casefold().startswith(brand.casefold()) else f"{brand} {model}".strip()
    # Cameras fill the description with their own names.
    captions = (
        one
        for one in values(CAPTIONS)
        if not (one.isupper() and ((brand and brand.upper() in one) or "CAMERA" in one))
    )
    listed = (
        word
        for key, mark in KEYWORD_LISTS.items()
        for one in tags[key]
        for word in one.split(mark)[-(mark != ";") :]
    )
    ratings = (
        round(float(one)) for one in values(RATINGS) if re.fullmatch(r"(-1|[0-5])(\.0*)?", one.strip())
    )
    return Metadata(
        dates,
        text(values(TITLES)),
        text(captions),
        names([*values(KEYWORDS), *listed]),
        names(values(PEOPLE)),
        next(ratings, None),
        camera or None,
        _place(tags),
    )


def _place(tags: Tags) -> tuple[float, float] | None:
    """EXIF has three fractions and a tag for the side, and XMP has it all in one, as "51,30.5N"."""
    degrees = []
    for axis in AXES:
        written = " ".join(
            tags[f"exif:{axis}"] or tags[f"Exif.GPSInfo.{axis}"] + tags[f"Exif.GPSInfo.{axis}Ref"]
        )
        with suppress(ValueError, ZeroDivisionError, OverflowError):
            if parts := [
                float(Fraction(part)) for part in re.findall(r"[\d./]+", written.replace(" 0/0", ""))[:3]
            ]:
                sign = -1 if re.search("[SW]|^-", written.upper()) else 1
                degrees.append(sign * sum(part / 60**n for n, part in enumerate(parts)))
    return place(*degrees) if len(degrees) == 2 else None
