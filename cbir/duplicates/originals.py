"""Find the photos that a lone example is a copy of. Vectors pick the suspects, and pixels decide."""

import numpy as np

from ..analysis.result import Analysis
from ..analysis.signature import COLOUR
from ..arrays import Array
from ..search.similarity import Likeness
from ..storage.session import Session

SUSPECTS, SUSPECTS_BY_COLOUR = 16, 6
ITSELF = 0.99  # With a photo this alike in the collection, the example is no altered copy.
COPY_SCORE = 0.9  # Copies score from here to 1.


def find_copies(
    session: Session, example: Analysis, likeness: Likeness, ids: list[int], signatures: Array, thorough: bool
) -> dict[int, float]:
    """Among the example's neighbours, the score of each photo that holds its very pixels."""
    alike, colour = signatures @ likeness.direction, signatures[:, COLOUR] @ example.signature[COLOUR]
    if not ids or (alike.max() >= ITSELF and not thorough):
        return {}
    from . import copies

    more = 4 if thorough else 1
    rows = {*np.argsort(-alike)[: more * SUSPECTS], *np.argsort(-colour)[: more * SUSPECTS_BY_COLOUR]}
    thumbnails: dict[int, bytes] = dict(session.rows("thumbnails", ids=[ids[row] for row in rows]))
    if not thumbnails:
        return {}
    agreed = copies.agreement(
        copies.grey(example.thumbnail), list(map(copies.grey, thumbnails.values())), thorough
    )
    surplus = (agreed - copies.AGREED) / (1 - copies.AGREED)
    return {
        photo: COPY_SCORE + (0.999 - COPY_SCORE) * min(float(s), 1)
        for photo, s in zip(thumbnails, surplus, strict=True)
        if s >= 0
    }
