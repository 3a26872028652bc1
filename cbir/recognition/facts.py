"""The table of objects: what is stored and indexed of anything that a person could draw.

A row holds facts, quantised to bytes, and never a cost, so no change of a weight makes it stale. The arrays in
capitals give the value that each code stands for.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from ..arrays import Array

FRACTIONS = np.linspace(0, 1, 256, dtype=np.float32)
AREAS = np.maximum(FRACTIONS, FRACTIONS[1]) ** 2
ODDS = 9.2 * (2 * FRACTIONS - 1)  # Log-odds, out to a possibility of 0.9999.
CONSISTENCIES = (np.arange(256, dtype=np.float32) - 128) / 127
SALIENCES = 6 * FRACTIONS  # In large objects, of which a photo holds no more than this.
MOTTLES = FRACTIONS / 4
SHADE_LEVELS = (32, 32, 32)
SHADES = (np.indices(SHADE_LEVELS, np.float32).reshape(3, -1).T + 0.5) / SHADE_LEVELS[0]  # RGB.

BOX = ["left", "top", "right", "bottom"]
# The facts that an object's own cost follows from, and that postings hold. The rest bear on pairs of objects.
UNARY = ["shade", "mottle", *BOX, "size", "cut", "scattered", "salience", "odds", "necessity", "consistency"]


@cache
def facts_type(capacity: int) -> np.dtype[np.void]:
    """A row, for photos of up to `capacity` atoms. An atom is a region."""
    bits = "<u4" if capacity <= 32 else "<u8"
    return np.dtype(
        [
            ("atoms", bits),  # A bit for each that it is made of, or for a detection, that its box holds.
            ("neighbours", bits),  # The atoms along its outline.
            ("shade", "<u2"),  # SHADES: its mean colour.
            ("mottle", "u1"),  # MOTTLES: the mean squared distance of its atoms' colours from that.
            *((edge, "u1") for edge in BOX),  # FRACTIONS of the photo's sides.
            ("size", "u1"),  # AREAS: its share of the photo, or for a detection, its box's.
            ("cut", "u1"),  # FRACTIONS: how far it is a mere piece of something that has the same label.
            ("scattered", "u1"),  # FRACTIONS: the share of its area outside its largest connected part.
            ("salience", "u1"),  # SALIENCES: how much of what catches the eye in the photo it accounts for.
            ("centre_x", "u1"),  # FRACTIONS: its centroid.
            ("centre_y", "u1"),
            ("odds", "u1"),  # ODDS: the possibility of its label.
            ("necessity", "u1"),  # FRACTIONS of that possibility.
            ("consistency", "u1"),  # CONSISTENCIES: how the rest of the photo bears on the label.
            (
                "detection",
                "u1",
            ),  # Its number among the photo's detections, from 1, or 0 if it is made of regions.
            ("is_label", "?"),  # Whether the photo bears the label, which is otherwise only a candidate.
        ]
    )


@dataclass(frozen=True)
class Objects:
    """Rows of the table, in the order of their photos."""

    photo: Array  # Each row's place in the batch of photos.
    facts: Array  # Of `facts_type`.

    def __getitem__(self, rows: Array) -> Objects:
        return Objects(self.photo.take(rows), self.facts.take(rows))

    def starts(self, photos: int) -> Array:
        """(photos + 1,): where each photo's rows start, and where the last end."""
        return np.searchsorted(self.photo, np.arange(photos + 1))


def quantise(values: Array, scale: Array) -> Array:
    """The nearest codes on one of the evenly spaced scales above."""
    return np.asarray(((values - scale[0]) * (255 / (scale[-1] - scale[0])) + 0.5).clip(0, 255), np.uint8)


def boxes(facts: Array) -> Array:
    """(rows, 4), in fractions."""
    return np.asarray(FRACTIONS[structured_to_unstructured(facts[BOX])])


def members(bits: Array, capacity: int) -> Array:
    """Sets of atoms as booleans, on a new last axis."""
    return np.unpackbits(np.ascontiguousarray(bits)[..., None].view(np.uint8), -1, capacity, "little").view(
        bool
    )


def atom_numbers(bits: int) -> list[int]:
    return [bit for bit in range(bits.bit_length()) if bits >> bit & 1]


def merged(first: Objects, second: Objects) -> tuple[Objects, Array]:
    """The rows of both, by photo and with the first's before the second's; and where each came from."""
    photo = np.concatenate([first.photo, second.photo])
    order = np.argsort(photo, kind="stable")
    rows = np.frombuffer(first.facts.tobytes() + second.facts.tobytes(), first.facts.dtype)
    return Objects(photo, rows)[order], order
