"""What the encoder makes of words. Without a trained model, nothing is like anything."""

from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np

from foodkg_store.core.context import Context
from foodkg_store.numeric.exact import Matrix
from foodkg_store.vectors.model import VECTORS

# A word means another only if its cosine with it is greater by the margin than with any rival.
MARGIN = 0.08
SAME_NAME = 0.68
MAX_NAMES = 500


class Meanings:
    def __init__(self, context: Context) -> None:
        space = context.models.get(VECTORS)
        self._encoder = space.encoder if space else None
        self._vectors = lru_cache(1 << 14)(self._encoder.encode) if self._encoder else None

    def cosines(self, text: str, others: Sequence[str]) -> Matrix:
        if self._vectors is None or not others:
            return np.zeros(len(others), np.float32)
        return np.asarray(self._vectors(tuple(others)) @ self._vectors((text,))[0])

    def nearest(self, text: str, others: Sequence[str], least: float) -> str | None:
        ranked = sorted(zip(self.cosines(text, others).tolist(), others, strict=True))
        *_, (second, _), (best, found) = (0.0, ""), (0.0, ""), *ranked
        return found if best >= least and best - second >= MARGIN else None

    def nearest_name(self, text: str, names: Collection[str]) -> str | None:
        return self.nearest(text, sorted(names), SAME_NAME) if len(names) <= MAX_NAMES else None

    def is_english(self, word: str) -> bool:
        """Whether the encoder knows it whole. Without one, any word may be."""
        return self._encoder is None or bool(self._encoder.familiarity([word])[0] == 1)
