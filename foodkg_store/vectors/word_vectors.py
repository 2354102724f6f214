"""Vectors of words, which place labels and other texts in a word model's space or in an imported one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from foodkg_store.core.model_files import ModelFiles, ModelWriter
from foodkg_store.numeric.exact import Matrix
from foodkg_store.numeric.joining import is_placed, pooled
from foodkg_store.vocabulary.labels import Labels, hashes
from foodkg_store.vocabulary.spelling import folded, stemmed


@dataclass(frozen=True)
class WordVectors:
    """The sorted hashes of the words' spellings and stems, which can be searched straight from a mapped file."""

    keys: NDArray[np.uint64]
    # For each key, a row of `vectors`.
    rows: NDArray[np.int32]
    # Of length 1.
    vectors: Matrix

    @classmethod
    def of(cls, words: Sequence[str], vectors: Matrix) -> "WordVectors":
        """Of words that are spelled alike, the plainest is kept ("apple" before "Apple"), and then the first."""
        forms, stems = folded(words), stemmed(words)
        usable = [row for row in np.flatnonzero(is_placed(vectors)).tolist() if forms[row]]
        usable.sort(key=lambda row: forms[row] != words[row].replace("_", " "))
        keys, first = np.unique(hashes(kind[row] for kind in (forms, stems) for row in usable), return_index=True)
        return cls(keys, np.array(usable * 2, np.int32)[first], vectors)

    def save(self, writer: ModelWriter) -> None:
        for name, values in vars(self).items():
            writer.array(f"word_{name}", values)

    @classmethod
    def read(cls, saved: ModelFiles) -> "WordVectors | None":
        """Only a word model has them, or vectors that were imported with words as keys."""
        if not (saved.path / "word_keys.npy").exists():
            return None
        return cls(*(saved.array(f"word_{name}") for name in ("keys", "rows", "vectors")))

    def find(self, texts: Sequence[str]) -> NDArray[np.int32]:
        """The row of each whole text, by its spelling or else by its stem; -1 for none."""
        found = np.full(len(texts), -1, np.int32)
        for forms in (stemmed(texts), folded(texts)) if len(self.keys) else ():
            wanted = hashes(forms)
            at = np.minimum(self.keys.searchsorted(wanted), len(self.keys) - 1)
            found = np.where(self.keys[at] == wanted, self.rows[at], found)
        return found

    def place(self, texts: Sequence[str]) -> Matrix:
        """A text's own vector, or else the mean direction of its known words, or else zeros."""
        whole = (self.find(texts) >= 0).tolist()
        parts = [[form] if is_whole else form.split() for form, is_whole in zip(folded(texts), whole, strict=True)]
        owners = np.repeat(np.arange(len(texts)), [len(words) for words in parts])
        rows = self.find([word for words in parts for word in words])
        known = rows >= 0
        return pooled(self.vectors[rows[known]], owners[known], np.ones(known.sum()), len(texts))

    def place_concepts(self, labels: Labels, languages: Sequence[str], count: int) -> Matrix:
        """Each concept goes by the best of its labels in these languages that has a known word."""
        positions = np.flatnonzero(labels.within(languages))
        texts = self.place([labels.texts[position] for position in positions.tolist()])
        known = np.flatnonzero(is_placed(texts))
        rows, best = np.unique(labels.rows[positions[known]], return_index=True)
        vectors = np.zeros((count, self.vectors.shape[1]), np.float32)
        vectors[rows] = texts[known[best]]
        return vectors
