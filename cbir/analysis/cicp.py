"""Find a picture's CICP (ITU-T H.273): the numbers by which newer formats name their colour space."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from PIL import Image

PQ, HLG = 16, 18  # The transfer functions of HDR.


@dataclass(frozen=True)
class Cicp:
    primaries: int
    transfer: int

    @property
    def is_hdr(self) -> bool:
        return self.transfer in (PQ, HLG)


def find_cicp(image: Image.Image, data: bytes) -> Cicp | None:
    """Of the decoders, only HEIC's passes it on. Like any broken metadata, a broken one is ignored."""
    with suppress(LookupError, struct.error):
        if nclx := image.info.get("nclx_profile"):
            return Cicp(nclx["color_primaries"], nclx["transfer_characteristics"])
        if image.format == "AVIF" and (found := _of_avif(data)):
            return found
        if image.format == "PNG" and (found := _of_png(data)):
            return found
        if isinstance(profile := image.info.get("icc_profile"), bytes):
            return _of_profile(profile)
    return None


def _of_profile(profile: bytes) -> Cicp | None:
    """From the `cicp` tag of ICC 4.4, which JPEG XL's decoder writes."""
    count = int.from_bytes(profile[128:132])
    for name, start, _ in struct.iter_unpack(">4sII", profile[132 : 132 + 12 * count]):
        if name == b"cicp":
            return Cicp(profile[start + 8], profile[start + 9])
    return None


def _of_png(data: bytes) -> Cicp | None:
    at = 8
    while True:
        size, name = struct.unpack_from(">I4s", data, at)
        if name == b"cICP":
            return Cicp(data[at + 8], data[at + 9])
        if name == b"IDAT":
            return None
        at += 12 + size


def _of_avif(data: bytes) -> Cicp | None:
    """From the `colr` property of the primary item (ISO/IEC 23008-12). A gain map has others of its own."""
    meta = dict(_boxes(dict(_boxes(memoryview(data)))[b"meta"][4:]))
    primary, item_properties = int.from_bytes(meta[b"pitm"][4:]), dict(_boxes(meta[b"iprp"]))
    properties = dict(enumerate(_boxes(item_properties[b"ipco"]), 1))
    for index in _associations(item_properties[b"ipma"], primary):
        name, content = properties[index]
        if name == b"colr" and bytes(content[:4]) == b"nclx":
            return Cicp(*struct.unpack_from(">HH", content, 4))
    return None


def _associations(ipma: memoryview, item: int) -> list[int]:
    """The indices of an item's properties. The box's version and flags give the widths of its fields."""
    id_bytes, index_bytes, at = 4 if ipma[0] else 2, 2 if ipma[3] & 1 else 1, 8
    while True:
        start = at + id_bytes + 1
        end = start + ipma[start - 1] * index_bytes
        if int.from_bytes(ipma[at : at + id_bytes]) == item:
            fields = (int.from_bytes(ipma[i : i + index_bytes]) for i in range(start, end, index_bytes))
            # The top bit marks a property as essential, and index 0 stands for none.
            return [index for field in fields if (index := field % 2 ** (8 * index_bytes - 1))]
        at = end


def _boxes(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    while len(data) >= 8:
        (size, name), header = struct.unpack_from(">I4s", data), 8
        if size == 1:
            size, header = int.from_bytes(data[8:16]), 16
        if size < header:  # The last box may leave its size out.
            size = len(data)
        yield name, data[header:size]
        data = data[size:]
