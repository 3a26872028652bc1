"""Which things, tints and parts might be a wanted object. Each row gains the cost of the `doubt` that it is."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..recognition.library import Library
from ..recognition.relations import inside
from ..search import costs
from ..search.colours import colour_gap, colour_odds
from ..search.wanted import ALIKE, LIKENESS_SLOPE, Wanted
from .bins import bins, runs
from .mirror import Columns, Held, Things, joined, marked
from .records import BLOCK, COLOURS, COST_STEP, GAP_STEP, SHADES, boxes_of
from .signs import Probe

# A colour reads this many tints. Of more, a smaller share holds the best photos, so the number grows by a power.
TINTS_READ, OF_TINTS, GROWTH = 400_000, 4_000_000, 0.7
FAINTLY_PRESENT = 5.0  # The doubt beyond which a bin of tints has little of a forbidden colour...
IMPOSSIBLE = 5.0  # ...and beyond which the matcher sees no object of a label and a colour.
OUTSIDE = 4.0  # For a tint or part that lies wholly outside the things of the wanted label.
# The share of a block's parts that is worth costing: for a lone object, and where others may pick the photos.
ALONE, ACCOMPANIED = 0.12, 0.4
PART_COLUMNS = "photo", "across", "down", "centre", "size"


class Likely:
    def __init__(
        self, wanted: Wanted, library: Library, held: Held, charge: Callable[[Columns], Array], is_alone: bool
    ) -> None:
        """`charge` gives the whole cost of doubted rows."""
        self._wanted, self._held = wanted, held
        self._keys = library.keys(wanted.name) if wanted.family else ()
        self._worth_costing = 1 if wanted.family else ALONE if is_alone else ACCOMPANIED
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
        else:
            tints = self._tinted(joined({first: self._held.tints[first].of(self._runs) for first in things}))
            if not self._keys:
                yield tints
                return
            labelled = self._labelled(things)
            for rows in _within(tints, labelled), self._coloured(labelled):
                yield marked(rows, rows["doubt"] < IMPOSSIBLE)

    def _labelled(self, things: dict[int, Things]) -> Columns:
        rows = joined({first: block.of(self._keys) for first, block in things.items()})
        return rows | {"doubt": rows["cost"] * np.float32(COST_STEP)}

    def _tinted(self, tints: Columns) -> Columns:
        gaps = self._gaps.take(tints["shade"]) + tints["mottle"]
        return tints | {"doubt": self._by_gap.take(gaps) + tints["cost"] * np.float32(COST_STEP)}

    def _coloured(self, rows: Columns) -> Columns:
        if self._by_colour is None:
            return rows
        return rows | {"doubt": rows["doubt"] + self._by_colour.take(rows["colour"])}

    @cached_property
    def _by_colour(self) -> Array | None:
        colour = self._wanted.colour
        return None if colour is None else costs.odds_cost(colour_odds(colour_gap(COLOURS, colour)))

    def _likeliest_bins(self, charge: Callable[[Columns], Array]) -> Array:
        typical = self._tinted(bins().typical)
        if self._wanted.need == "forbidden":
            return np.asarray(typical["doubt"] < FAINTLY_PRESENT)
        counts = sum((block.counts for block in self._held.tints.values()), np.zeros(bins().count, int))
        order, is_read = np.argsort(charge(typical)), np.zeros(bins().count, bool)
        most = TINTS_READ * max(counts.sum() / OF_TINTS, 1) ** GROWTH
        is_read[order] = np.cumsum(counts[order]) - counts[order] < most
        return is_read

    def _likeliest(self, parts: Columns) -> Columns:
        doubt = self._by_misses.take(self._probe.misses(parts["signs"]))
        doubt = self._coloured(parts | {"doubt": doubt})["doubt"]
        sample = np.append(np.sort(doubt[::64]), np.inf)
        most = sample[int(self._worth_costing * (len(sample) - 1))] if len(doubt) > BLOCK // 2 else np.inf
        return marked({name: parts[name] for name in PART_COLUMNS} | {"doubt": doubt}, doubt <= most)


def _within(rows: Columns, labelled: Columns) -> Columns:
    """The rows whose photos have the label, with the further doubt of that, and that they are where it is."""
    rows = marked(rows, np.isin(rows["photo"], labelled["photo"], kind="table"))
    if not len(rows["photo"]):
        return rows
    first = labelled["photo"].min()
    # The least of each edge, with the far ones negated, is a box about all of a photo's things.
    values = np.vstack([(boxes_of(labelled) * np.array([1, 1, -1, -1], np.float32)).T, labelled["doubt"]])
    least = np.full((len(values), labelled["photo"].max() + 1 - first), np.inf, np.float32)
    for into, column in zip(least, values, strict=True):
        np.minimum.at(into, labelled["photo"] - first, column)
    least = least.take(rows["photo"] - first, axis=1)
    within = inside(np.ones(1, np.float32), boxes_of(rows), np.abs(least[:4].T))
    return rows | {"doubt": rows["doubt"] + least[4] + OUTSIDE * (1 - within)}


def _probe(wanted: Wanted) -> tuple[Probe, Array]:
    """For an object that is known by its appearance: the log-odds that each number of misses stands for."""
    if wanted.appearance is not None:
        direction, slope, bias = wanted.appearance, LIKENESS_SLOPE, -LIKENESS_SLOPE * ALIKE
    else:
        word = wanted.word
        assert word
        direction, slope = word.appearance[0], float(2 * word.appearance_weight[0] / word.softness[0])
        bias = float(word.midpoint[0] / word.softness[0]) - slope
    probe = Probe((direction - direction.mean()) / np.sqrt(len(direction)), 1)
    return probe, slope * probe.products + bias
