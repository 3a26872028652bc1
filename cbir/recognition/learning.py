"""Learn patterns and rules from labelled photos."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from ..analysis.features import SURFACE
from ..analysis.recipe import Recipe
from ..analysis.regions import Regions
from ..analysis.result import Analysis
from ..arrays import Array, overlaps, resize_map
from ..errors import BadInput
from .fitting import BALANCE, fit
from .labelled_set import Labelled
from .library import Library
from .names import folded
from .pattern import Origin, fitted_patterns
from .relations import area_weighted, region_degrees
from .rules import learn_rules
from .typicality import fit_typicality

CLEAR = 0.9  # A region with this much of its area outside all of a photo's objects is none of their kinds.
FINE_BALANCE = 0.45  # Fine detail is chosen for small things, so rare kinds count for more there.


@dataclass(frozen=True)
class Evidence:
    regions: Regions
    shares: Array  # (photos, regions, 1 + kinds): the share of the photo. Column 0 is "none of these".
    names: list[str]  # Of the kinds.
    exempt: Array | None = None  # (photos, regions, kinds): regions that say nothing about a kind.


def gather(annotations: Iterable[tuple[Labelled, Analysis]]) -> Evidence:
    """Lay each mask over its photo's regions. Kinds that no mask shows are left out."""
    batches, found, others = [], [], []
    names: dict[str, str] = {}
    for annotation, analysis in annotations:
        table = region_shares(analysis, annotation.mask, len(annotation.names))
        shown = [k for k in range(1, len(annotation.names)) if table[:, k].any()]
        found.append(
            [(names.setdefault(folded(annotation.names[k]), annotation.names[k]), table[:, k]) for k in shown]
        )
        is_other = annotation.is_instances & (table[:, 0] > CLEAR * table.sum(axis=1))
        others.append(table[:, 0] * is_other)
        batches.append(analysis.regions)
    if not names:
        raise BadInput("The masks label no pixel, so there is nothing to learn. 0 stands for unlabelled.")
    regions, kinds = Regions.join(batches), sorted(names.values())
    shares = np.zeros((*regions.area.shape, 1 + len(kinds)), np.float32)
    shares[..., 0] = others
    for photo, columns in enumerate(found):
        for name, column in columns:
            shares[photo, :, 1 + kinds.index(name)] += column
    return Evidence(regions, shares, kinds)


def region_shares(analysis: Analysis, mask: Array, kinds: int) -> Array:
    """(regions, kinds): the share of the photo that is in each region and has each mask value."""
    table = overlaps(
        resize_map(analysis.region_map, mask.shape), mask, (analysis.regions.area.shape[1], kinds)
    )
    return (table / mask.size).astype(np.float32)


def learn(library: Library, evidence: Evidence, origin: Origin) -> Library:
    """The library, with patterns and rules for the evidence's kinds in place of any that it had."""
    regions, names = evidence.regions, evidence.names
    library = learn_patterns(library, evidence, origin)
    kinds = evidence.shares[..., 1:] / np.maximum(regions.area[..., None], 1e-9)
    learnt = learn_rules(area_weighted(region_degrees(regions), regions.area), kinds, names)
    kept = [rule for rule in library.rules.pairs if rule.subject not in names or rule.object not in names]
    return replace(library, rules=replace(library.rules, pairs=(*kept, *learnt)))


def learn_patterns(library: Library, evidence: Evidence, origin: Origin) -> Library:
    """The library, with a pattern for each of the evidence's kinds, fitted by the library's method."""
    used, method = evidence.shares.sum(axis=2) > 0, library.method
    features, embeddings = evidence.regions.features[used], evidence.regions.embeddings[used]
    shares = evidence.shares[used]
    exempt = np.zeros(shares[:, 1:].shape, bool) if evidence.exempt is None else evidence.exempt[used]
    typicality = None
    # A few regions are too few to calibrate an SVM on.
    if method.recogniser == "svm" and origin != "regions":
        from .svm import fit_svms

        prototypes = fit_svms(embeddings, shares, exempt)
    else:
        rivals = best_rivals(library, evidence.names, features, embeddings)
        balance = FINE_BALANCE if used.shape[1] > Recipe().capacity else BALANCE
        uses_named, uses_embeddings = method.features != "appearance", method.features != "named"
        if origin == "regions" and uses_embeddings:
            # A few regions say nothing of where a thing can be, or how large.
            features[:, SURFACE.stop :] = 0
        prototypes = fit(features * uses_named, embeddings * uses_embeddings, shares, exempt, rivals, balance)
        # Where regions of no kind are shown, or no model describes them, possibility alone says what is unknown.
        if origin == "set" and library.encoder == "dinov2" and not shares[:, 0].any():
            typicality = fit_typicality(embeddings, shares[:, 1:])
    return library.with_patterns(
        fitted_patterns(evidence.names, prototypes, library.encoder, origin, typicality)
    )


def best_rivals(library: Library, names: Sequence[str], features: Array, embeddings: Array) -> Array:
    """For each region, the best possibility among the patterns that are neither these nor their kin."""
    rivals = np.ones(len(library.patterns), bool)
    for name in names:
        rivals &= ~library.kin[library.rows(name)].any(axis=0)
    best: Array = library.prototypes.possibility(features, embeddings)[:, rivals[library.regional]].max(
        axis=1, initial=0
    )
    return best
