"""SQL views, exports, copies, spare duplicates and notebooks."""

import json
import os
import pickle
import re
import shlex

import numpy as np
import pandas as pd
import psycopg
import pytest
from click.testing import CliRunner
from pictures import encoded, sample, write_samples
from PIL import Image
from pycocotools.coco import COCO
from running import ROOT, cli, cli_json, names

from cbir import BadInput, Collection
from cbir.cli import main


def labelled(photos, photo):
    """What `describe` lists, in a fixed order."""
    return sorted((one.label, *one.box) for one in photos.describe(photo).objects if one.label)


def assert_same(found, wanted):
    assert [one[0] for one in sorted(found)] == [one[0] for one in wanted]
    assert np.allclose([one[1:] for one in sorted(found)], [one[1:] for one in wanted], atol=0.002)


def test_the_views_agree_with_describe_and_follow_the_library(everyday, everyday_ids):
    everyday.patterns.rename("cat", "moggy")
    for photo in everyday_ids.values():
        rows = everyday.sql(f"SELECT label, x0, y0, x1, y1 FROM objects WHERE photo_id = {photo}")
        assert_same([tuple(row.values()) for row in rows], labelled(everyday, photo))
    row, *_ = everyday.sql(
        f"SELECT * FROM objects WHERE 'moggy' = ANY (kinds) AND photo_id = {everyday_ids['cat']}"
    )
    seen = everyday.describe(everyday_ids["cat"])
    (candidate,) = [
        c
        for one in seen.objects
        if one.detection == row["detection"]
        for c in one.candidates
        if c.label == row["label"]
    ]
    assert (row["possibility"], row["necessity"]) == pytest.approx(
        (candidate.possibility, candidate.necessity), abs=0.01
    )
    assert np.allclose(
        json.loads(row["embedding"]), seen._analysis.detections.embeddings[0, row["detection"]], atol=1e-4
    )


def test_the_queries_in_the_docs_find_something(everyday, everyday_ids):
    queries = re.findall(r"```sql\n(SELECT.*?)```", (ROOT / "docs/data.md").read_text(), re.DOTALL)
    assert len(queries) >= 2
    for query in queries:
        rows = cli_json("sql", query.replace("id = 12", f"id = {everyday_ids['cat']}"))
        assert "cat" in rows[0]["path"].rpartition("/")[2]


def test_paths_are_text_whatever_their_bytes(empty, tmp_path):
    folder = write_samples(tmp_path / "photos", [])
    (folder / "Köln 100%.jpg").write_bytes(encoded(sample("cat")))
    (folder / os.fsdecode(b"K\xf6ln.jpg")).write_bytes(encoded(sample("coffee")))
    cli("ingest", folder)
    printed = cli("sql", "SELECT path FROM photos WHERE path LIKE '%ln%'")
    assert "/Köln 100%.jpg" in printed and "/K\\366ln.jpg" in printed
    empty.export(tmp_path / "all.json")
    assert len(COCO(tmp_path / "all.json").imgs) == 2


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM thumbnail",
        "COMMIT; DELETE FROM thumbnail",
        "WITH gone AS (DELETE FROM thumbnail RETURNING 1) SELECT * FROM gone",
        "DO $$ BEGIN SET TRANSACTION READ WRITE; DELETE FROM thumbnail; COMMIT; END $$",
        "SELEC 1",
    ],
)
def test_sql_changes_nothing(photos, query):
    assert "quer" in cli("sql", query, fails=True)
    assert photos.sql("SELECT count(*) FROM thumbnail") == [{"count": 14}]


def test_a_users_view_outlasts_a_restore_and_the_password_is_never_printed(photos, tmp_path):
    assert "p%40ss" not in cli("sql")
    with psycopg.connect(os.environ["CBIR_DATABASE_URL"], autocommit=True) as mine:
        mine.execute(
            "CREATE VIEW walls AS SELECT path FROM cbir.photos JOIN cbir.objects ON photo_id = id WHERE label = 'brick'"
        )
        before = sorted(mine.execute("TABLE walls"))
        cli("backup", tmp_path / "backup")
        cli("restore", tmp_path / "backup", "--replace")
        assert before and sorted(mine.execute("TABLE walls")) == before


def test_the_embedded_server_is_reached_as_printed(home):
    with Collection(), psycopg.connect(shlex.split(cli("sql").splitlines()[0])[1]) as mine:
        assert mine.execute("SELECT count(*) FROM cbir.photos").fetchone() == (0,)


def test_pycocotools_reads_an_export_and_cbir_learns_from_it(everyday, everyday_ids, tmp_path):
    assert "Exported 10 photos" in cli("export", tmp_path / "all.json")
    coco = COCO(tmp_path / "all.json")
    for photo, image in coco.imgs.items():
        size, found = [image["width"], image["height"]] * 2, []
        assert Image.open(image["file_name"]).size == tuple(size[:2])
        for one in coco.imgToAnns[photo]:
            x, y, width, height = one["bbox"]
            found.append(
                (
                    coco.cats[one["category_id"]]["name"],
                    *np.divide([x, y, x + width, y + height], size).round(3),
                )
            )
            assert 0 < coco.annToMask(one).sum() <= 1.1 * width * height
        assert_same(found, labelled(everyday, photo))
    assert everyday.evaluate(tmp_path / "all.json").pixel_accuracy > 0


