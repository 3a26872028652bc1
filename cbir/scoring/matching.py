"""A sketch's cost for whole photos: the best assignment, what is left out, and what is forbidden."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from ..analysis.boxes import nested
from ..arrays import Array
from ..query.answer import Match, RelationDegree
from ..recognition.candidates import hesitation
from ..recognition.facts import (
    AREAS,
    CONSISTENCIES,
    FRACTIONS,
    SALIENCES,
    Objects,
    atom_numbers,
    boxes,
    facts_type,
    quantise,
)
from . import weights as w
from .assignment import CONTACTS, CONVERSE, PAIR, RELATIONS, assign, directions, drawn_degree, stated_degree
from .sketch import Sketch
from .unary import UnaryCost

NOTHING = np.float32(2000)  # The cost of a photo that has none of the objects. Its score rounds to 0.

# The objects that might answer a query object, and their log-odds under its prototype or detector.
Hypotheses = tuple[Objects, Array | None]


@dataclass(frozen=True)
class Matching:
    costs: Array
    rows: Array  # (photos, query objects): the row of each one's hypotheses that answers it, or −1.


class Scorer:
    def __init__(self, sketch: Sketch) -> None:
        self.sketch, self.unary = sketch, [UnaryCost(one, sketch) for one in sketch.objects]
        self.wanted = [number for number, one in enumerate(sketch.objects) if one.weight]
        self._pairs = _pairs(sketch)

    def left_out(self, salience: Array) -> Array:
        """From the codes of whole photos' salience: their cost if nothing in them were accounted for."""
        return np.asarray((self.sketch.left_out * SALIENCES).take(salience))

    def floored(self, totals: Array, has_any: Array) -> Array:
        """In place. No cost is negative, and a photo that has none of the objects may be ruled out."""
        np.maximum(totals, 0, out=totals)
        if self.sketch.is_alone and any(one.need == "required" for one in self.sketch.objects):
            np.maximum(totals, NOTHING * ~has_any, out=totals)
        return totals

    def match(self, salience: Array, hypotheses: Sequence[Hypotheses]) -> Matching:
        """`salience` has a code for each photo of a batch, and `hypotheses` an entry for each query object."""
        totals, rows = self.left_out(salience), np.full((len(salience), len(self.unary)), -1)
        if wanted := [(self.unary[number], *hypotheses[number]) for number in self.wanted]:
            offsets = np.cumsum([0, *(len(objects.facts) for _, objects, _ in wanted)])[:-1]
            chosen = assign(
                np.frombuffer(
                    b"".join(objects.facts.tobytes() for _, objects, _ in wanted), wanted[0][1].facts.dtype
                ),
                np.concatenate([unary(objects.facts, odds) for unary, objects, odds in wanted]),
                np.stack([objects.starts(len(totals)) for _, objects, _ in wanted]) + offsets[:, None],
                np.array([unary.missing for unary, _, _ in wanted], np.float32),
                np.ascontiguousarray(self._pairs[np.ix_(self.wanted, self.wanted)]),
                totals,
            )
            rows[:, self.wanted] = np.maximum(chosen - offsets, -1)
        costs = self.floored(totals, rows.max(axis=1) >= 0)
        for number, (unary, (objects, odds)) in enumerate(zip(self.unary, hypotheses, strict=True)):
            if number not in self.wanted:
                presence, most = unary.presence(objects.facts, odds), np.zeros(len(costs))
                np.maximum.at(most, objects.photo, presence)
                shown = np.flatnonzero((presence == most[objects.photo]) & (presence > 0.05))
                rows[objects.photo[shown], number] = shown
                costs -= w.FORBIDDEN * np.log(1 - most * (1 - 1e-7))
            elif unary.sought.is_counted and unary.sought.copy_of is None:
                costs += self._surplus(number, rows, objects, odds)
        return Matching(costs, rows)

    def _surplus(self, number: int, rows: Array, objects: Objects, odds: Array | None) -> Array:
        """For each photo, the cost of its likeliest object of a counted kind that is not among those matched."""
        facts, most = objects.facts, np.zeros(len(rows), np.float32)
        possibility = self.unary[number].degrees(facts, odds)[0] * (facts["scattered"] == 0)
        possibility *= np.minimum(AREAS[facts["size"]] / w.COUNTED, 1)
        for copy, one in enumerate(self.sketch.objects):
            if number in (copy, one.copy_of):
                taken = facts[rows[objects.photo, copy]]
                is_same = nested(np.stack([boxes(facts), boxes(taken)], axis=1))[:, 0, 1]
                is_part = (facts["detection"] == 0) & (facts["atoms"] & taken["atoms"] > 0)
                possibility = possibility * ~(is_same | is_part) * (rows[objects.photo, copy] >= 0)
        np.maximum.at(most, objects.photo, possibility)
        return np.asarray(w.SURPLUS * np.log1p(most))

    def explain(self, rows: Array, hypotheses: Sequence[Hypotheses]) -> list[dict[str, Any]]:
        """For each of a matching's photos, its fields of `Why`."""
        matches = [self._matches(n, rows[:, n], *hypotheses[n]) for n in range(len(self.unary))]
        asked = [(i, -1, j) for i, j in combinations(self.wanted, 2) if self._pairs[i, j]["drawn"]]
        asked += [(link.subject, RELATIONS.index(link.relation), link.object) for link in self.sketch.links]

        def degree(chosen: list[int], i: int, relation: int, j: int) -> RelationDegree:
            pair, found = self._pairs[i, j], 0.0
            if chosen[i] >= 0 and chosen[j] >= 0:
                both = hypotheses[i][0].facts[chosen[i]], hypotheses[j][0].facts[chosen[j]]
                found = (
                    drawn_degree(*both, pair) if relation < 0 else stated_degree(*both, relation, w.PLAINLY)
                )
            name = RELATIONS[pair["directions"].argmax() if relation < 0 else relation]
            return RelationDegree(i, name, j, round(found, 3))

        return [
            {
                "matches": found,
                "relations": [degree(chosen, *one) for one in asked],
                "mirrored": self.sketch.is_mirrored,
            }
            for chosen, *found in zip(rows.tolist(), *matches, strict=True)
        ]

    def _matches(self, number: int, rows: Array, objects: Objects, odds: Array | None) -> list[Match]:
        unary, sought, found = self.unary[number], self.sketch.objects[number], rows[rows >= 0]
        number = number if sought.copy_of is None else sought.copy_of
        matches = [Match(number, sought.name, sought.need, word=sought.is_word)] * len(rows)
        facts, is_placed = objects.facts[found], sought.box is not None and sought.weight
        degrees = unary.degrees(facts, None if odds is None else odds[found])
        consistency = CONSISTENCIES[facts["consistency"]] * sought.is_labelled
        table = np.column_stack([*degrees, consistency, unary.place_degree(facts), boxes(facts)]).round(3)
        for photo, atoms, detection, row in zip(
            np.flatnonzero(rows >= 0),
            facts["atoms"].tolist(),
            facts["detection"].tolist(),
            table.tolist(),
            strict=True,
        ):
            p, n, fit, place, *box = row
            regions = atom_numbers(atoms)
            values = round(1 - p, 3), p, n, round(hesitation(p, n), 3), fit, place if is_placed else None
            source = sought.is_word, detection - 1 if detection else None
            matches[photo] = Match(number, sought.name, sought.need, regions, box, *values, *source)
        return matches


