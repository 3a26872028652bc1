"""Learn one pattern from a few regions, against a sample of the collection that nobody has labelled."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..analysis.regions import Regions
from ..arrays import Array, unit
from .learning import Evidence, learn_patterns
from .library import Library

# These were chosen by teaching MSRC's things from a few regions of its training photos.
EXAMPLE_WEIGHT = 10.0  # All examples together count as this many photos...
SAMPLE_WEIGHT = 60.0  # ...and the sample as this many at most.
TOO_ALIKE = 0.45  # An unlabelled region with this cosine to the examples may be one, so it is no negative.


@dataclass(frozen=True)
class Marked:
    regions: Regions  # One photo.
    area: Array  # (regions,): how much of each region the user marked, as a share of the photo
    is_example: bool  # Or else it is something other than the pattern.


def learn_from_regions(library: Library, name: str, marks: Sequence[Marked], sample: Regions) -> Library:
    """The library with the pattern `name` fitted to the marks, and with the sample's regions as negatives.

    If the pattern was not first learnt from regions, those that it now accepts in the sample stay positives.
    """
    regions = Regions.join([*(mark.regions for mark in marks), sample])
    marked, is_example = np.zeros_like(regions.area), np.zeros((len(regions), 1), bool)
    marked[: len(marks)] = np.sqrt([mark.area for mark in marks])
    is_example[: len(marks), 0] = [mark.is_example for mark in marks]
    weight = EXAMPLE_WEIGHT / (marked * is_example).sum()
    examples, others = marked * is_example * weight, marked * ~is_example * weight

    centre = regions.embeddings[regions.area > 0].mean(axis=0)
    centred = unit(regions.embeddings - centre)
    cosines = centred @ unit(np.tensordot(examples, centred, 2))
    unlabelled = regions.area * (marked == 0) * min(1, SAMPLE_WEIGHT / len(regions))
    old = library.current(name)
    accepted = np.zeros_like(unlabelled)
    if old and old.is_regional and old.origin != "regions":
        near = library.prototypes.possibility(*regions.flat)[:, library.regional == library.row_of_id[old.id]]
        accepted = near.reshape(unlabelled.shape) > 0.5
    against = unlabelled * (1 - accepted) * (cosines < TOO_ALIKE)
    shares = np.stack([others + against, examples + unlabelled * accepted], axis=2)
    return learn_patterns(
        library, Evidence(regions, shares, [name]), old.origin if old and old.is_regional else "regions"
    )
