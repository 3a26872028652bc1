import gzip
import io
import tarfile
import zipfile

import pytest

from cbir.archives import DAMAGE, members

NAMES = ["PK0.jpg", "1.jpg", "2.jpg", "3.jpg"]


def tar_of(names, form=tarfile.GNU_FORMAT):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w", format=form) as tar:
        for name in names:
            header = tarfile.TarInfo(name)
            header.size, header.mtime = 700, 1.5  # In PAX, a fraction of a second needs an extended header.
            tar.addfile(header, io.BytesIO(name[0].encode() * 700))
    return file.getvalue()


def read(data):
    """The members' names, and what was said of damage."""
    names = []
    try:
        for member in members(io.BytesIO(data)):
            assert len(member.open().read()) == member.size
            names.append(member.name.decode())
    except DAMAGE as error:
        return names, str(error)
    return names, None


@pytest.mark.parametrize("form", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("filler", [b"?", b"\0"])
@pytest.mark.parametrize("lost", NAMES)
def test_a_bad_tar_header_costs_its_own_file_and_is_reported(form, pack, filler, lost):
    data = tar_of(NAMES, form)
    assert read(pack(data)) == (NAMES, None)
    at = data.index(lost.encode())
    names, damage = read(pack(data[:at] + filler * 512 + data[at + 512 :]))
    assert names == [name for name in NAMES if name != lost] and "can't be read" in damage


@pytest.mark.parametrize("extra", [0, 100])
def test_a_tar_that_is_cut_off_between_files_is_reported(extra):
    data = tar_of(NAMES)
    names, damage = read(data[: data.index(b"2.jpg") + extra])
    assert names == NAMES[:2] and "may be missing" in damage


def test_joined_tars_and_files_of_one_name_are_all_read():
    data = tar_of(["a.jpg", "a (2).jpg"]) + tar_of(["./a.jpg", "a.jpg"])
    assert read(data) == (["a.jpg", "a (2).jpg", "a (3).jpg", "a (4).jpg"], None)


@pytest.mark.parametrize(
    ("name", "system", "encoding"),
    [("Köln 写真.jpg", 3, "utf-8"), ("Köln.jpg", 0, "cp437"), ("写真.jpg", 3, None)],
)
def test_zip_names(name, system, encoding):
    """zipfile flags any name that isn't ASCII, so an unflagged one is written over a stand-in."""
    raw = name.encode(encoding or "utf-8")
    entry = zipfile.ZipInfo("x" * len(raw) if encoding else name)
    entry.create_system = system
    with zipfile.ZipFile(file := io.BytesIO(), "w") as zipped:
        zipped.writestr(entry, "photo")
    assert read(file.getvalue().replace(b"x" * len(raw), raw)) == ([name], None)
