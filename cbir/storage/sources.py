"""The folders that a collection draws on."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..errors import BadInput
from .session import Session


@dataclass(frozen=True)
class Source:
    id: int
    path: Path


def load_sources(session: Session) -> list[Source]:
    return [Source(source_id, Path(os.fsdecode(path))) for source_id, path in session.rows("sources")]


def add_sources(session: Session, paths: Iterable[str | os.PathLike[str]]) -> list[Source]:
    """Record folders or files, and return them with the sources inside them."""
    roots = [Path(path).expanduser().resolve() for path in paths]
    for root in roots:
        if not root.exists():
            raise BadInput(f"There is no folder or file {root}.")
        session.run("add_source", path=os.fsencode(root))
    return [source for source in load_sources(session) if any(map(source.path.is_relative_to, roots))]
