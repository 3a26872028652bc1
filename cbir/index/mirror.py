"""The index in one process's memory. The database has the rows, so there is nothing to build, tune or repair."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from pgvector import HalfVector

from ..analysis.signature import SIZE
from ..arrays import Array
from ..search.matching import Sketch
from ..storage.session import Session
from ..words.model import WIDTH
from .records import BLOCK, THING, TINT, WHOLE, part_type
from .tints import Tints

Block = TypeVar("Block")
Columns = dict[str, Array]
STRETCH = 8  # Blocks that one thread works on at a time: enough to hide NumPy's overhead.


class Blocks(Generic[Block]):
    """The blocks of one kind. Each is read when first needed, and again when its stamp changes."""

    def __init__(self, kind: str, read: Callable[..., Block]) -> None:
        self.kind, self._read, self._lock = kind, read, threading.Lock()
        self._held: dict[int, tuple[int, Block]] = {}

    def get(self, session: Session, *details: Any) -> dict[int, Block]:
        """By first id, as the session's snapshot has them."""
        stamps = {block * BLOCK: stamp for block, stamp in session.rows("stamps", kind=self.kind)}
        with self._lock:
            for first in self._held.keys() - stamps.keys():
                del self._held[first]
            for first, stamp in stamps.items():
                if first not in self._held or self._held[first][0] != stamp:
                    span = {"first": first, "last": first + BLOCK - 1}
                    self._held[first] = stamp, self._read(session, span, *details)
            return {first: self._held[first][1] for first in stamps}


class Things:
    """A block's things, in order of key."""

    def __init__(self, records: Array) -> None:
        order = np.argsort(records["key"], kind="stable")
        keys, starts = np.unique(records["key"][order], return_index=True)
        self._spans = dict(zip(keys.tolist(), map(slice, starts, [*starts[1:], len(order)]), strict=False))
        self._columns = {name: records[name][order] for name in THING.names or () if name != "key"}
        self._counts: dict[tuple[int, ...], int] = {}
        self.wholes = {name: self.of([WHOLE])[name] for name in ("photo", "salience")}

    def of(self, keys: Sequence[int]) -> Columns:
        spans = [self._spans[key] for key in keys if key in self._spans] or [slice(0)]
        return {
            name: column[spans[0]] if len(spans) == 1 else np.concatenate([column[span] for span in spans])
            for name, column in self._columns.items()
        }

    def count(self, keys: tuple[int, ...]) -> int:
        """How many photos bear a label of one of these families."""
        if keys not in self._counts:
            things = self.of(keys)
            self._counts[keys] = int(
                np.count_nonzero(np.bincount(things["photo"][things["presence"] >= 128]))
            )
        return self._counts[keys]


class Index:
    def __init__(self) -> None:
        self.signatures = Blocks("signature", _signatures)
        self.meanings = Blocks("meaning", _meanings)
        self.things = Blocks("things", _things)
        self.tints = Blocks("things", _tints)  # They are written together.
        self.parts = Blocks("parts", _parts)

    def held_for(self, session: Session, sketch: Sketch, width: int) -> "Held":
        tints = self.tints.get(session) if sketch.needs_tints else {}
        parts = self.parts.get(session, width) if sketch.needs_appearance else {}
        return Held(self.things.get(session), tints, parts)


@dataclass(frozen=True)
class Held:
    """Blocks by first id. Tints and parts are left out where a sketch needs none."""

    things: dict[int, Things]
    tints: dict[int, Tints]
    parts: dict[int, Columns]


def stretches(blocks: dict[int, Block], length: int = STRETCH) -> list[dict[int, Block]]:
    items = list(blocks.items())
    return [dict(items[start : start + length]) for start in range(0, len(items), length)]


def joined(blocks: dict[int, Columns]) -> Columns:
    """The rows of several blocks, with whole ids as their photos."""
    some = list(blocks.values())
    rows = {name: np.concatenate([block[name] for block in some]) for name in some[0]}
    return rows | {"photo": np.repeat(list(blocks), [len(block["photo"]) for block in some]) + rows["photo"]}


def marked(rows: Columns, is_wanted: Array) -> Columns:
    some = np.flatnonzero(is_wanted)
    return {name: column.take(some) for name, column in rows.items()}


def _signatures(session: Session, span: dict[str, int]) -> Columns:
    return _signs(session.value("signature_block", **span), SIZE)


def _meanings(session: Session, span: dict[str, int]) -> Columns:
    from ..words.bridge import bridge

    return _signs(session.value("meaning_block", centre=HalfVector(bridge().mean_meaning), **span), WIDTH)


def _signs(data: bytes | None, size: int) -> Columns:
    rows = np.frombuffer(data or b"", [("photo", ">u2"), ("length", ">u4"), ("signs", "u1", (size // 8,))])
    words = np.pad(rows["signs"], ((0, 0), (0, -(size // 8) % 8))).view("<u8")
    return {"photo": rows["photo"].astype(np.uint16), "signs": words.T.copy()}


def _things(session: Session, span: dict[str, int]) -> Things:
    return Things(np.frombuffer(session.value("things_block", **span) or b"", THING))


def _tints(session: Session, span: dict[str, int]) -> Tints:
    return Tints(np.frombuffer(session.value("tints_block", **span) or b"", TINT))


def _parts(session: Session, span: dict[str, int], width: int) -> Columns:
    records = np.frombuffer(session.value("parts_block", **span) or b"", part_type(width))
    return {
        name: (records[name].T if name == "signs" else records[name]).copy()
        for name in records.dtype.names or ()
    }
