"""The library's history: what was changed, and how to take it back."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

import msgspec
from msgspec.structs import replace

from ..errors import NotFound
from ..recognition.library import Library
from ..recognition.pattern import Pattern
from ..recognition.rules import Rules
from ..storage.session import Session
from ..storage.state import State, StateCache, save_state
from . import renaming

KEPT = 100  # Changes.


class Change(msgspec.Struct, frozen=True):
    id: int
    made: datetime
    what: str


class Reversal(msgspec.Struct, frozen=True):
    """A library, as far as it differs from the next. A whole one takes megabytes."""

    ids: list[int]
    patterns: list[Pattern]
    rules: Rules | None
    former_names: dict[str, str]

    @classmethod
    def between(cls, before: Library, after: Library) -> Reversal:
        patterns = [one for one in before.patterns if after.by_id.get(one.id) != one]
        rules = None if before.rules == after.rules else before.rules
        return cls(list(before.by_id), patterns, rules, before.former_names or {})

    def applied(self, after: Library) -> Library:
        held = after.by_id | {one.id: one for one in self.patterns}
        patterns, rules = tuple(held[number] for number in self.ids), self.rules or after.rules
        return replace(after, patterns=patterns, rules=rules, former_names=self.former_names or msgspec.UNSET)


@contextmanager
def recorded(session: Session, states: StateCache, what: str) -> Iterator[None]:
    """What is done inside becomes one change, unless it is nothing."""
    before, change = states.get(session).library, session.value("start_change")
    yield
    after, reversal = states.get(session).library, None
    if before == after:
        session.run("drop_idle_change", id=change)
    else:
        reversal = msgspec.json.encode(Reversal.between(before, after))
    session.run("finish_change", id=change, what=what, reversal=reversal, kept=KEPT)


def changes(session: Session) -> list[Change]:
    return [Change(*row) for row in session.rows("changes")]


def undo(session: Session, state: State, change: int | None) -> tuple[list[Change], list[int]]:
    """Take back a change and all after it, or else the last. Returns those, and the photos whose marks differ now."""
    listed = changes(session)
    first = next((one.id for one in listed if change in (None, one.id)), None)
    if first is None:
        raise NotFound(
            "There is nothing to undo." if change is None else f"The history has no change {change}."
        )
    library, photos = state.library, set[int]()
    for number, reversal in session.rows("reversals", id=first):
        photos.update(session.column("undo_annotations", id=number))
        session.run("drop_change", id=number)
        if reversal:
            before = msgspec.json.decode(reversal, type=Reversal).applied(library)
            for pattern in library.patterns:
                if (old := before.by_id.get(pattern.id, pattern)).name != pattern.name:
                    renaming.rename_annotations(session, pattern, old.name)
            renaming.update_saved_searches(session, library, before)
            library = before
    if library != state.library:
        save_state(session, state.recipe, library)
    return [one for one in listed if one.id >= first], sorted(photos)
