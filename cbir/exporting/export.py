"""Write an export, whole or not at all."""

import tempfile
from pathlib import Path

from ..errors import BadInput
from ..progress import Progress
from ..query.request import Filters
from ..storage.session import Session
from ..storage.state import State
from . import coco, parquet
from .rows import batches

WRITERS = {"coco": coco.write_coco, "parquet": parquet.write_parquet}
SUFFIXES = {".json": "coco", ".parquet": "parquet", ".pq": "parquet"}


def export(
    session: Session, state: State, target: Path, form: str | None, filters: Filters, progress: Progress
) -> int:
    if not (write := WRITERS.get((form or SUFFIXES.get(target.suffix.lower(), "")).lower())):
        raise BadInput(
            f"Can't tell the format of {target}. Give coco or parquet, or end its name in .json or .parquet."
        )
    try:
        if target.exists() and not _is_replaceable(target):
            raise BadInput(f"{target} exists, and is not an export. Choose another name.")
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".cbir-") as scratch:
            draft = Path(scratch) / "export"
            count = write(session, state.library, batches(session, state, filters, progress), draft)
            draft.replace(target)
    except OSError as error:
        raise BadInput(f"Can't write {target}: {error.strerror or error}.") from error
    return count


def _is_replaceable(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(len(coco.START))
    return not start or start == coco.START or (start.startswith(parquet.START) and parquet.is_export(path))
