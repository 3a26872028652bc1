"""Write the vocabulary's patterns and rules, and the numbers that join words to the detector."""

import gzip
from functools import cache

import msgspec
import numpy as np
from public_photos import STARTER
from sklearn.linear_model import Ridge

from cbir.arrays import unit
from cbir.recognition.detectors import Detectors, detector_of
from cbir.recognition.library import Library
from cbir.recognition.naming import box_degrees
from cbir.recognition.pattern import Pattern
from cbir.recognition.rules import Rules, learn_rules

from .targets import MOST, targets
from .teachers import siglip_images, siglip_texts
from .vocabulary import NAMES, ROW, lineage

SEEN, LEAST_SEEN = 0.1, 3  # A name stays if the teachers gave it this probability in this many photos.
MISNAMED = "draught horse", "tandem", "oak"  # The teachers call nearly any horse, bicycle or tree so.
STUFF = "sky", "grass", "ground", "road", "mountain", "sand", "snow", "water"  # Left to regions.
BOTH = (
    "building",
    "door",
    "window",
    "roof",
    "column",
    "tree",
    "bush",
    "fence",
    "railing",
    "rock",
    "wall",
    "leaf",
)
RULED = """person dog cat bird horse cow sheep car bus train boat aeroplane bicycle motorcycle table chair sofa bed
food bottle television lamp building tree sky water grass road"""
WEAKEST = -0.7  # Of the rules that are kept.
RIDGE = 0.5


def _rules():
    names, count = RULED.split(), len(targets())
    boxes, kinds = np.zeros((count, MOST, 4), np.float32), np.zeros((count, MOST, len(names)), np.float32)
    for photo, target in enumerate(targets()):
        boxes[photo, : len(target.boxes) - 1] = target.boxes[1:]
        shares = target.names[1:, [ROW[name] for name in names]] / 255
        kinds[photo, : len(shares)] = shares * target.scores[1:, None]
    rules = learn_rules(box_degrees(boxes), kinds, names)
    return tuple(r for r in rules if r.value <= WEAKEST and not {r.subject, r.object} <= {*STUFF, *BOTH})


def shipped_vocabulary():
    return msgspec.json.decode(gzip.decompress((STARTER / "vocabulary.json.gz").read_bytes()), type=Library)


@cache
def shipped_names():
    """Their rows, and their detectors."""
    patterns = shipped_vocabulary().patterns
    return [ROW[one.name] for one in patterns], Detectors.of([one.detector for one in patterns])


def is_learnable(scores):
    """For each name, from an array of (boxes, names) probabilities for each photo."""
    is_seen = sum((some >= SEEN).any(axis=0).astype(int) for some in scores) >= LEAST_SEEN
    is_seen[[ROW[name] for name in MISNAMED]] = False
    return is_seen


def ship_names(prototypes, biases, slope):
    texts, images = siglip_texts(), siglip_images()
    is_kept = is_learnable(one.names / 255 * one.scores[:, None] for one in targets())
    mean_text, mean_bias = texts.mean(axis=0), biases[is_kept].mean()
    wanted = np.column_stack([biases - mean_bias, prototypes])[is_kept]
    numbers = {
        "mean_embedding": images.mean(axis=0),
        "embedding_spread": images.std(axis=0),
        "mean_text": mean_text,
        "from_text": Ridge(RIDGE, fit_intercept=False).fit(unit(texts - mean_text)[is_kept], wanted).coef_.T,
        "line": [slope, mean_bias],
    }
    detectors = {
        row: detector_of(slope * prototypes[row], float(biases[row]), texts[row])
        for row in np.flatnonzero(is_kept)
    }
    _write(detectors, Rules(_rules()), numbers)


def ship_more_names(detectors):
    """Add names, given by their rows, to those that are shipped."""
    library = shipped_vocabulary()
    with np.load(STARTER / "words.npz") as stored:
        numbers = {name: one for name, one in stored.items() if not name.startswith("spare")}
    _write({ROW[one.name]: one.detector for one in library.patterns} | detectors, library.rules, numbers)


def _write(detectors, rules, numbers):
    kept, patterns = {NAMES[row].name for row in detectors} | set(STUFF), []
    for row, detector in sorted(detectors.items()):
        one = NAMES[row]
        parent = next((name for name in lineage(one.name)[1:] if name in kept or name not in ROW), None)
        if one.name not in STUFF:
            detector = msgspec.structs.replace(detector, alone=one.name not in BOTH)
            patterns.append(Pattern(one.name, 0, one.synonyms, parent, "starter", detector=detector))
    library = Library("dinov2", tuple(patterns), rules)
    (STARTER / "vocabulary.json.gz").write_bytes(gzip.compress(msgspec.json.encode(library), mtime=0))
    shipped_names.cache_clear()
    print(f"{len(patterns):,} names and {len(rules.pairs):,} rules")
    numbers = numbers | {"spare_texts": siglip_texts()[[one.name not in kept for one in NAMES]]}
    np.savez_compressed(
        STARTER / "words.npz", **_spare(kept), **{k: np.float16(v) for k, v in numbers.items()}
    )


def _spare(kept):
    """The names that were dropped, and for their spellings, the nearest ancestor that wasn't."""
    dropped = [one for one in NAMES if one.name not in kept]
    ancestors = [
        (word, next(name for name in lineage(one.name) if name in kept))
        for one in dropped
        if kept & set(lineage(one.name))
        for word in (one.name, *one.synonyms)
    ]
    return {"spare_names": [one.name for one in dropped], "spare_kinds": ancestors}
