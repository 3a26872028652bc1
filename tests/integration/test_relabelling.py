"""A change to the library relabels only the photos that it bears on, and ends as relabelling all would."""

import numpy as np
import pytest
from pictures import HIGH

from cbir import cataloguing
from cbir.recognition.facts import facts_type


def thing(photos, photo, label):
    box = next(one.box for one in photos.describe(photo).objects if label in one.labels)
    return {"photo": photo, "box": box}


CHANGES = {
    "teaching a thing": lambda photos, ids: photos.patterns.teach(
        "my cup", [thing(photos, ids["coffee"], "cup")]
    ),
    "teaching regions": lambda photos, ids: photos.patterns.teach(
        "dusk", [{"photo": ids["rocket"], "box": HIGH}]
    ),
    "narrowing": lambda photos, ids: photos.patterns.teach("cat", [], [thing(photos, ids["cat-cat"], "cat")]),
    "renaming": lambda photos, _: photos.patterns.rename("cat", "moggy"),
    "deleting a thing": lambda photos, _: photos.patterns.delete("motorcycle"),
    "deleting scenery": lambda photos, _: photos.patterns.delete("sky"),
    "deleting a parent": lambda photos, _: photos.patterns.delete("person"),
    "dropping the rules": lambda photos, _: photos.patterns.set_rules("rules = []"),
    "a written pattern": lambda photos, _: photos.patterns.import_(
        '[[pattern]]\nname = "red"\nfeatures = {red = [1, 1]}'
    ),
}


def stored(photos):
    """Each photo's labels, and its objects by their keys. Their order follows the labels' names, and means nothing."""
    for row in photos.sql(
        "SELECT patterns, keys, labelled FROM labelling JOIN object USING (photo_id) ORDER BY photo_id"
    ):
        keys = np.frombuffer(row["keys"], "<i4")
        yield (
            row["patterns"],
            sorted(keys),
            np.frombuffer(row["labelled"], facts_type(20))[keys.argsort(stable=True)],
        )


@pytest.mark.parametrize("change", CHANGES)
def test_it_ends_as_a_whole_relabelling_would(everyday, everyday_ids, change, monkeypatch):
    relabelled, label = [], cataloguing.label_photos
    monkeypatch.setattr(
        cataloguing, "label_photos", lambda *given: (relabelled.extend(given[2]), label(*given))
    )
    CHANGES[change](everyday, everyday_ids)
    assert everyday.status().stale_labels == 0
    if change in ("renaming", "teaching a thing", "deleting a thing"):
        assert len(relabelled) < len(everyday_ids)
    quick = list(stored(everyday))
    with everyday.database.transaction() as session:
        cataloguing.relabel_photos(session, everyday.states, list(everyday_ids.values()))
    for (*one, first), (*other, second) in zip(quick, stored(everyday), strict=True):
        assert one == other
        assert all(np.allclose(first[name], second[name], rtol=0, atol=2) for name in first.dtype.names)