def _pairs(sketch: Sketch) -> Array:
    """(query objects, query objects) of PAIR."""
    objects = sketch.objects
    pairs, drawn = np.zeros((len(objects),) * 2, PAIR), np.zeros(len(objects), facts_type(1))
    pairs["firmly"], pairs["plainly"] = w.FIRMLY, w.PLAINLY
    for row, one in zip(drawn, objects, strict=True):
        if one.box is not None:
            codes = quantise(np.append(one.box, one.box.reshape(2, 2).mean(axis=0)), FRACTIONS)
            row["left"], row["top"], row["right"], row["bottom"], row["centre_x"], row["centre_y"] = codes
    others = max(1, sum(one.weight > 0 for one in objects) - 1)
    alone = w.DRAWN_ALONE * max(0, 1 - 2 * sketch.exactness)
    for (i, one), (j, other) in combinations(enumerate(objects), 2):
        # A window is a part of its building, and a cloud of the sky, so those may share atoms.
        pairs[i, j]["exclusive"] = one.name not in other.ancestors and other.name not in one.ancestors
        pairs[i, j]["halved"] = (
            w.RECOUNTED
            if other.copy_of is not None and other.copy_of in (i, one.copy_of)
            else w.HALVED * one.is_twin(other)
        )
        if one.box is not None and other.box is not None and (one.box != other.box).any():
            weight = (w.DRAWN * (one.is_drawn and other.is_drawn) + alone) * 2 / others
            pairs[i, j]["drawn"] = weight * min(one.weight, other.weight)
            pairs[i, j]["directions"] = directions(drawn[i], drawn[j])
    for link in sketch.links:
        (i, j), relation = sorted([link.subject, link.object]), RELATIONS.index(link.relation)
        cost = (w.CONTACT if link.relation in CONTACTS else w.STATED) * min(
            objects[i].weight, objects[j].weight
        )
        pairs[i, j]["stated"][relation if i == link.subject else CONVERSE[relation]] += cost
    return pairs
