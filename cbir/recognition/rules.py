"""Spatial rules: what is known of how things lie in photos. This is Millet's Eval function, as data."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Literal

import msgspec
import numpy as np

from ..arrays import Array
from .names import stem

Relation = Literal["above", "below", "left of", "right of", "beside", "inside", "surrounds"]

ABOVE, RIGHT, INSIDE = range(3)
# Each relation as one or two of the three that are computed, and whether it reads the other way round.
PARTS: dict[Relation, tuple[tuple[int, bool], ...]] = {
    "above": ((ABOVE, False),),
    "below": ((ABOVE, True),),
    "right of": ((RIGHT, False),),
    "left of": ((RIGHT, True),),
    "beside": ((RIGHT, False), (RIGHT, True)),
    "inside": ((INSIDE, False),),
    "surrounds": ((INSIDE, True),),
}

# Added to what is seen and to what is expected, in photos, so that rare pairs make no rule. Chosen by
# cross-validation.
SMOOTHING = 0.05
WEAKEST = -0.3  # Milder conflicts change no label, and would make the rules too long to read.


class Rule(msgspec.Struct, frozen=True, array_like=True):
    subject: str
    relation: Relation
    object: str
    value: Annotated[float, msgspec.Meta(ge=-1, le=1)]  # From contradiction to agreement.

    @property
    def key(self) -> tuple[str, Relation, str]:
        """What two rules about the same thing share."""
        return stem(self.subject), self.relation, stem(self.object)

    def mentions(self, name: str) -> bool:
        return stem(name) in (stem(self.subject), stem(self.object))

    def renamed(self, old: str, new: str) -> Rule:
        one, other = (new if stem(name) == stem(old) else name for name in (self.subject, self.object))
        return Rule(one, self.relation, other, self.value)


class Skyline(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Millet's three groups of backgrounds. A pattern in none of them is not a background."""

    above: tuple[str, ...] = ("sky",)
    across: tuple[str, ...] = ("tree", "vegetation", "building", "mountain")
    below: tuple[str, ...] = ("water", "grass", "snow", "sand", "ground", "road", "pavement")

    @property
    def groups(self) -> tuple[tuple[str, ...], ...]:
        return self.above, self.across, self.below


class Rules(msgspec.Struct, frozen=True):
    pairs: tuple[Rule, ...] = ()
    skyline: Skyline = Skyline()


def rule_names(rules: Iterable[Rule]) -> set[str]:
    return {name for rule in rules for name in (rule.subject, rule.object)}


def skyline_tables(groups: Array) -> Array:
    """Millet's table 1, as (3, patterns, patterns). `groups` is 1 to 3 from the top, or 0 for no background.

    The first two tables are for above and right within a group. The third is for above between
    groups, which takes the stretched degree.
    """
    both = np.outer(groups, groups) > 0
    order = np.sign(groups - groups[:, None]) * both
    return np.stack([both & (order == 0), both & (order == 0), order]).astype(np.float32)


def tables(pairs: Sequence[Rule], members: Mapping[str, Array], count: int) -> Array:
    """(3, count, count): Eval for above, right and inside. `members` gives the rows that a name stands for."""
    evaluation = np.zeros((3, count, count), np.float32)
    for rule in pairs:
        for part, turned in PARTS[rule.relation]:
            first, second = (rule.object, rule.subject) if turned else (rule.subject, rule.object)
            evaluation[part][np.ix_(members[first], members[second])] = rule.value
    return evaluation


def learn_rules(degrees: Array, kinds: Array, names: Sequence[str]) -> list[Rule]:
    """Rules against the relations that labelled photos show much less often than chance would.

    `degrees` is (photos, 3, regions, regions), weighted by area, and `kinds[photo, region, k]` the
    share of a region that is of kind k. A rule's value is (seen − expected) / (seen + expected).
    Agreements are not learnt: in cross-validation they only helped large regions to swallow small ones.
    """
    seen = (kinds.swapaxes(1, 2)[:, None] @ degrees @ kinds[:, None]).sum(axis=0)
    seen[RIGHT] += seen[RIGHT].T  # Photos are as likely mirrored as not.
    total = seen.sum(axis=(1, 2), keepdims=True) + 1e-12
    often = (seen.sum(axis=1) + seen.sum(axis=2)) / (2 * total[:, 0])
    expected = total * often[:, :, None] * often[:, None, :]
    values = (seen - expected) / (seen + expected + 2 * SMOOTHING * total / len(kinds))
    relations: tuple[Relation, ...] = ("above", "beside", "inside")
    return [
        Rule(names[one], relations[part], names[other], round(float(values[part, one, other]), 2))
        for part, one, other in zip(*np.nonzero(values <= WEAKEST), strict=True)
        if one != other and (part != RIGHT or one < other)
    ]
