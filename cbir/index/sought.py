"""One wanted object, as tables over the index's codes: which things, tints and parts might be it, and at what cost."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Array
from ..recognition.library import Library
from ..search import costs
from ..search.colours import colour_gap, colour_odds
from ..search.matching import Sketch, weight_of
from ..search.wanted import ALIKE, LIKENESS_SLOPE, Wanted
from .bins import bins, runs
from .mirror import Columns, Held, Things, joined
from .records import AREAS, BLOCK, COLOURS, COST_STEP, GAP_STEP, SALIENCE_STEP, SHADES, SPANS, boxes_of
from .signs import Probe

UNSURE = 0.5  # For a part whose photo has the wanted label, perhaps elsewhere.
WORTH_COSTING = 0.12  # The share of a block's parts.
TINTS_READ, LEAST_READ = 0.1, 400_000  # The share of all tints that a colour reads, and the least number.
FAINTLY_PRESENT = 5.0  # The doubt beyond which a bin of tints has little of a forbidden colour.
PLACE = "photo", "across", "down", "centre"


class Sought:
    """Its methods take some of the held blocks of things, and work on those ids."""

    def __init__(self, wanted: Wanted, sketch: Sketch, library: Library, held: Held) -> None:
        self._held = held
        self.wanted, self._weight = wanted, np.float32(weight_of(wanted))
        self.missing = self._weight * np.float32(costs.MISSING)
        self._keys = library.keys(wanted.name) if wanted.family else ()
        self._probe, self._odds = _probe(wanted)
        self._doubt = costs.odds_cost(self._odds)
        if wanted.colour is not None and wanted.is_bare_colour:
            self._gaps = (colour_gap(SHADES, wanted.colour) / GAP_STEP + 0.5).astype(np.uint16)
            self._by_gap = costs.odds_cost(
                colour_odds(np.arange(self._gaps.max() + 256, dtype=np.float32) * GAP_STEP)
            )
        elif wanted.colour is not None:
            self._by_colour = costs.odds_cost(colour_odds(colour_gap(COLOURS, wanted.colour)))
        self._exact = np.float32(0 if wanted.box is None else 2 * sketch.exactness)
        self._by_size = max(0, 1 - self._exact) * costs.faintness_cost(AREAS)
        self._left_out = np.float32(sketch.left_out * SALIENCE_STEP * (not sketch.is_part(wanted)))
        if wanted.box is not None:
            self._errors = [
                costs.span_error(SPANS, wanted.box[axis::2].astype(np.float32)) for axis in (0, 1)
            ]
            self._by_size += self._exact * costs.hollowness_cost(AREAS, float(wanted.field.mean()))
        if wanted.is_bare_colour:
            self._runs = runs(self._likeliest_bins())

    def readings(self, things: dict[int, Things]) -> Iterator[tuple[Columns, Array]]:
        """Their places and what the matcher would charge; and that, before the credit for being drawn."""
        for rows, doubt in self._doubted(things):
            cost = plain = self._charge(rows, doubt)
            if self._left_out and "salience" in rows:
                cost = plain - rows["salience"] * self._left_out
            yield {name: rows[name] for name in (*PLACE, "regions") if name in rows} | {"cost": cost}, plain

    def barred(self, things: dict[int, Things]) -> Iterator[Columns]:
        """For a forbidden object: the negative logarithm of what each reading leaves of its photo's score."""
        for rows, cost in self._doubted(things):
            is_label = self.wanted.colour is None and not self._probe
            presence = (rows["presence"] & 127) / 127 if is_label else np.exp(-cost / costs.BELIEF)
            if self.wanted.box is not None:
                presence *= self.wanted.reaches(boxes_of(rows))
            yield {"photo": rows["photo"], "cost": -np.log(1.001 - presence, dtype=np.float32)}

    def _charge(self, rows: Columns, doubt: Array) -> Array:
        cost = doubt + self._by_size.take(rows["size"])
        if self._exact:
            error = self._errors[0].take(rows["across"]) + self._errors[1].take(rows["down"])
            cost += self._exact * costs.error_cost(error)
        return (self._weight * costs.capped(cost)).astype(np.float32, copy=False)

    def _doubted(self, things: dict[int, Things]) -> Iterator[tuple[Columns, Array]]:
        """Things, tints and parts that might be the object, and the cost of the doubt that each is."""
        tints, parts = self._held.tints, self._held.parts
        if self.wanted.is_bare_colour:
            rows = joined({first: tints[first].of(self._runs) for first in things})
            yield rows, self._tint_doubt(rows)
        if self._keys and not self._probe:
            rows = joined({first: block.of(self._keys) for first, block in things.items()})
            yield rows, rows["cost"] * np.float32(COST_STEP) + self._colour_cost(rows)
        if self.wanted.needs_parts and (firsts := [first for first in things if first in parts]):
            rows = joined({first: self._likeliest(parts[first], things[first]) for first in firsts})
            yield rows, rows["cost"]

    def _tint_doubt(self, rows: Columns) -> Array:
        gaps = self._gaps.take(rows["shade"]) + rows["mottle"]
        return np.asarray(self._by_gap.take(gaps) + rows["cost"] * np.float32(COST_STEP))

    def _likeliest_bins(self) -> Array:
        doubt = self._tint_doubt(bins().typical)
        if self.wanted.need == "forbidden":
            return doubt < FAINTLY_PRESENT
        counts = sum((block.counts for block in self._held.tints.values()), np.zeros(bins().count, int))
        order, is_read = np.argsort(self._charge(bins().typical, doubt)), np.zeros(bins().count, bool)
        is_read[order] = np.cumsum(counts[order]) - counts[order] < max(TINTS_READ * counts.sum(), LEAST_READ)
        return is_read

    def _likeliest(self, parts: Columns, things: Things) -> Columns:
        cost = (
            self._doubt.take(self._probe.misses(parts["signs"])) if self._probe else self._colour_cost(parts)
        )
        if self._probe and self.wanted.colour is not None:
            cost += self._colour_cost(parts)
        if self._keys:
            labelled, least = things.of(self._keys), np.full(BLOCK, 255, np.uint8)
            np.minimum.at(least, labelled["photo"], labelled["cost"])
            cost += least.take(parts["photo"]) * np.float32(COST_STEP) + UNSURE
        sample = np.sort(cost[::64])
        near = np.flatnonzero(
            cost <= (sample[int(WORTH_COSTING * len(sample))] if len(cost) > BLOCK // 2 else np.inf)
        )
        return {name: parts[name].take(near) for name in (*PLACE, "size")} | {"cost": cost.take(near)}

    def _colour_cost(self, rows: Columns) -> Array:
        return np.zeros(1, np.float32) if self.wanted.colour is None else self._by_colour.take(rows["colour"])


def _probe(wanted: Wanted) -> tuple[Probe | None, Array]:
    """For an object that is known by its appearance: the log-odds that each number of misses stands for."""
    if wanted.appearance is not None:
        direction, slope, bias = wanted.appearance, LIKENESS_SLOPE, -LIKENESS_SLOPE * ALIKE
    elif word := wanted.word:
        direction, slope = word.appearance[0], float(2 * word.appearance_weight[0] / word.softness[0])
        bias = float(word.midpoint[0] / word.softness[0]) - slope
    else:
        return None, np.zeros(0, np.float32)
    probe = Probe((direction - direction.mean()) / np.sqrt(len(direction)), 1)
    return probe, slope * probe.products + bias
