"""Filtered ranking (Bordes et al. 2013) of any scoring function."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from foodkg_store.numeric.autodiff import Array
from foodkg_store.numeric.exact import SCORES_PER_BLOCK, Rows
from foodkg_store.numeric.ragged import Multimap, paired

# From entities and relations to a row of scores over all entities for each pair. Higher is better.
Scorer = Callable[[Rows, Rows], Array]


@dataclass(frozen=True)
class Ranks:
    """A rank for each query, from 1, and the query's relation. The figures of no queries are 0."""

    ranks: NDArray[np.float64]
    relations: Rows

    @property
    def count(self) -> int:
        return len(self.ranks)

    @property
    def mrr(self) -> float:
        return float((1 / self.ranks).sum() / max(1, self.count))

    def hits(self, k: int) -> float:
        return float((self.ranks <= k).sum() / max(1, self.count))

    def by_relation(self) -> dict[int, "Ranks"]:
        chosen = {int(relation): self.relations == relation for relation in np.unique(self.relations)}
        return {relation: Ranks(self.ranks[rows], self.relations[rows]) for relation, rows in chosen.items()}


def evaluate(tails: Scorer, heads: Scorer | None, triples: Array, known: Array, entity_count: int) -> Ranks:
    """Rank the tail of each of `triples`, and then each head unless `heads` is None.

    Other answers in `known` or `triples` are passed over. A tie takes the mean of its ranks, so that a constant score
    earns what guessing does, and a score that is not a number comes last.
    """
    known = np.concatenate([known, triples])
    ranks = [_rank_tails(tails, triples, known, entity_count)]
    if heads is not None:
        ranks.append(_rank_tails(heads, triples[:, ::-1], known[:, ::-1], entity_count))
    return Ranks(np.concatenate(ranks), np.tile(triples[:, 1], len(ranks)))


def _rank_tails(score: Scorer, triples: Array, known: Array, entity_count: int) -> NDArray[np.float64]:
    answers = Multimap.of(paired(known[:, 1], known[:, 0]), known[:, 2])
    ranks, size = np.empty(len(triples)), max(1, SCORES_PER_BLOCK // max(1, entity_count))
    # In order of relation, which is cheapest for most scorers.
    order = np.argsort(triples[:, 1], kind="stable")
    for first in range(0, len(triples), size):
        rows = order[first : first + size]
        heads, relations, tails = triples[rows].T
        # A copy, in which NaN has become the lowest score and so is free to mark the known answers.
        scores = np.fmax(score(heads, relations), -np.inf)
        own = scores[np.arange(len(rows)), tails]
        scores[answers.find(paired(relations, heads), len(known))] = np.nan
        ranks[rows] = [
            1 + (np.count_nonzero(others > true) + np.count_nonzero(others >= true)) / 2
            for others, true in zip(scores, own, strict=True)
        ]
    return ranks