def test_pandas_reads_a_filtered_export(everyday, tmp_path, monkeypatch):
    monkeypatch.setattr("cbir.exporting.rows.BATCH", 3)
    cli("export", tmp_path / "cats", "--format", "parquet", "--present", "cat")
    table = pd.read_parquet(tmp_path / "cats")
    assert sorted(table.path) == sorted(hit.path for hit in everyday.search(filters={"present": "cat"}))
    assert np.stack(table.descriptor).shape == (4, 944) and table.image_embedding.isna().all()
    cats = [one for objects in table.objects for one in objects if "cat" in one["kinds"]]
    assert len(cats) >= 4 and all(
        np.linalg.norm(one["embedding"]) == pytest.approx(1, abs=1e-3) for one in cats
    )
    assert everyday.export(tmp_path / "cats", "coco", {"taken": 1999}) == 0
    assert COCO(tmp_path / "cats").imgs == {}


def test_an_export_replaces_nothing_but_an_export(photos, tmp_path):
    (theirs := tmp_path / "labels.json").write_text("{}")
    assert "is not an export" in cli("export", theirs, fails=True)
    assert ".parquet" in cli("export", tmp_path / "photos.csv", fails=True)
    assert theirs.read_text() == "{}" and not (tmp_path / "photos.csv").exists()


def test_a_cut_off_list_says_so_and_all_has_every_match(photos):
    for query in ["--present", "grass"], ["grass"]:
        assert "--all" in CliRunner().invoke(main, ["search", *query, "--paths", "--top", "2"]).stderr
        every = cli_json("search", *query, "--all", "--top", "2")
        assert len(every["results"]) >= 5 and not every["more"]
        assert all(hit["score"] >= 0.5 for hit in every["results"])


def test_copies_overwrite_nothing_and_are_made_once(photos, samples, tmp_path):
    (out := tmp_path / "out").mkdir()
    (out / "cat.jpg").write_text("mine")
    for _ in range(2):
        cli("search", "--image", samples / "cat.jpg", "--copy-to", out)
    assert sorted(path.name for path in out.iterdir()) == ["cat (2).jpg", "cat.jpg"]
    assert (out / "cat.jpg").read_text() == "mine"
    assert (out / "cat (2).jpg").read_bytes() == (samples / "cat.jpg").read_bytes()


def test_spare_copies_leave_one_of_each_picture_even_if_files_have_changed(empty, tmp_path):
    folder = write_samples(tmp_path / "photos", ["cat", "coffee"])
    (folder / "small.jpg").write_bytes(encoded(sample("cat").resize((300, 200))))
    for name in "twin", "linked":
        (folder / f"{name}.jpg").write_bytes((folder / "coffee.jpg").read_bytes())
    (folder / "link.jpg").symlink_to(folder / "linked.jpg")
    cli("ingest", folder)
    spare = cli("duplicates", "--print0").split("\0")[:-1]
    assert sorted(spare) == [f"{folder}/{name}.jpg" for name in ("coffee", "small", "twin")]
    assert str(folder / "small.jpg") not in cli("duplicates", "--spare", "--threshold", "1")
    assert "0.8 to 1" in cli("duplicates", "--threshold", "93", fails=True)
    (folder / "cat.jpg").write_bytes(encoded(sample("rocket")))
    assert str(folder / "small.jpg") not in empty.spare_copies()


def test_pil_images_and_arrays_are_examples(photos):
    picture, pixels = sample("rocket"), np.asarray(sample("rocket"))
    for image in picture, picture.convert("P"), pixels, pixels / 255, pixels.astype(int):
        assert names(photos.search(image, top=1)) == ["rocket"]
    assert names(photos.search(examples=[{"image": pixels}], top=1)) == ["rocket"]
    assert photos.describe(pixels[..., 0]).width == picture.width
    with pytest.raises(BadInput, match=r"shape is \(3, 427, 640\)"):
        photos.search(pixels.transpose(2, 0, 1))


def test_a_notebook_shows_pictures_with_outlines_and_names_as_text(photos, ids):
    photos.patterns.rename("brick", "<b>wall")
    hits = photos.search(sketch=[{"label": "<b>wall"}], top=2)
    for shown in hits, hits[0], photos.page(sketch=[{"label": "<b>wall"}]), photos.describe(ids["yard"]):
        page = shown._repr_html_()
        assert (
            "data:image/jpeg" in page and "<polygon" in page and "&lt;b&gt;wall" in page and "<b>" not in page
        )
    assert pickle.loads(pickle.dumps(hits)) == hits
    photos.close()
    assert hits._repr_html_() is None
