"""Change one pattern by users' marks: its detector by those on things, and its other numbers by those on regions."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from ..analysis.detections import WIDTH, Detections
from ..analysis.regions import Regions
from ..analysis.result import Analysis
from ..arrays import Array, log_odds
from .corrections import SAME_OUTLINE, Mark, marked_regions, outline_overlaps
from .detectors import Detectors
from .few_detections import fitted_detector
from .few_regions import Marked, learn_from_regions
from .library import Library
from .pattern import Pattern, Scale

MARGIN = 1.0  # In log-odds: how far below even a counter-example is put, if the rest allow.
SPARED = 0.9  # Of what a pattern with no examples accepts in the collection, the share that it must go on accepting.

Marks = Sequence[tuple[Mark, Analysis, bool]]  # The latest first, each with whether it is an example.


def sharpen(
    library: Library, name: str, marks: Marks, sample: Regions, detections: Detections, may_spread: bool
) -> Library:
    """A pattern is fitted only where it `may_spread` and has an example. Otherwise it can only grow narrower."""
    regions = _on_regions([one for one in marks if not one[0].is_thing])
    if may_spread and any(mark.is_example and mark.area.any() for mark in regions):
        library = learn_from_regions(library, name, regions, sample)
    elif (old := library.current(name)) and old.scale and regions:
        prototypes = Library(library.encoder, (old,)).prototypes
        every = Regions.join([*(mark.regions for mark in regions), sample])
        odds = log_odds(prototypes.possibility(*every.flat)).reshape(every.area.shape)
        own, is_marked = odds[: len(regions)], np.array([mark.area > 0 for mark in regions])
        is_example = np.array([[mark.is_example] for mark in regions])
        others = odds[len(regions) :][sample.area > 0]
        scale = _narrowed(old.scale, own[is_marked & ~is_example], own[is_marked & is_example], others)
        library = _with(library, replace(old, scale=scale))

    old, (examples, counters) = library.current(name), _on_detections(marks)
    if may_spread and len(examples):
        detector = fitted_detector(old.detector if old else None, examples, counters)
        if not old:
            return library.with_patterns([Pattern(name, origin="regions", detector=detector)])
        return _with(
            library, replace(old, detector=detector if old.detector else replace(detector, alone=False))
        )
    if old and old.detector and len(counters):
        groups = counters, examples, detections.embeddings[detections.used]
        scale = _narrowed(
            old.detector.scale, *(Detectors.of([old.detector]).own_odds(one)[:, 0] for one in groups)
        )
        return _with(library, replace(old, detector=replace(old.detector, scale=scale)))
    return library


def _with(library: Library, pattern: Pattern) -> Library:
    return replace(library, patterns=tuple((library.by_id | {pattern.id: pattern}).values()))


def _on_regions(marks: Marks) -> list[Marked]:
    """A region's latest mark overrules earlier ones."""
    found, taken_by_picture = [], dict[bytes, Array]()
    for mark, analysis, is_example in marks:
        area = analysis.regions.area[0]
        chosen = marked_regions(analysis.region_map, mark.mask, len(area))
        taken = taken_by_picture.setdefault(analysis.region_map.tobytes(), np.zeros_like(chosen))
        found.append(Marked(analysis.regions, area * (chosen & ~taken), is_example))
        taken |= chosen
    return found


def _on_detections(marks: Marks) -> tuple[Array, Array]:
    """The embeddings of the examples, and of the counter-examples. A detection's latest mark overrules earlier ones."""
    found: dict[bytes, tuple[Array, bool]] = {}
    for mark, analysis, is_example in marks:
        fit = outline_overlaps(analysis.detections.masks(0, analysis.region_map.shape), mark.mask)
        if mark.is_thing and fit.max() >= SAME_OUTLINE:
            embedding = analysis.detections.embeddings[0, fit.argmax()]
            found.setdefault(embedding.tobytes(), (embedding, is_example))
    embeddings = np.array([embedding for embedding, _ in found.values()], np.float32).reshape(-1, WIDTH)
    are_examples = np.array([is_example for _, is_example in found.values()], bool)
    return embeddings[are_examples], embeddings[~are_examples]


def _narrowed(scale: Scale, counters: Array, examples: Array, sample: Array) -> Scale:
    """From log-odds. Only the midpoint moves, so nothing becomes more possible than it was.

    A counter-example that can't be shut out without losing much else changes nothing.
    """
    accepted = sample[sample > 0]
    most = examples.min() if len(examples) else np.quantile(accepted, 1 - SPARED) if len(accepted) else np.inf
    if not (counters < most).any():
        return scale
    worst = counters[counters < most].max()
    shift = max(min(worst + MARGIN, (worst + most) / 2), 0)
    return replace(scale, midpoint=float(scale.midpoint - shift * scale.softness))
