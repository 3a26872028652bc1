"""Keep saved searches on the objects that they marked, when a picture's regions are numbered anew."""

import json
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Array
from ..recognition.corrections import marked_regions
from ..recognition.parts import box_mask
from ..storage.session import Session

if TYPE_CHECKING:
    from ..analysis.alignment import Alignment

Example = dict[str, Any]  # As the query's JSON has it: a `photo` or an `image`, with `regions` or a `box`.


def revise_examples(session: Session, revise: Callable[[Example], None]) -> None:
    """Let `revise` change, in place, each example of a saved search that marks an object."""
    for name, _, text in session.rows("saved_searches"):
        query = json.loads(text)
        for example in _marking(query):
            revise(example)
        if json.dumps(query) != text:
            session.run("revise_saved_search", name=name, query=json.dumps(query))


def follow_object(example: Example, old_map: Array, new_map: Array, moved: Alignment | None = None) -> None:
    """Mark in the new region map what the example marked in the old. If that was cropped away, nothing is marked."""
    if example.get("regions"):
        field, mask = "regions", np.isin(old_map, np.array(example["regions"], int))
    else:
        field, mask = "box", box_mask(np.array(example["box"], float).tolist(), old_map.shape)
    carried = moved.carry(mask) if moved else mask
    if not carried.any():
        del example[field]
        example.pop("colour", None)
    elif field == "regions":
        example[field] = np.flatnonzero(marked_regions(new_map, carried, int(new_map.max()) + 1)).tolist()
    elif carried is not mask:
        cells = np.argwhere(carried)[:, ::-1]
        corners = np.append(cells.min(axis=0), cells.max(axis=0) + 1) / (carried.shape[::-1] * 2)
        example[field] = corners.round(3).tolist()


def _marking(value: Any) -> Iterator[Example]:
    if isinstance(value, dict):
        if (value.get("photo") or value.get("image")) and (value.get("regions") or value.get("box")):
            yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _marking(item)
