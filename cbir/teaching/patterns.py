"""`Collection.patterns`: everything that reads or changes the pattern library."""

import dataclasses
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from msgspec.structs import replace as changed

from ..arrays import Array
from ..cataloguing import relabel, relabel_photos, spare_unaffected
from ..datasets.opening import open_dataset
from ..errors import BadInput
from ..index.cache import Index, Snapshot
from ..progress import Progress
from ..recognition import editing, importing, names, pattern_file
from ..recognition.discovery import classification_tree
from ..recognition.importing import Imported
from ..recognition.library import Library
from ..recognition.starter import with_starter
from ..recognition.words import likely_parent
from ..search.lexicon import Lexicon
from ..storage.database import Database
from ..storage.photos import sample_photos
from ..storage.session import Session
from ..storage.state import State, StateCache, save_state
from . import history, marks, renaming, sets, variants
from .history import Change
from .marks import Part, parse_parts
from .suggestions import SURVEY, Suggestion, suggest

MOST_WORDS = 200
NAMED = 3  # Patterns, in a line of the history.


class Patterns:
    """Each change is made whole or not at all, and returns when the collection is relabelled."""

    def __init__(self, database: Database, states: StateCache, index: Index, progress: Progress) -> None:
        self._database, self._states, self._index, self.progress = database, states, index, progress

    def teach_set(self, folder: str | os.PathLike[str], replace: bool = False) -> list[str]:
        """Learn patterns and rules from a labelled set, and return their names."""
        photos = open_dataset(folder, "train")
        with self._editing(f"Taught from the set {names.tidy(os.fspath(folder))}") as (session, state):
            library = _emptied(session, state.library) if replace else state.library
            library, learnt = sets.teach_set(session, state.recipe, library, photos, self.progress)
            _save(session, state, library)
        return learnt

    def teach(self, name: str, examples: Sequence[Any], against: Sequence[Any] = ()) -> str:
        """Learn or sharpen a pattern from parts of photos, each {"photo": id, "regions": [...] or "box": [...]}."""
        good, bad = parse_parts(examples), parse_parts(against)
        verb = "Taught" if good else "Narrowed"
        with self._editing(f"{verb} {_quoted(name)} by {_parts([*good, *bad])}") as (session, state):
            # With examples, a former name starts a new pattern, as any other free name does.
            library = editing.without_former_names(state.library, [name] if good else [])
            if not good and not library.find(name):
                raise BadInput("A new pattern needs at least one example.")
            name = known.name if (known := library.find(name)) else names.valid(name)
            marks.record(session, state, "example", name, good)
            marks.record(session, state, "counter", name, bad)
            freed = dataclasses.replace(state, library=library)
            fitted = marks.fit_to_marks(session, freed, [name] * bool(good), narrowed=[name] * (not good))
            _save(session, state, fitted)
        return name

    def keep(self, *words: str, parent: str | None = None, replace: bool = False) -> list[str]:
        """Add patterns for words, as a sketch makes them on the spot. By default each finds its own parent.

        A word that the starter library knows is kept already.
        """
        if not 0 < len(words) <= MOST_WORDS:
            raise BadInput(f"Name 1 to {MOST_WORDS} words to keep.")
        with self._editing(f"Kept {_some(words)}") as (session, state):
            library = _emptied(session, state.library) if replace else state.library
            library = editing.without_former_names(library, words)
            lexicon = Lexicon(
                Snapshot(self._index, session, state.recipe), State(state.version, state.recipe, library)
            )
            shipped = {word: p.name for word in words if (p := library.find(word)) and p.origin == "starter"}
            new = [word for word in words if word not in shipped]
            if known := [word for word in new if library.members(word)]:
                raise BadInput(
                    f"The library has {library.label(known[0])!r} already. Delete that first, or sharpen it."
                )
            above = parent and (library.label(parent) if library.members(parent) else names.valid(parent))
            learnt = [changed(p, parent=above or likely_parent(p, library)) for p in map(lexicon.word, new)]
            if learnt:
                _save(session, state, library.with_patterns(learnt))
        return [shipped.get(word) or names.valid(word) for word in words]

    def add_starter(self) -> list[str]:
        """Add the starter patterns that the library lacks, with their rules and kinds. Returns their names."""
        with self._editing("Added the missing starter patterns") as (session, state):
            library, added = with_starter(state.library)
            if library != state.library:
                _save(session, state, library)
        return added

    def correct(self, part: Any, label: str | None) -> None:
        """Say what a part of a photo is, or with None that it is none of the patterns."""
        (place,) = parse_parts([part])
        with self._editing(f"Corrected {_parts([place])} to {_quoted(label or 'unknown')}") as (
            session,
            state,
        ):
            name = "" if label is None else state.library.pattern(label).name
            former = marks.record(session, state, "correction", name, [place])
            involved = [p for p in state.library.patterns if p.id in former or p.name == name]
            if learning := {pattern.name for pattern in involved if pattern.origin in ("regions", "word")}:
                fitted = marks.fit_to_marks(
                    session, state, sorted(learning & {name}), None, sorted(learning - {name})
                )
                _save(session, state, fitted)
            relabel_photos(session, self._states, [place.photo])

    def rename(self, name: str, new_name: str) -> None:
        """Searches for the former name go on finding the pattern, until another takes that name."""
        with self._editing(f"Renamed {_quoted(name)} to {_quoted(new_name)}") as (session, state):
            pattern, new_name = state.library.pattern(name), names.valid(new_name)
            library = editing.renamed(state.library, pattern, new_name)
            renaming.rename_annotations(session, pattern, new_name)
            _save(session, state, library)

    def delete(self, name: str) -> None:
        """Drop a pattern, with its examples and corrections. Its rules and kinds return if it is added again."""
        with self._editing(f"Deleted {_quoted(name)}") as (session, state):
            pattern = state.library.pattern(name)
            if not state.library.named(name):
                what = "a synonym" if state.library.current(name) else "a former name"
                raise BadInput(f"{name!r} is only {what} of {pattern.name!r}. To delete that, name it.")
            session.run("drop_region_annotations", name=pattern.name)
            _save(session, state, editing.without(state.library, pattern))

    def export(self, *wanted: str) -> str:
        """These patterns, or all, and the rules that mention them, as TOML."""
        return pattern_file.export_patterns(self._library(), wanted)

    def clashes(self, text: str | bytes) -> list[str]:
        """The taught or imported patterns that some TOML would change. `import_` needs `overwrite` for them."""
        file = pattern_file.parse(text)
        with self._database.transaction(snapshot=True) as session:
            state = self._states.get(session)
            return importing.clashes(state.library, file, _averages(session, state))

    def import_(self, text: str | bytes, replace: bool = False, overwrite: bool = False) -> Imported:
        """Add the patterns and rules of some TOML, and return the patterns' names.

        `overwrite` lets it change taught or imported patterns of the same names. `replace` drops all others too.
        """
        file = pattern_file.parse(text)
        if not file.pattern and (replace or not (file.rules or file.skyline)):
            raise BadInput("The file has no [[pattern]] in it. docs/patterns.md shows the format.")
        with self._editing(f"Imported {_some([one.name for one in file.pattern]) or 'rules'}") as (
            session,
            state,
        ):
            averages = _averages(session, state)
            library = _emptied(session, state.library) if replace else state.library
            if not overwrite and (clashes := importing.clashes(library, file, averages)):
                raise BadInput(
                    f"The library has its own {', '.join(map(repr, clashes))}, so nothing was imported. "
                    "Rename yours to keep both, or import with overwrite.",
                    "That is --overwrite, in a command.",
                )
            library, imported = importing.imported(library, file, averages)
            _save(session, state, library)
        return imported

    def rules(self) -> str:
        """The spatial rules as TOML."""
        return pattern_file.export_rules(self._library())

    def set_rules(self, text: str | bytes, edited: str | None = None) -> None:
        """Replace the spatial rules with those of some TOML. Given what was `edited`, only if they still are that."""
        file = pattern_file.parse(text)
        if file.rules is None or file.pattern:
            raise BadInput(
                "A rules file has a list called rules, and no patterns.", "`cbir patterns rules` prints one."
            )
        with self._editing("Changed the spatial rules") as (session, state):
            if edited not in (None, pattern_file.export_rules(state.library)):
                raise BadInput("The rules have changed since you opened them, so nothing was saved.")
            # The rules of deleted patterns aren't shown for editing, so they stay.
            rules, shown = state.library.rules, set(state.library.active_rules)
            waiting = tuple(rule for rule in rules.pairs if rule not in shown)
            bare = changed(state.library, rules=changed(rules, pairs=waiting))
            _save(session, state, importing.with_rules(bare, file))

    def suggestions(self) -> list[Suggestion]:
        """Groups of like regions that no pattern is near. `teach` takes a group's examples as they are."""
        with self._database.transaction(snapshot=True) as session:
            return suggest(session, self._states.get(session))

    def tree(self, *wanted: str) -> str:
        """Which named features tell these patterns, or all, apart among the collection's regions."""
        with self._database.transaction(snapshot=True) as session:
            state = self._states.get(session)
            _, regions, labels = sample_photos(session, state, SURVEY)
        library = state.library
        named = {i: library.label(name) for name in wanted for i in library.family(name)}
        named = named or {pattern.id: pattern.name for pattern in library.patterns}
        used = np.isin(labels["label"], list(named))
        found = [named[pattern] for pattern in labels["label"][used].tolist()]
        if len(set(found)) < 2:
            raise BadInput(
                "A tree needs photos in the collection with regions of at least two of these patterns."
            )
        return classification_tree(regions.features[used], found)

    def configure(self, /, **changes: str) -> None:
        """Choose variants. A new recipe queues every photo to be analysed again, by the next ingest."""
        with self._locked() as (session, state):
            variants.configure(session, state, changes, self.progress)

    def history(self) -> list[Change]:
        """The changes that can be undone, the latest first."""
        with self._database.transaction() as session:
            return history.changes(session)

    def undo(self, change: int | None = None) -> list[Change]:
        """Take back the change with this id and all after it, or else the last one. Returns them."""
        with self._locked() as (session, state):
            undone, photos = history.undo(session, state, change)
            relabel_photos(session, self._states, photos)
        return undone

    @contextmanager
    def _editing(self, what: str) -> Iterator[tuple[Session, State]]:
        with self._locked() as (session, state), history.recorded(session, self._states, what):
            yield session, state

    @contextmanager
    def _locked(self) -> Iterator[tuple[Session, State]]:
        with self._database.transaction() as session:
            session.run("lock_library")
            yield session, (before := self._states.get(session))
            after = self._states.get(session)
        spare_unaffected(self._database, self._states, before, after, self.progress)
        relabel(self._database, self._states, self.progress)

    def _library(self) -> Library:
        with self._database.transaction() as session:
            return self._states.get(session).library


