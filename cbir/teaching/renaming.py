"""Keep annotations and saved searches with their pattern when its name changes, or passes to another."""

import dataclasses
import json
from typing import Any

from ..query.tokens import spelt, tokens
from ..recognition.library import Library
from ..recognition.names import folded, stem
from ..recognition.pattern import Pattern
from ..storage.session import Session

NAME_FIELDS = {"label", "subject", "object", "present", "absent"}  # Of a query, at any depth.


def rename_annotations(session: Session, pattern: Pattern, new_name: str) -> None:
    """Annotations that a deleted pattern left under the new name are set aside while this one bears it."""
    held, aside = session.column("annotation_names"), f" (set aside for pattern {pattern.id})"
    if stem(new_name) == stem(pattern.name):
        held = []
    moves = [(name, name + aside) for name in held if stem(name) == stem(new_name)]
    moves.append((pattern.name, new_name))
    moves += [(name, name.removesuffix(aside)) for name in held if name.endswith(aside)]
    for old, new in moves:
        session.run("rename_annotations", old=old, new=new)


def update_saved_searches(session: Session, before: Library, after: Library) -> None:
    """Where a name is about to stop referring to its pattern, write the pattern's present name in its place."""
    move = Move(before, after)
    for name, text in session.rows("lock_saved_queries"):
        query = json.loads(text)
        if (updated := move.query(query)) != query:
            session.run("update_saved_query", name=name, query=json.dumps(updated))


@dataclasses.dataclass(frozen=True)
class Move:
    """Translates the names in a query from one library to the next."""

    before: Library
    after: Library

    def name(self, name: str) -> str:
        old = self.before.find(name)
        same = old and (self.after.by_id.get(old.id) or self.after.named(old.name))
        if not same or self.after.find(name) == same:
            return name
        if self.before.is_label(name) and self.after.is_label(name):  # A parent that its pattern has left.
            return name
        return same.name

    def query(self, value: Any, field: str = "") -> Any:
        if isinstance(value, dict):
            return {key: self.query(item, folded(key)) for key, item in value.items()}
        if isinstance(value, list):
            return [self.query(item, field) for item in value]
        if isinstance(value, str) and field in NAME_FIELDS:
            return self.name(value)
        if isinstance(value, str) and field == "relations":
            return self._phrase(value)
        return value

    def _phrase(self, text: str) -> str:
        """The same word may be a name in one place and part of another name elsewhere, so the tokens decide."""
        found = tokens(text, self.before)
        words = [
            self.name(token.text) if token.tag == "name" and not token.value else token.text
            for token in found
        ]
        return text if words == [token.text for token in found] else spelt(words)
