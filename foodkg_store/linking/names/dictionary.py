"""The words that a name may hold, and how likely each is."""

import json
import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
import xxhash
from numpy.typing import NDArray

from foodkg_store.linking.names.background import background
from foodkg_store.linking.names.notes import (
    COMMON_WORDS,
    NEGATED_NOTES,
    NOTE_WORDS,
)
from foodkg_store.vocabulary.labels import hashes
from foodkg_store.vocabulary.spelling import folded, stemmed

# How often a word of a name comes from each source.
SHARES = {"vocabulary": 0.2, "foods": 0.3, "background": 0.03, "notes": 0.25, "negated": 0.03, "general": 0.2}
# Zipf's law, with the few commonest words damped: they are rare in names.
ZIPF_SCALE, ZIPF_OFFSET = 0.1, 200
MAX_FULL_WORDS = 80_000


def general_words(tokenizer: Path) -> list[str]:
    """The whole words of an encoder's word list, which holds the commonest first."""
    listed = json.loads(tokenizer.read_bytes())["model"].get("vocab", {})
    tokens = sorted(listed, key=listed.__getitem__) if isinstance(listed, dict) else []
    return [token for token in tokens if len(token) > 2 and token.isascii() and token.isalpha() and token.islower()]


@lru_cache(200_000)
def _stem(word: str) -> str:
    return stemmed([word])[0].replace(" ", "")


def _letter_set(word: str) -> int:
    """A bit for the initial, and one of 26 others for each letter after it."""
    initial, *rest = (ord(letter) - ord("a") for letter in word)
    return (1 << 26 + initial) + sum(1 << letter for letter in set(rest))


def _holds(keys: NDArray[np.uint64], text: str) -> bool:
    # A view gives plain integers, which compare several times faster than NumPy's.
    key, view = xxhash.xxh3_64_intdigest(text.encode()), keys.data
    at = bisect_left(view, key)
    return at < len(view) and view[at] == key


@dataclass(frozen=True, eq=False)
class Dictionary:
    # The stem of each word, the likeliest first.
    spellings: dict[str, str]
    # For each stem, the logarithm of the chance of its word, singular or plural.
    priors: dict[str, float]
    foods: list[str]
    # The words that an abbreviation may stand for, those of the likeliest stems first, and their `_letter_set`.
    full_words: list[str]
    letter_sets: NDArray[np.int64]
    # Sorted hashes, which workers share: of the stems in labels, of those that follow each other, and of labels.
    own_words: NDArray[np.uint64]
    pairs: NDArray[np.uint64]
    labels: NDArray[np.uint64]

    @classmethod
    def of(cls, labels: Sequence[str], foreign: Sequence[str] = (), general: Sequence[str] = ()) -> Self:
        """`labels` are the vocabulary's own in the languages of its model, and `foreign` the rest."""
        known = background()
        sources = {
            "vocabulary": folded(labels),
            "foods": folded(known.food_texts),
            "background": folded(known.texts),
            "notes": NOTE_WORDS + COMMON_WORDS,
            "negated": NEGATED_NOTES,
        }
        chances = {word: SHARES["general"] * ZIPF_SCALE / (rank + ZIPF_OFFSET) for rank, word in enumerate(general)}
        for source, texts in sources.items():
            counts = Counter(" ".join(texts).split())
            share = SHARES[source] / max(counts.total(), len(NEGATED_NOTES))
            for word, count in counts.items():
                chances[word] = chances.get(word, 0) + share * count
        words = sorted(chances, key=lambda word: (-chances[word], word))
        spellings = dict(zip(words, stemmed(words), strict=True))
        by_stem: dict[str, float] = {}
        for word, stem in spellings.items():
            by_stem[stem] = by_stem.get(stem, 0) + chances[word]
        own, others = stemmed(labels), stemmed(foreign)
        full = [word for word in words if word.isascii() and word.isalpha()][:MAX_FULL_WORDS]
        full.sort(key=lambda word: -by_stem[spellings[word]])
        return cls(
            spellings,
            {stem: math.log(chance) for stem, chance in by_stem.items()},
            [word for word, stem in spellings.items() if stem in known.foods],
            full,
            np.array([_letter_set(word) for word in full], np.int64),
            np.unique(hashes({word for text in own + others for word in text.split()})),
            np.unique(hashes(" ".join(pair) for text in own + stemmed(known.texts) for pair in pairwise(text.split()))),
            np.unique(hashes(own + others)),
        )

    def stem(self, word: str) -> str:
        return self.spellings.get(word) or _stem(word)

    def with_letters_of(self, short: str) -> Iterator[str]:
        """The full words that have its initial and, in any order, its other letters."""
        wanted = _letter_set(short)
        return map(self.full_words.__getitem__, np.flatnonzero(self.letter_sets & wanted == wanted).tolist())

    def is_own(self, stem: str) -> bool:
        """The words of labels stand as they are written."""
        return _holds(self.own_words, stem)

    @cached_property
    def is_pair(self) -> Callable[[str, str], bool]:
        """Whether two stems follow each other in some label."""
        pairs = self.pairs
        return lru_cache(100_000)(lambda first, second: _holds(pairs, f"{first} {second}"))

    def is_label(self, stems: str) -> bool:
        return _holds(self.labels, stems)
