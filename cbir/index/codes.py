"""Binary codes of whole photos' vectors."""

import numpy as np

from ..arrays import Array
from ..storage.session import Session
from ..storage.vectors import Kind, load_binary_codes, load_vectors
from . import BLOCK

SAMPLE = 128  # Vectors of a block, which give its centre to a tenth of their spread.


class PhotoCodes:
    """One block's global descriptors or image embeddings, as the signs of their offsets from the block's centre."""

    def __init__(self, kind: Kind, session: Session, first: int) -> None:
        last = first + BLOCK - 1
        sample = load_vectors(
            session, kind, session.column(f"{kind}_sample", first=first, last=last, count=SAMPLE)
        )
        self._centre = sample.sum(axis=0) / max(len(sample), 1)
        self._spread = np.sqrt(((sample - self._centre) ** 2).sum(axis=0) / max(len(sample), 1))
        ids, bits = load_binary_codes(session, kind, first, last, self._centre)
        self._photos = (ids - first).astype(np.uint16)
        self._words = np.pad(bits, ((0, 0), (0, -bits.shape[1] % 8))).view("<u8").T.copy()

    def estimate(self, vector: Array, products: Array) -> None:
        """Write each photo's product with the vector at its place in the block."""
        from .hamming import scatter_products  # Opening a collection must not wait for Numba.

        scatter_products(self._words, vector * self._spread, vector @ self._centre, self._photos, products)
