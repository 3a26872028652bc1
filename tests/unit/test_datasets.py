import io
import json
from pathlib import Path

import labelling_tools as tools
import numpy as np
import pytest
from labelling_tools import FORMATS, PHOTOS, picture, write
from pictures import encoded
from PIL import ExifTags, Image

from cbir import BadInput
from cbir.datasets.opening import open_dataset


def read(path, purpose="train"):
    return {Path(photo.title).stem: photo for photo in open_dataset(path, purpose)}


def assert_is_the_set(photos):
    assert photos.keys() == PHOTOS.keys()
    for name, objects in PHOTOS.items():
        assert photos[name].data == picture(name)
        assert [kind for kind, _ in photos[name].boxes] == [kind for kind, _ in objects]
        for (_, box), (_, pixels) in zip(photos[name].boxes, objects, strict=True):
            assert box * [320, 240, 320, 240] == pytest.approx(pixels, abs=1.01)


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_gives_the_same_objects(tmp_path, form):
    FORMATS[form](tmp_path)
    assert_is_the_set(read(tmp_path))


def test_several_formats_are_named_and_naming_one_settles_it(tmp_path):
    tools.coco(tmp_path, split="images")
    tools.yolo(tmp_path, "images", "labels")
    with pytest.raises(BadInput, match=r"several formats: COCO \(.*json\), YOLO"):
        read(tmp_path)
    for one in "annotations/instances_images.json", "annotations", "labels", "data.yaml":
        assert_is_the_set(read(tmp_path / one))


def test_teaching_and_scoring_never_share_a_split(tmp_path):
    for split in "train2017", "val2017":
        tools.coco(tmp_path / "coco", split=split)
        tools.yolo(tmp_path / "yolo", f"images/{split}", f"labels/{split}")
        write(tmp_path / f"folders/{split[:-4]}/wall/a.jpg", picture("a"))
    for form in "coco", "yolo", "folders":
        for purpose, split in ("train", "/train"), ("test", "/val"):
            assert all(split in photo.title for photo in read(tmp_path / form, purpose).values())
    tools.voc(tmp_path / "voc")
    write(tmp_path / "voc/ImageSets/Main/train.txt", "a\nb\n")
    write(tmp_path / "voc/ImageSets/Main/val.txt", "c\n")
    assert [list(read(tmp_path / "voc", purpose)) for purpose in ("train", "test")] == [["a", "b"], ["c"]]


def test_vocs_masks_are_used_where_it_has_them(tmp_path):
    tools.voc(tmp_path)
    mask = np.full((240, 320), 255, np.uint8)
    mask[60:120, 16:112] = 1
    write(tmp_path / "SegmentationObject/a.png", encoded(Image.fromarray(mask).convert("P"), "PNG"))
    assert ((read(tmp_path)["a"].mask == 1) == (mask == 1)).all()


def test_boxes_that_were_drawn_without_exifs_rotation_are_turned(tmp_path):
    tools.coco(tmp_path)
    (exif := Image.Exif())[ExifTags.Base.Orientation] = 6
    write(tmp_path / "train2017/a.jpg", encoded(Image.open(io.BytesIO(picture("a"))), exif=exif))
    assert read(tmp_path)["a"].boxes[0][1] == pytest.approx([0.25, 0.05, 0.75, 0.35], abs=0.01)


@pytest.mark.parametrize(
    ("form", "file", "content", "said"),
    [
        ("YOLO", "labels/train/a.txt", "0 .5 .5 .1 .1\n2 .5 .5 .1 .1", "Line 2 of .*a.txt, .* isn't named"),
        ("YOLO", "labels/train/a.txt", "0 160 120 30 30", "in pixels"),
        ("YOLO", "labels/train/a.txt", "0 0,5 0,5 0,1 0,1", "is not a class's number"),
        ("YOLO", "data.yaml", None, "no data.yaml or classes.txt"),
        ("YOLO", "other.yaml", "names: [x, y]", "name different classes"),
        ("COCO boxes", "train2017/b.jpg", None, "image b.jpg, which is not under"),
        (
            "COCO boxes",
            "more_train.json",
            json.dumps({"annotations": [], "categories": []}),
            "several COCO files",
        ),
        ("Pascal VOC", "Annotations/a.xml", " ", "a.xml is empty"),
        ("Pascal VOC", "Annotations/a.xml", "<annotation><object>", "Can't read .*a.xml"),
        ("LabelMe", "json/a.json", '{"shapes": [{"label": "x"}]}', "'points' is missing"),
        (None, "loose.jpg", "x", "isn't directly in a folder for a class"),
    ],
)
def test_a_faulty_or_ambiguous_set_is_told_why(tmp_path, form, file, content, said):
    FORMATS.get(form, lambda _: None)(tmp_path)
    write(tmp_path / file, content) if content else (tmp_path / file).unlink()
    with pytest.raises(BadInput, match=said):
        read(tmp_path)
