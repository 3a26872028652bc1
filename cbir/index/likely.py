"""Which things, tints and parts might be a wanted object. Each row gains the cost of the `doubt` that it is."""

from collections.abc import Callable, Iterator

import numpy as np

from ..arrays import Array
from ..recognition.library import Library
from ..search import costs
from ..search.colours import colour_gap, colour_odds
from ..search.wanted import ALIKE, LIKENESS_SLOPE, Wanted
from .bins import bins, runs
from .mirror import Columns, Held, Things, joined, marked
from .parts import evened
from .records import BLOCK, COLOURS, COST_STEP, GAP_STEP, SHADES, SPANS
from .signs import Probe
from .tints import tints_in

# A colour reads this many times the square root of all tints: of more, a smaller share holds the best photos.
TINTS_READ = 320
# Where another object may pick the photos, it also reads those that cost this much more than the best thousandth, up
# to so many times that number.
DEARER, MOST_READ = 2.0, 3
FAINTLY_PRESENT = 5.0  # The doubt beyond which a bin of tints has little of a forbidden colour...
IMPOSSIBLE = 6.0  # ...and beyond which the matcher sees no object of a label and a colour.
# With a label, an object of the right colour beats none however it is placed. So a bin's doubt counts this much more.
COLOUR_FIRST = 0.5
OUTSIDE = 4.0  # For a tint or part that lies wholly outside the things of the wanted label.
WORTH_COSTING = 0.12  # The share of a block's parts, where appearance alone picks the photos.
PLACE_COLUMNS = "photo", "across", "down", "centre", "size"


class Likely:
    def __init__(
        self, wanted: Wanted, library: Library, held: Held, charge: Callable[[Columns], Array], is_alone: bool
    ) -> None:
        """`charge` gives the whole cost of doubted rows."""
        self._wanted, self._held, self._is_alone = wanted, held, is_alone
        self._keys = library.keys(wanted.name) if wanted.family else ()
        if wanted.colour is not None:
            self._by_colour = costs.odds_cost(colour_odds(colour_gap(COLOURS, wanted.colour)))
        if wanted.needs_appearance:
            self._probe, odds = _probe(wanted)
            self._by_misses = costs.odds_cost(odds)
        elif wanted.colour is not None:
            self._gaps = (colour_gap(SHADES, wanted.colour) / GAP_STEP + 0.5).astype(np.uint16)
            gaps = np.arange(self._gaps.max() + 256, dtype=np.float32) * GAP_STEP
            self._by_gap = costs.odds_cost(colour_odds(gaps))
            self._runs = runs(self._likeliest_bins(charge))

    def rows(self, things: dict[int, Things]) -> Iterator[Columns]:
        """For the ids of some of the held blocks of things."""
        if self._wanted.needs_appearance:
            parts = self._held.parts
            if blocks := {first: self._likeliest(parts[first]) for first in things if first in parts}:
                yield _within(joined(blocks), self._labelled(things)) if self._keys else joined(blocks)
        elif self._wanted.colour is None:
            yield self._labelled(things)
        elif self._keys:
            labelled, tints = self._labelled(things), self._tints(things)
            tints = {name: tints[name] for name in (*PLACE_COLUMNS, "salience", "doubt")}
            for rows in _within(tints, labelled), self._coloured(labelled):
                yield marked(rows, rows["doubt"] < IMPOSSIBLE)
        else:
            yield self._tints(things)

    def _tints(self, things: dict[int, Things]) -> Columns:
        return self._tinted(tints_in({first: self._held.tints[first] for first in things}, self._runs))

    def _labelled(self, things: dict[int, Things]) -> Columns:
        rows = joined({first: block.of(self._keys) for first, block in things.items()})
        return rows | {"doubt": rows["cost"] * np.float32(COST_STEP)}

    def _tinted(self, tints: Columns) -> Columns:
        gaps = self._gaps.take(tints["shade"]) + tints["mottle"]
        return tints | {"doubt": self._by_gap.take(gaps) + tints["cost"] * np.float32(COST_STEP)}

    def _coloured(self, rows: Columns) -> Columns:
        if self._wanted.colour is None:
            return rows
        return rows | {"doubt": rows["doubt"] + self._by_colour.take(rows["colour"])}

    def _likeliest_bins(self, charge: Callable[[Columns], Array]) -> Array:
        typical = self._tinted(bins().typical)
        if self._wanted.need == "forbidden":
            return np.asarray(typical["doubt"] < FAINTLY_PRESENT)
        counts = sum((block.counts for block in self._held.tints.values()), np.zeros(bins().count, int))
        charges = charge(typical) + COLOUR_FIRST * bool(self._keys) * typical["doubt"]
        order = np.argsort(charges)
        before = np.cumsum(counts[order]) - counts[order]
        best = charges[order][np.count_nonzero(before <= counts.sum() / 1000) - 1]
        least = TINTS_READ * counts.sum() ** 0.5
        most = least * (1 if self._is_alone else MOST_READ)
        is_read = np.zeros(bins().count, bool)
        is_read[order] = before < np.clip(counts[charges < best + DEARER].sum(), least, most)
        return is_read

    def _likeliest(self, parts: Columns) -> Columns:
        doubt = self._by_misses.take(self._probe.misses(parts["signs"]))
        doubt = self._coloured(parts | {"doubt": doubt})["doubt"]
        rows = {name: parts[name] for name in PLACE_COLUMNS} | {"doubt": doubt}
        if self._keys or not self._is_alone or len(doubt) <= BLOCK // 2:
            return rows
        sample = np.sort(doubt[::64])
        return marked(rows, doubt <= sample[int(WORTH_COSTING * len(sample))])


def _within(rows: Columns, labelled: Columns) -> Columns:
    """The rows whose photos have the label, with the further doubt of that, and that they are where it is."""
    rows = marked(rows, np.isin(rows["photo"], labelled["photo"], kind="table"))
    if not len(rows["photo"]):
        return rows
    owner, asker = (some["photo"] - labelled["photo"].min() for some in (labelled, rows))

    def least(values: Array) -> Array:
        """For each row, among its photo's things."""
        table = np.full(owner.max() + 1, values.max())
        np.minimum.at(table, owner, values)
        return np.asarray(table.take(asker))

    within: Array = np.ones(1, np.float32)
    for axis in "across", "down":
        (start, end), (starts, ends) = (SPANS.T.take(some[axis], axis=1) for some in (rows, labelled))
        shared = np.minimum(end, -least(-ends)) - np.maximum(start, least(starts))
        within = within * shared.clip(min=0) / (end - start + 1e-6)
    return rows | {"doubt": rows["doubt"] + least(labelled["doubt"]) + OUTSIDE * (1 - within)}


def _probe(wanted: Wanted) -> tuple[Probe, Array]:
    """For an object that is known by its appearance: the log-odds that each number of misses stands for."""
    if wanted.appearance is not None:
        direction, slope, bias = wanted.appearance, LIKENESS_SLOPE, -LIKENESS_SLOPE * ALIKE
    else:
        word = wanted.word
        assert word
        direction, slope = word.appearance[0], float(2 * word.appearance_weight[0] / word.softness[0])
        bias = float(word.midpoint[0] / word.softness[0]) - slope
    direction = evened(direction)
    probe = Probe((direction - direction.mean()) / np.sqrt(len(direction)), 1)
    return probe, slope * probe.products + bias
