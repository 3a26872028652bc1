"""Parquet, with a row for each photo. Its objects are a list of records."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
from msgspec.structs import asdict
from pyarrow.parquet import ParquetWriter, read_schema

from ..arrays import Array
from ..recognition.library import Library
from ..recognition.listing import Listed
from ..storage.session import Session
from ..storage.vectors import SIZES, load_vectors
from .rows import Batch, as_text

START = b"PAR1"
TEXTS, VECTOR, EDGES = pa.list_(pa.string()), pa.list_(pa.float32()), ["x0", "y0", "x1", "y1"]
OBJECT = pa.struct(
    {"label": pa.string(), "kinds": TEXTS}
    | dict.fromkeys(["possibility", "necessity", *EDGES], pa.float32())
    | {"embedding": VECTOR}
)
SCHEMA = pa.schema(
    {"id": pa.int64(), "path": pa.string(), "paths": TEXTS, "urls": TEXTS}
    | {"width": pa.int32(), "height": pa.int32(), "size": pa.int64()}
    | {"taken": pa.timestamp("ms"), "taken_from": pa.string(), "title": pa.string(), "caption": pa.string()}
    | {"keywords": TEXTS, "people": TEXTS, "rating": pa.int8(), "camera": pa.string()}
    | {"latitude": pa.float64(), "longitude": pa.float64(), "objects": pa.list_(OBJECT)}
    | dict.fromkeys(SIZES, VECTOR)
)


def write_parquet(session: Session, library: Library, batches: Iterable[Batch], target: Path) -> int:
    photos = 0
    # A dictionary is no use for vectors, whose values hardly repeat.
    with target.open("wb") as file, ParquetWriter(file, SCHEMA, use_dictionary=False) as writer:
        for batch in batches:
            vectors = {kind: load_vectors(session, kind, batch.ids) for kind in SIZES}
            rows = [
                asdict(photo)
                | {"path": as_text(photo.path), "paths": list(map(as_text, photo.paths))}
                | {
                    "objects": [
                        _object(one, batch.detections.embeddings[row], library) for one in batch.objects[row]
                    ]
                }
                | {kind: some[row] if some[row].any() else None for kind, some in vectors.items()}
                for row, photo in enumerate(batch.photos)
            ]
            writer.write_table(pa.Table.from_pylist(rows, SCHEMA))
            photos += len(rows)
    return photos


def _object(one: Listed, embeddings: Array, library: Library) -> dict[str, Any]:
    return {
        "label": one.label,
        "kinds": library.lineage(library.pattern(one.label or "")),
        "possibility": one.possibility,
        "necessity": one.necessity,
        "embedding": None if one.detection is None else embeddings[one.detection],
    } | dict(zip(EDGES, one.box, strict=True))


def is_export(path: Path) -> bool:
    with suppress(pa.ArrowException), path.open("rb") as file:
        return bool(read_schema(file).names == SCHEMA.names)
    return False
