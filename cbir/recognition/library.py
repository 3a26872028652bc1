"""The pattern library: plain data that says what can be recognised, and how things usually lie."""

import difflib
import zlib
from collections.abc import Iterable
from functools import cached_property
from typing import Literal

import msgspec
import numpy as np
from msgspec.structs import replace

from ..analysis.features import NAMES
from ..analysis.recipe import Encoder, Recipe
from ..arrays import Array, unit
from ..errors import BadInput, NotFound
from .detectors import Detectors
from .distance import Prototypes, beside_fitted
from .names import folded, stem, tidy
from .pattern import Pattern
from .rules import Rule, Rules, rule_names, tables

MOST_IDS = 2**16 - 1  # Stored candidates name their pattern in 16 bits, and 0 is none.
# The share of their letters that a misspelt name and the right one have in common, at least.
NEAR_SPELLING = 0.8

Recogniser = Literal["patterns", "svm"]
Features = Literal["all", "named", "appearance"]
Refinement = Literal["learnt", "skyline", "remove-only", "none"]


class Method(msgspec.Struct, frozen=True):
    """The choices that bear on labels only, so that changing one needs no file."""

    recogniser: Recogniser = "patterns"
    features: Features = "all"
    refinement: Refinement = "learnt"


class Library(msgspec.Struct, frozen=True, dict=True):
    encoder: Encoder
    patterns: tuple[Pattern, ...] = ()
    rules: Rules = Rules()
    method: Method = Method()
    last_id: int = 0
    # Stems of former names, to present names. Unset, it is not stored, so older libraries encode as they did.
    former_names: dict[str, str] | msgspec.UnsetType = msgspec.UNSET

    @cached_property
    def ids(self) -> Array:
        return np.array([pattern.id for pattern in self.patterns], np.uint16)

    @cached_property
    def by_id(self) -> dict[int, Pattern]:
        return {pattern.id: pattern for pattern in self.patterns}

    @cached_property
    def labels(self) -> list[str]:
        """Every name that a sketch can ask for: the patterns', and their parents'."""
        parents = {p.parent for p in self.patterns if p.parent and not self.current(p.parent)}
        return sorted({pattern.name for pattern in self.patterns} | parents, key=folded)

    def name(self, pattern_id: int) -> str | None:
        return pattern.name if (pattern := self.by_id.get(pattern_id)) else None

    def find(self, name: str) -> Pattern | None:
        """As `current`, or else the pattern that was renamed from this name."""
        if pattern := self.current(name):
            return pattern
        present = (self.former_names or {}).get(stem(name))
        return self.named(present) if present and not self.is_label(name) else None

    def current(self, name: str) -> Pattern | None:
        """The pattern with this name or synonym, in any case, singular or plural."""
        exact, stems = self._spellings
        return exact.get(folded(name)) or stems.get(stem(name))

    def named(self, name: str) -> Pattern | None:
        """As `current`, but not by a synonym."""
        pattern = self.current(name)
        return pattern if pattern and stem(pattern.name) == stem(name) else None

    def is_label(self, name: str) -> bool:
        """Whether this is a pattern's or a parent's own name."""
        return stem(name) in self._label_stems

    def pattern(self, name: str) -> Pattern:
        if pattern := self.find(name):
            return pattern
        raise self.unknown(name)

    def label(self, name: str) -> str:
        """The library's own spelling of a pattern's or a parent's name."""
        if pattern := self.find(name):
            return pattern.name
        self.family(name)
        return next(label for label in self.labels if stem(label) == stem(name))

    def lineage(self, pattern: Pattern) -> list[str]:
        """The pattern's name, its parent's, and so on upwards."""
        names, above = [pattern.name], pattern.parent
        while above:
            parent = self.current(above)
            if (name := parent.name if parent else above) in names:
                break
            names.append(name)
            above = parent.parent if parent else None
        return names

    def kinds(self, name: str) -> list[Pattern]:
        """The patterns whose parent has this name."""
        return self._kinds.get(stem(name), [])

    def members(self, name: str) -> list[int]:
        """The ids of the pattern so named and of its descendants, if any."""
        pattern = self.find(name)
        return self._families.get(folded(pattern.name) if pattern else stem(name), [])

    def key(self, label: str) -> int:
        """What a label's objects are stored under: its pattern's id, or for a parent with none, a negative hash."""
        pattern = self.find(label)
        return pattern.id if pattern else -1 - zlib.crc32(stem(label).encode()) // 2

    @cached_property
    def label_keys(self) -> Array:
        return np.array([self.key(label) for label in self.labels], np.int32)

    @cached_property
    def ancestry(self) -> Array:
        """(patterns + 1, any): the places in `labels` of each pattern's lineage, then −1. The last row is none."""
        places = {stem(label): n for n, label in enumerate(self.labels)}
        places |= {label: n for n, label in enumerate(self.labels)}
        table = np.full((len(self.patterns) + 1, max(map(len, self._lineages), default=1)), -1)
        for row, names in zip(table, self._lineages, strict=False):
            row[: len(names)] = [places[name if name in places else stem(name)] for name in names]
        return table

    @cached_property
    def label_families(self) -> tuple[Array, Array]:
        """(labels, patterns + 1): each label's patterns; and those with their ancestors. The last column is none."""
        includes = np.zeros((len(self.labels) + 1, len(self.patterns) + 1), bool)
        includes[self.ancestry, np.arange(len(self.ancestry))[:, None]] = True
        includes, own = includes[:-1], self.ancestry[:-1, 0]
        related = includes.copy()
        related[own, :-1] |= includes[own, :-1].T
        return includes, related

    def family(self, name: str) -> list[int]:
        """As `members`, for a name that a user gave."""
        if members := self.members(name):
            return members
        raise self.unknown(name)

    @cached_property
    def kin(self) -> Array:
        """(patterns, patterns): which are the same, or ancestor and descendant, and so not rivals."""
        kin: Array = self.includes | self.includes.T
        return kin

    @cached_property
    def includes(self) -> Array:
        """(patterns, patterns): whether the second is the first, or descends from it."""
        return np.asarray(self.label_families[0][self.ancestry[:-1, 0], :-1])

    @cached_property
    def active_rules(self) -> tuple[Rule, ...]:
        """A rule that names a deleted pattern keeps its place, but has no effect until that is added again."""
        known = set(filter(self.is_label, rule_names(self.rules.pairs)))
        return tuple(rule for rule in self.rules.pairs if {rule.subject, rule.object} <= known)

    @cached_property
    def evaluation(self) -> Array:
        """(3, patterns, patterns) in [−1, 1]: the rules as Millet's Eval, for above, right and inside."""
        members = {name: self.rows(name) for name in rule_names(self.active_rules)}
        return tables(self.active_rules, members, len(self.patterns))

    @cached_property
    def skyline_groups(self) -> Array:
        """For each pattern, 1 to 3 from the top, or 0 if it is not a background."""
        groups = np.zeros(len(self.patterns), int)
        for number, names in enumerate(self.rules.skyline.groups, 1):
            for name in names:
                if self.current(name) or self.is_label(name):
                    groups[self.rows(name)] = number
        return groups

    def rows(self, name: str) -> Array:
        """The indices in `patterns` of the pattern so named and of its descendants."""
        return np.asarray(self.row_of_id[self.members(name)])

    @cached_property
    def row_of_id(self) -> Array:
        """For any id, its pattern's index in `patterns`, or −1."""
        rows = np.full(MOST_IDS + 1, -1)
        rows[self.ids] = np.arange(len(self.patterns))
        return rows

    @cached_property
    def regional(self) -> Array:
        """The indices in `patterns` of those that regions are compared with."""
        return np.flatnonzero([pattern.is_regional for pattern in self.patterns])

    @cached_property
    def detectable(self) -> Array:
        """And of those that detections are compared with."""
        return np.flatnonzero([pattern.detector is not None for pattern in self.patterns])

    @cached_property
    def detectors(self) -> Detectors:
        """A row for each of `detectable`."""
        return Detectors.of([pattern.detector for pattern in self.patterns if pattern.detector])

    @cached_property
    def left_to_detector(self) -> Array:
        """For any id, whether its pattern's regions give way to detections."""
        is_left = np.zeros(MOST_IDS + 1, bool)
        is_left[[p.id for p in self.patterns if p.detector and p.detector.alone]] = True
        return is_left

    @cached_property
    def is_scenery(self) -> Array:
        """For each pattern and then for none: whether it, or what it is a kind of, makes objects of regions."""
        rows = self.regional[~self.left_to_detector[self.ids[self.regional]]]
        return np.append(self.includes[rows].any(axis=0), False)

    @cached_property
    def prototypes(self) -> Prototypes:
        """A row for each of `regional`."""
        patterns = [self.patterns[row] for row in self.regional]
        count, width = len(patterns), Recipe(self.encoder).width
        named = np.zeros((2, count, len(NAMES)), np.float32)
        embeddings = np.zeros((count, width), np.float32)
        weight, midpoint, softness = np.zeros((3, count), np.float32)
        for row, pattern in enumerate(patterns):
            for name, value_and_weight in pattern.features.items():
                named[:, row, NAMES.index(name)] = value_and_weight
            if pattern.scale:
                midpoint[row], softness[row] = pattern.scale.midpoint, pattern.scale.softness
            if pattern.appearance and pattern.appearance.encoder != self.encoder:
                # It is kept for its own encoder. Meanwhile, this scale gives every region a possibility of 0.
                midpoint[row], softness[row] = -1, 1e-3
            elif pattern.appearance:
                embeddings[row] = unit(np.frombuffer(pattern.appearance.vector, "<f2"))
                weight[row] = pattern.appearance.weight
        prototypes = Prototypes(named[0], named[1], embeddings, weight, midpoint, softness)
        usable = (p for p in patterns if not p.appearance or p.appearance.encoder == self.encoder)
        return beside_fitted(prototypes) if any(p.scale for p in usable) else prototypes

    @cached_property
    def typicality(self) -> Array:
        """(patterns, width + 1): the directions and biases of typicality.py, or zeros."""
        lines = np.zeros((len(self.patterns), Recipe(self.encoder).width + 1), np.float32)
        for row in self.regional:
            if (held := self.patterns[row].appearance) and held.typicality and held.encoder == self.encoder:
                lines[row] = np.frombuffer(held.typicality, "<f2")
        return lines

    def with_patterns(self, patterns: Iterable[Pattern]) -> Library:
        """Add patterns. Each takes the place, the id and the kinds of one with the same name.

        One that is fitted to regions leaves the other's detector in place, and is then found in both ways.
        """
        held, last_id = {folded(pattern.name): pattern for pattern in self.patterns}, self.last_id
        for pattern in patterns:
            if old := held.get(folded(pattern.name)):
                kept = old.detector and replace(old.detector, alone=False)
                held[folded(pattern.name)] = replace(
                    old,
                    detector=pattern.detector or (None if pattern.origin == "file" else kept),
                    synonyms=pattern.synonyms or old.synonyms,
                    parent=pattern.parent or old.parent,
                    starter_name=pattern.starter_name or old.starter_name,
                    origin=pattern.origin,
                    features=pattern.features,
                    appearance=pattern.appearance,
                    scale=pattern.scale,
                )
            else:
                last_id += 1
                held[folded(pattern.name)] = replace(pattern, id=last_id)
        if last_id > MOST_IDS:
            raise BadInput(f"A collection can be taught {MOST_IDS:,} patterns in its life, and no more.")
        return replace(self, patterns=tuple(held.values()), last_id=last_id)

    @cached_property
    def _label_stems(self) -> set[str]:
        return set(map(stem, self.labels))

    @cached_property
    def _spellings(self) -> tuple[dict[str, Pattern], dict[str, Pattern]]:
        # Names come last, so that a name wins over another pattern's synonym.
        pairs = [(word, p) for p in self.patterns for word in p.synonyms] + [
            (p.name, p) for p in self.patterns
        ]
        return {folded(word): p for word, p in pairs}, {stem(word): p for word, p in pairs}

    @cached_property
    def _lineages(self) -> list[list[str]]:
        return list(map(self.lineage, self.patterns))

    @cached_property
    def _kinds(self) -> dict[str, list[Pattern]]:
        kinds: dict[str, list[Pattern]] = {}
        for pattern, lineage in zip(self.patterns, self._lineages, strict=True):
            for parent in lineage[1:2]:
                kinds.setdefault(stem(parent), []).append(pattern)
        return kinds

    @cached_property
    def _families(self) -> dict[str, list[int]]:
        families: dict[str, list[int]] = {}
        for pattern, lineage in zip(self.patterns, self._lineages, strict=True):
            for name in lineage:
                families.setdefault(folded(name) if self.current(name) else stem(name), []).append(pattern.id)
        return families

    def unknown(self, name: str) -> NotFound:
        words = {folded(label): label for label in self.labels}
        words |= {word: pattern.name for word, pattern in self._spellings[0].items()}
        typed = folded(name)[:99]
        parts = typed.split(" ")  # In English, the end of a compound says what kind of thing it is.
        ends = [self.find(" ".join(parts[start:])) for start in range(1, len(parts))]
        spelt = [words[word] for word in difflib.get_close_matches(typed, words, 3, NEAR_SPELLING)]
        nearest = list(dict.fromkeys([*(end.name for end in ends if end), *spelt]))[:3]
        fault = f"No pattern is called {tidy(name)[:99]!r}."
        if nearest:
            return NotFound(f"{fault} Did you mean {' or '.join(map(repr, nearest))}?")
        return NotFound(fault, "`cbir patterns list` has them all.")
