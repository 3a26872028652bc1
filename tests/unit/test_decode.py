import io
import struct
import sys
import tracemalloc
import zlib

import numpy as np
import pillow_heif
import pillow_jxl  # noqa: F401
import pytest
import tifffile
from pictures import encoded, sample
from PIL import ExifTags, Image, ImageCms, PngImagePlugin
from running import public_data

from cbir import Unreadable
from cbir.analysis.analyse import analyse
from cbir.analysis.decode import TURNS, decode
from cbir.analysis.faults import Fault
from cbir.analysis.jxl import jxl_size
from cbir.analysis.recipe import Recipe

pillow_heif.register_heif_opener()
CLEAN = sample("coffee").resize((300, 200))
UNDO = TURNS | {6: TURNS[8], 8: TURNS[6]}


def assert_looks_like(data, wanted=CLEAN, tolerance=5):
    picture = decode(data, 384)
    assert (picture.width, picture.height) == picture.pixels.size == wanted.size
    assert np.abs(np.asarray(picture.pixels, float) - np.asarray(wanted.convert("RGB"))).mean() < tolerance


def turned(orientation, form="JPEG"):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return saved(CLEAN.transpose(UNDO[orientation]), form, exif=exif)


def saved(picture, form, **options):
    picture.save(file := io.BytesIO(), form, **options)
    return file.getvalue()


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF", "JXL"])
def test_each_format_and_its_cut_off_download(form):
    data = saved(CLEAN, form)
    assert_looks_like(data)
    with pytest.raises(Unreadable, match="cut off"):
        decode(data[: len(data) // 2], 384)


JPEG_KINDS = [{}, {"progressive": True}, {"restart_marker_rows": 1}, {"optimize": True, "subsampling": 0}]


@pytest.mark.parametrize("options", JPEG_KINDS)
@pytest.mark.parametrize("trailer", [b"", b"\xff", b"\0\0maker's notes\xff\xc4\0\1SEFT"])
def test_a_jpeg_that_lacks_only_its_end_marker_is_read(options, trailer):
    data = saved(CLEAN, "JPEG", **options)
    assert decode(data[:-2] + trailer, 384).pixels == decode(data, 384).pixels


@pytest.mark.parametrize("options", JPEG_KINDS)
def test_a_jpeg_that_lacks_more_is_refused(options):
    data = saved(CLEAN, "JPEG", **options)
    markers = [at for at in range(4, len(data) - 2) if data[at] == 0xFF and data[at + 1]]
    for length in *markers, *range(700, len(data) - 80, 397), len(data) - 80:
        with pytest.raises(Unreadable, match="cut off"):
            decode(data[:length], 64)


@pytest.mark.parametrize("white", [1, 255, 65535])
@pytest.mark.parametrize("highlight", [1.02, 40, np.inf, np.nan])
def test_a_highlight_does_not_darken_a_float_tiff(white, highlight):
    values = np.asarray(CLEAN.convert("L"), np.float32) * (white / 255)
    values[0, 0] = white * highlight
    assert_looks_like(saved(Image.fromarray(values), "TIFF"), CLEAN.convert("L"), 0.1)


def tagged(colour, form, primaries, transfer):
    """A flat picture whose CICP names its colour space."""
    picture = Image.new("RGB", (64, 64), colour)
    if form == "HEIF":
        return saved(picture, form, quality=95, color_primaries=primaries, transfer_characteristics=transfer)
    if form == "AVIF":
        data = saved(picture, form, quality=100)
        at = data.index(b"colrnclx") + 8
        return data[:at] + struct.pack(">HH", primaries, transfer) + data[at + 4 :]
    cicp = bytes([primaries, transfer, 0, 1])
    if form == "ICC":
        profile = bytes(128) + struct.pack(">I4sII4s4x", 1, b"cicp", 144, 12, b"cicp") + cicp
        return saved(picture, "PNG", icc_profile=profile)
    (chunks := PngImagePlugin.PngInfo()).add(b"cICP", cicp)
    return saved(picture, form, pnginfo=chunks)


@pytest.mark.parametrize("form", ["HEIF", "AVIF", "PNG", "ICC"])
@pytest.mark.parametrize(
    ("colour", "primaries", "transfer", "shown"),
    [
        ((200, 90, 40), 1, 13, (200, 90, 40)),
        ((200, 90, 40), 2, 2, (200, 90, 40)),
        ((187, 97, 53), 12, 13, (200, 90, 40)),  # Display P3.
        ((97, 97, 97), 9, 16, (100, 100, 100)),  # PQ: 26 cd/m², BT.2408's grey card, is 0.128 of white.
        ((97, 97, 97), 9, 18, (100, 100, 100)),  # HLG puts that card at 38% too.
        ((148, 148, 148), 9, 16, (225, 225, 225)),  # Reference white leaves room for highlights.
        ((191, 191, 191), 9, 18, (225, 225, 225)),
        ((255, 255, 255), 9, 16, (255, 255, 255)),
    ],
)
def test_wide_gamut_and_hdr_are_shown_in_srgb(form, colour, primaries, transfer, shown):
    assert decode(tagged(colour, form, primaries, transfer), 64).pixels.getpixel((9, 9)) == pytest.approx(
        shown, abs=3
    )


def test_a_missing_decoder_is_not_called_damage(monkeypatch):
    data = saved(CLEAN, "HEIF")
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(Fault, match="may be sound"):
        decode(data, 384)


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_every_orientation(form):
    for orientation in TURNS:
        assert_looks_like(turned(orientation, form))


def test_a_turned_jpeg_packed_as_jpeg_xl(tmp_path):
    (tmp_path / "turned.jpg").write_bytes(turned(6))
    data = saved(Image.open(tmp_path / "turned.jpg"), "JXL", lossless_jpeg=True)
    assert_looks_like(data)
    assert jxl_size(data) == (200, 300)


@pytest.mark.parametrize("size", [(8, 16), (300, 200), (640, 360), (9001, 7)])
def test_a_jpeg_xl_files_size_is_read_from_its_header(size):
    assert jxl_size(saved(Image.new("L", size), "JXL", effort=1)) == size


def test_cmyk_16_bits_and_transparency():
    assert_looks_like(encoded(CLEAN.convert("CMYK")))
    assert_looks_like(
        saved(Image.fromarray(np.asarray(CLEAN.convert("L"), np.uint16) * 257), "PNG"),
        CLEAN.convert("L"),
        0.01,
    )
    assert_looks_like(
        saved(Image.new("RGBA", (9, 9), (0, 0, 255, 51)), "PNG"), Image.new("RGB", (9, 9), (204, 204, 255)), 1
    )


def test_a_colour_profile_is_applied():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    assert_looks_like(saved(Image.merge("RGB", CLEAN.split()[::-1]), "PNG", icc_profile=swapped), tolerance=1)


@pytest.mark.parametrize(
    "metadata",
    [
        {"icc_profile": b"junk" * 40},
        {"exif": b"Exif\0\0II*\0\xff\xff\xff\x7f"},
        {"exif": b"Exif\0\0nonsense"},
        {"xmp": b"<\xff"},
    ],
)
def test_broken_metadata_never_costs_the_photo(metadata):
    assert_looks_like(encoded(CLEAN, **metadata))


def test_a_raw_file_is_read_through_its_preview():
    lying = CLEAN.transpose(UNDO[6])
    dng = [(50706, "B", 4, (1, 4, 0, 0)), (271, "s", 0, "Maker"), (272, "s", 0, "Model"), (274, "H", 1, 6)]
    mosaic = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    with tifffile.TiffWriter(file := io.BytesIO()) as tiff:
        tiff.write(
            iter([encoded(lying)]),
            shape=(300, 200, 3),
            dtype="u1",
            compression="zlib",
            rowsperstrip=300,
            photometric="rgb",
            subfiletype=1,
            subifds=1,
            extratags=dng,
        )
        tiff.write(np.zeros((600, 400), np.uint16), photometric="cfa", extratags=mosaic)
    file.seek(0)
    tifffile.TiffFile(file).pages[0].tags["Compression"].overwrite(7)  # The strip is a JPEG as it stands.
    picture = decode(file.getvalue(), 384)
    assert (picture.width, picture.height) == (600, 400)
    assert np.abs(np.asarray(picture.pixels, float) - np.asarray(CLEAN)).mean() < 5


@pytest.mark.parametrize("side", [18_000, 100_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    data = bytearray(saved(CLEAN, "PNG"))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    tracemalloc.start()
    with pytest.raises(Unreadable, match="limit of 300 megapixels"):
        decode(bytes(data), 384)
    assert tracemalloc.get_traced_memory()[1] < 10**7
    tracemalloc.stop()


def test_a_200_megapixel_photo_is_within_the_limit():
    assert decode(saved(Image.new("L", (16320, 12240)), "JPEG"), 384).pixels.size == (384, 288)


@pytest.mark.parametrize("recipe", [Recipe(), Recipe("none", "waterfall"), Recipe("none", "layers")])
@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (2, 3000)])
def test_flat_pictures_of_odd_shapes_are_analysed(size, recipe):
    analysis = analyse(saved(Image.new("RGB", size), "PNG"), recipe)
    assert np.isfinite(analysis.descriptor).all() and np.isfinite(analysis.regions.features).all()
    assert analysis.regions.area.sum() == pytest.approx(1, abs=0.01)


def test_every_public_sample_is_read():
    files = [path for path in public_data("formats").glob("*/*") if path.parent.name != "licences"]
    assert len(files) > 250 and all(min(decode(path.read_bytes(), 64).pixels.size) > 0 for path in files)