def _save(session: Session, state: State, library: Library) -> None:
    """Store an edited library, and keep what refers to its patterns by name in step."""
    library = editing.linked(state.library, library)
    renaming.update_saved_searches(session, state.library, library)
    save_state(session, state.recipe, library)


def _quoted(name: str) -> str:
    return f"“{names.tidy(name)[: names.LONGEST]}”"


def _some(listed: Sequence[str]) -> str:
    return ", ".join(map(_quoted, listed[:NAMED])) + f" and {len(listed) - NAMED:,} more" * (
        len(listed) > NAMED
    )


def _parts(parts: Sequence[Part]) -> str:
    return f"a part of photo {parts[0].photo}" if len(parts) == 1 else f"{len(parts)} parts of photos"


def _averages(session: Session, state: State) -> Array:
    """Each named feature's mean over the collection's regions."""
    regions = sample_photos(session, state, SURVEY)[1]
    features = regions.features[regions.area > 0]
    averages: Array = features.mean(axis=0) if len(features) else np.full(features.shape[1], 0.5)
    return averages


def _emptied(session: Session, library: Library) -> Library:
    """Corrections stay, and apply again whenever a pattern has their name."""
    session.run("drop_set_annotations")
    return changed(library, patterns=(), rules=changed(library.rules, pairs=()))
