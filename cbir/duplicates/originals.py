"""Find the photos that a lone example is a copy of. Descriptors pick the candidates, and pixels decide."""

import numpy as np

from ..analysis.descriptor import COLOUR
from ..arrays import Array
from ..photo import Photo
from ..storage.photos import load_photos
from ..storage.session import Session

NEAREST = 360  # Photos whose descriptors are looked at. A turned or cropped copy may be far down them.
CANDIDATES, CANDIDATES_BY_COLOUR = 16, 6
ITSELF = 0.99  # With a photo this alike in the collection, the example is no altered copy.
SAME_VIEW = 1.02  # Two boxes that are each found to half a pixel of a thumbnail differ in area by less.
# Copies score from the first down, a step for each place.
BEST_COPY_SCORE, SCORE_STEP = 0.999, 0.001


def find_copies(
    session: Session, example: Array, picture: bytes, ids: list[int], descriptors: Array, thorough: bool
) -> dict[int, float]:
    """Among the example's neighbours, a score for each photo that holds its very pixels: the best copy's is highest.

    `example` is the picture's descriptor, and all descriptors are scaled so that products are similarities.
    Only a thorough search reads files to rank the copies. Any other goes by their pixels, then their bytes.
    """
    alike, colour = descriptors @ example, descriptors[:, COLOUR] @ example[COLOUR]
    from .best import best_first, read_candidate  # These need SciPy, which takes long to import.
    from .copies import holding
    from .detail import grey

    more = 4 if thorough else 1
    rows = {*np.argsort(-alike)[: more * CANDIDATES], *np.argsort(-colour)[: more * CANDIDATES_BY_COLOUR]}
    thumbnails: dict[int, bytes] = dict(session.rows("thumbnails", ids=[ids[row] for row in rows]))
    if not thumbnails:
        return {}
    boxes = holding(grey(picture), list(map(grey, thumbnails.values())), thorough)
    shares = {  # Of each photo, that the example covers. Even a plain picture is a copy of itself.
        photo: _area(boxes[row]) if row in boxes else 1
        for row, (photo, thumbnail) in enumerate(thumbnails.items())
        if row in boxes or thumbnail == picture
    }
    photos = sorted(load_photos(session, list(shares)), key=lambda one: (-one.width * one.height, -one.size))
    ranked: list[Photo] = []
    while photos:  # The widest view first. Quality is compared among photos that show the same.
        widest = min(shares[photo.id] for photo in photos)
        same = [photo for photo in photos if shares[photo.id] <= SAME_VIEW * widest]
        photos = [photo for photo in photos if photo not in same]
        if thorough and len(same) > 1:
            same = [one.photo for one in best_first([read_candidate(session, photo) for photo in same])]
        ranked += same
    return {photo.id: BEST_COPY_SCORE - SCORE_STEP * place for place, photo in enumerate(ranked)}


def _area(box: tuple[float, float, float, float]) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def with_copies(photo: int, score: float, copies: dict[int, float]) -> float:
    """A photo's score by similarity, changed so that the example's copies come first and in their order."""
    if photo in copies:
        return copies[photo]
    return min(score, BEST_COPY_SCORE - SCORE_STEP * len(copies)) if copies else score
