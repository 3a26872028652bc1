"""The pattern library: plain data that says what can be recognised, and how things usually lie."""

import difflib
import gzip
import zlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from importlib.resources import files
from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec.structs import replace

from ..analysis.features import NAMES
from ..analysis.recipe import Encoder, Recipe
from ..arrays import Array, unit
from ..errors import BadInput, NotFound
from .distance import Prototypes, beside_fitted
from .names import folded, stem, tidy
from .rules import Rule, Rules, rule_names, tables

MOST_IDS = 2**16 - 1  # Stored candidates name their pattern in 16 bits, and 0 is none.

Origin = Literal["starter", "set", "regions", "word", "file"]
Recogniser = Literal["patterns", "svm"]
Features = Literal["all", "named", "appearance"]
Refinement = Literal["learnt", "skyline", "remove-only", "none"]
Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Appearance(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    # A pattern's prototype region embedding. Stored libraries and pattern files know it by this name.
    encoder: Encoder
    weight: Fraction
    vector: bytes  # A unit vector of little-endian float16.


class Scale(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    midpoint: Annotated[float, msgspec.Meta(ge=-1e12, le=1e12)]
    softness: Annotated[float, msgspec.Meta(gt=0, le=1e12)]


class Inherited(msgspec.Struct, frozen=True, omit_defaults=True):
    """What referred to a name before a pattern took it. It stays with the name when the pattern leaves."""

    kinds: tuple[int, ...] = ()  # Pattern ids.
    rules: tuple[Rule, ...] = ()
    skyline: tuple[int, ...] = ()  # The groups that listed the name, counted from 0.


class Pattern(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    id: int = 0  # Given by the library, and never given again.
    synonyms: tuple[str, ...] = ()
    parent: str | None = None
    origin: Origin = "file"
    features: dict[str, tuple[float, float]] = {}  # Name to prototype value and weight.
    appearance: Appearance | None = None
    scale: Scale | None = None
    starter_name: str | None = None  # What the starter library calls it, once it is renamed.
    deleted_parents: tuple[str, ...] = ()  # Nearest first. It returns to one that is added again.
    inherited: Inherited | None = None

    @property
    def numbers(self) -> tuple[object, ...]:
        """All that decides which regions it is near."""
        return self.features, self.appearance, self.scale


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
        return [p for p in self.patterns if stem(name) in map(stem, self.lineage(p)[1:2])]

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
    def label_families(self) -> tuple[Array, Array]:
        """(labels, patterns + 1): each label's patterns; and those with their ancestors. The last column is none."""
        includes = np.zeros((len(self.labels), len(self.patterns) + 1), bool)
        for row, label in enumerate(self.labels):
            includes[row, self.rows(label)] = True
        return includes, includes.astype(np.float32) @ np.pad(self.kin, (0, 1)) > 0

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
        includes = np.zeros((len(self.patterns),) * 2, bool)
        for row, pattern in enumerate(self.patterns):
            includes[row, self.rows(pattern.name)] = True
        return includes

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
        return np.flatnonzero(np.isin(self.ids, self.members(name)))

    @cached_property
    def prototypes(self) -> Prototypes:
        count, width = len(self.patterns), Recipe(self.encoder).width
        named = np.zeros((2, count, len(NAMES)), np.float32)
        embeddings = np.zeros((count, width), np.float32)
        weight, midpoint, softness = np.zeros((3, count), np.float32)
        for row, pattern in enumerate(self.patterns):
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
        usable = (p for p in self.patterns if not p.appearance or p.appearance.encoder == self.encoder)
        return beside_fitted(prototypes) if any(p.scale for p in usable) else prototypes

    def with_patterns(self, patterns: Iterable[Pattern]) -> "Library":
        """Add patterns. Each takes the place, the id and the kinds of one with the same name."""
        held, last_id = {folded(pattern.name): pattern for pattern in self.patterns}, self.last_id
        for pattern in patterns:
            if old := held.get(folded(pattern.name)):
                held[folded(pattern.name)] = replace(
                    old,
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
    def _families(self) -> dict[str, list[int]]:
        families: dict[str, list[int]] = {}
        for pattern in self.patterns:
            for name in self.lineage(pattern):
                families.setdefault(folded(name) if self.current(name) else stem(name), []).append(pattern.id)
        return families

    def unknown(self, name: str) -> NotFound:
        words = {folded(label): label for label in self.labels}
        words |= {word: pattern.name for word, pattern in self._spellings[0].items()}
        nearest = dict.fromkeys(
            words[word] for word in difflib.get_close_matches(folded(name)[:99], words, 3)
        )
        advice = (
            f"Did you mean {' or '.join(map(repr, nearest))}?"
            if nearest
            else "`cbir patterns list` has them all."
        )
        return NotFound(f"No pattern is called {tidy(name)[:99]!r}. {advice}")


def fitted_patterns(names: Sequence[str], fit: Prototypes, encoder: Encoder, origin: Origin) -> list[Pattern]:
    """Each row of a fit as a pattern."""

    def short(number: float) -> float:
        return float(f"{number:.5g}")

    patterns = []
    for row, name in enumerate(names):
        named = zip(NAMES, fit.values[row], fit.weights[row], strict=True)
        features = {feature: (short(value), short(weight)) for feature, value, weight in named if weight > 0}
        weight = short(fit.appearance_weight[row])
        appearance = (
            Appearance(encoder, weight, fit.appearance[row].astype("<f2").tobytes()) if weight else None
        )
        scale = Scale(short(fit.midpoint[row]), short(fit.softness[row]))
        patterns.append(Pattern(name, origin=origin, features=features, appearance=appearance, scale=scale))
    return patterns


def starter_library(encoder: Encoder, recogniser: Recogniser = "patterns") -> Library:
    packed = (files("cbir") / f"starter/{encoder}-{recogniser}.json.gz").read_bytes()
    return msgspec.json.decode(gzip.decompress(packed), type=Library)
