"""A trained model's arrays, and scoring with them in plain NumPy."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from foodkg_store.numeric.autodiff import Array, Value
from foodkg_store.numeric.exact import Matrix, Rows
from foodkg_store.numeric.kge.registry import model_named
from foodkg_store.numeric.kge.tails import Tails

QUERIES_PER_BLOCK = 1024


@dataclass(frozen=True)
class Embedding:
    """Scores are logits: their softmax over the entities is the model's belief about a query's answer."""

    model: str
    entities: Matrix
    # A row for each relation, then one for each relation's reciprocal, which predicts heads.
    relations: Matrix
    # Whether distances come from Numba, which is several times faster once it has loaded.
    compiled: bool = False

    @property
    def relation_count(self) -> int:
        return len(self.relations) // 2

    def arrays(self) -> dict[str, Matrix]:
        """`Embedding(model, **arrays)` restores the embedding, also from read-only arrays."""
        return {"entities": self.entities, "relations": self.relations}

    def tails(self, heads: ArrayLike, relations: ArrayLike, among: Rows | None = None) -> Matrix:
        """A row for each query, with a score for every entity, or for those `among`."""
        vectors, candidates = self.entities[_rows(heads)], self.entities if among is None else self.entities[among]
        scores = np.empty((len(vectors), len(candidates)), np.float32)
        for rows, relation in self._blocks(_rows(relations)):
            block = self._score(vectors[rows], relation, candidates, candidates[:0])
            if len(rows) == len(vectors):
                return block
            scores[rows] = block
        return scores

    def heads(self, tails: ArrayLike, relations: ArrayLike, among: Rows | None = None) -> Matrix:
        return self.tails(tails, _rows(relations) + self.relation_count, among)

    def triples(self, triples: ArrayLike) -> Matrix:
        """The score of each (head, relation, tail), as `tails` gives it."""
        heads, relations, tails = _rows(triples).reshape(-1, 3).T
        scores = np.empty(len(heads), np.float32)
        for rows, relation in self._blocks(relations):
            own = self.entities[tails[rows]]
            scores[rows] = self._score(self.entities[heads[rows]], relation, own[:0], own)[:, 0]
        return scores

    def _blocks(self, relations: Rows) -> Iterator[tuple[Rows, Matrix]]:
        has_matrices = model_named(self.model).has_matrices
        for rows in batches(np.arange(len(relations)), QUERIES_PER_BLOCK, relations if has_matrices else None):
            yield rows, self.relations[relations[rows[:1] if has_matrices else rows]]

    def _score(self, heads: Matrix, relations: Matrix, shared: Matrix, own: Matrix) -> Matrix:
        tails = Tails(Value(shared), Value(own), self.compiled)
        return model_named(self.model).score(Value(heads), Value(relations), tails).data


def batches(rows: Rows, size: int, keys: Array | None = None) -> list[Rows]:
    """Cut `rows` into even batches of at most `size`, none of which mixes different `keys[row]`."""
    groups = [rows]
    if keys is not None:
        rows = rows[np.argsort(keys[rows], kind="stable")]
        groups = np.split(rows, np.flatnonzero(np.diff(keys[rows])) + 1)
    return [batch for group in groups if len(group) for batch in np.array_split(group, -(-len(group) // size))]


def _rows(numbers: ArrayLike) -> Rows:
    return np.asarray(numbers, np.intp)
