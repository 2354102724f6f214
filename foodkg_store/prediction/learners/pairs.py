"""The evidence on which relation holds between two things: their labels, their other facts, and the paths between."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from foodkg_store.numeric.exact import Matrix
from foodkg_store.numeric.joining import unit
from foodkg_store.numeric.paths.connecting import Paths, paths_between
from foodkg_store.numeric.paths.graph import Edges, Flags, Numbers, numbers
from foodkg_store.prediction.learners.labelled_graph import PROFILED_OBJECTS, PROFILED_RELATIONS, LabelledGraph
from foodkg_store.prediction.learners.names import FIRST_WORD, LAST_WORD, WORDS, Names

LONGEST = 3
LONG_PATHS_FOR_A_TIE = 5
MOST_COUNTED_PREDICATES = 40
# A thing's features for a relation: whether it has it, its neighbours have it, and things named like it have it;
# how like its partner the relation's ends are; and the paths to its partner that have it first, or in the middle.
OWN, OF_NEIGHBOURS, OF_LIKE_LABELS, RESEMBLANCE, FIRST_OF_TWO, FIRST_OF_THREE, FIRST_THEN_LABEL, MIDDLE = range(8)
RELATION_FEATURES, GENERAL_FEATURES = 8, 3
# Of a row, so many edges are compared with the partner.
MOST_COMPARED = 100


class Entities(NamedTuple):
    # -1 for a thing that is not in the graph.
    nodes: Numbers
    # A row for each thing, with the edges that it is taken to have.
    edges: Edges
    names: Names

    def take(self, rows: Numbers) -> "Entities":
        return Entities(self.nodes[rows], self.edges.take(rows), self.names.take(rows))

    def edges_to(self, partners: "Entities") -> Edges:
        return self.edges.only(self.edges.ends == partners.nodes[self.edges.rows])


def entities_at(kg: LabelledGraph, nodes: Numbers) -> Entities:
    return Entities(numbers(nodes), kg.departures.take(nodes), kg.names.take(nodes))


class PairEvidence(NamedTuple):
    # Of the first and of the second thing, along the second axis.
    ends: NDArray[np.floating]
    # Of each thing, for each counted relation.
    per_relation: NDArray[np.floating]
    # The same from either end.
    shared: NDArray[np.floating]
    # How often each kind of path leads from the first to the second.
    paths: NDArray[np.uint8]

    def turned(self, is_turned: NDArray[np.bool_], reversal: Numbers) -> "PairEvidence":
        """With the first and second thing changing places where `is_turned`."""
        pairs, sides = np.arange(len(is_turned))[:, None], np.column_stack([is_turned, ~is_turned]).astype(np.intp)
        paths = self.paths.copy()
        paths[is_turned] = paths[is_turned][:, reversal]
        return PairEvidence(self.ends[pairs, sides], self.per_relation[pairs, sides], self.shared, paths)


@dataclass(frozen=True)
class PairFeatures:
    """Any fact between the two things is left out, so that stored pairs look as missing ones do."""

    kg: LabelledGraph
    # The sorted codes of the kinds of path that count. The reverse of each is among them.
    path_codes: Numbers
    # The relations whose edges are counted, and the nodes whose presence among the ends is marked.
    relations: Numbers
    marked: Numbers

    @classmethod
    def fitted(cls, kg: LabelledGraph, firsts: Entities, seconds: Entities, path_count: int) -> "PairFeatures":
        """For the commonest paths between a sample of pairs."""
        commonest = np.argsort(-np.bincount(kg.steps[:, 1] // 2, minlength=len(kg.symmetric)), kind="stable")
        relations = 2 * commonest[:MOST_COUNTED_PREDICATES]
        relations = np.union1d(relations, kg.inverse[relations])
        reader = cls(kg, numbers([]), relations, np.flatnonzero(kg.statistics.node_columns >= PROFILED_RELATIONS))
        found = reader._paths(reader._apart(firsts, seconds), reader._apart(seconds, firsts))
        distinct = np.unique(np.column_stack([reader._codes(found.steps), found.pairs]), axis=0)
        kinds, pairs = np.unique(distinct[:, 0], return_counts=True)
        common = kinds[np.argsort(-pairs, kind="stable")[: min(path_count // 2, np.count_nonzero(pairs > 2))]]
        return cls(kg, np.union1d(common, reader._reversed(common)), relations, reader.marked[:PROFILED_OBJECTS])

    def read(self, firsts: Entities, seconds: Entities) -> PairEvidence:
        firsts, seconds = self._apart(firsts, seconds), self._apart(seconds, firsts)
        found, counts = self._paths(firsts, seconds), np.zeros((len(firsts.nodes), len(self.path_codes)), np.uint8)
        codes = self._codes(found.steps)
        is_known = np.isin(codes, self.path_codes)
        np.add.at(counts, (found.pairs[is_known], np.searchsorted(self.path_codes, codes[is_known])), 1)
        sides = (
            self._end(firsts, seconds, found),
            self._end(seconds, firsts, found._replace(steps=self._back(found.steps))),
        )
        ends, per_relation = (np.stack(parts, axis=1) for parts in zip(*sides, strict=True))
        one, other = firsts.names, seconds.names
        cosines = [np.vecdot(one.meanings, other.meanings), np.vecdot(one.spellings, other.spellings)]
        same_words = (one.outlines == other.outlines) & (one.outlines > 0)
        shared = np.column_stack([3 * np.column_stack(cosines), same_words, 12 * one.meanings * other.meanings])
        return PairEvidence(ends, per_relation, shared.astype(np.float32), counts)

    def are_tied(self, firsts: Entities, seconds: Entities) -> Flags:
        """Whether a short path joins them, or several long ones. Likenesses of labels count as steps."""
        found = self._paths(firsts, seconds)
        worth = np.where(found.steps[:, LONGEST - 1] < 0, LONG_PATHS_FOR_A_TIE, 1)
        return np.bincount(found.pairs, worth, len(firsts.nodes)) >= LONG_PATHS_FOR_A_TIE

    def inputs(self, evidence: PairEvidence, is_turned: NDArray[np.bool_]) -> tuple[Matrix, Matrix]:
        """A row for each pair; and one for each counted relation and pair, laid out alike for every relation."""
        ends, per_relation, shared, paths = evidence.turned(is_turned, self._reversal)
        count, back = len(ends), np.searchsorted(self.relations, self.kg.inverse[self.relations])
        parts = [ends, per_relation[..., :GENERAL_FEATURES], shared, np.sqrt(np.minimum(paths, 9), dtype=np.float32)]
        whole = np.concatenate([part.reshape(count, -1) for part in parts], axis=1, dtype=np.float32)
        by_relation = per_relation.transpose(2, 0, 1, 3)
        each = np.concatenate([by_relation, by_relation[back]], axis=2, dtype=np.float32)
        return whole, each.reshape(-1, 4 * RELATION_FEATURES)

    def _apart(self, things: Entities, others: Entities) -> Entities:
        edges = things.edges
        is_between = (edges.ends == others.nodes[edges.rows]) & (edges.relations < self.kg.stored)
        return things._replace(edges=edges.only(~is_between))

    def _paths(self, firsts: Entities, seconds: Entities) -> Paths:
        kg, ends = self.kg, numbers(np.column_stack([firsts.nodes, seconds.nodes]))
        # A thing outside the graph has edges to its partner, but none from it.
        outside = np.flatnonzero((seconds.nodes < 0) & (firsts.nodes >= 0))
        found = paths_between(kg.graph, kg.inverse, firsts.edges, seconds.edges, ends, LONGEST, kg.stored)
        back = seconds.edges.take(outside)
        back = back.only(back.ends == firsts.nodes[outside][back.rows])
        steps = np.full((len(back.ends), found.steps.shape[1]), -1, np.int32)
        steps[:, 0] = kg.inverse[back.relations]
        return found._replace(pairs=np.r_[found.pairs, outside[back.rows]], steps=np.vstack([found.steps, steps]))

    def _end(self, things: Entities, others: Entities, paths: Paths) -> tuple[Matrix, Matrix]:
        """A thing's meaning, its neighbours' and its first and last words; and its features."""
        kg, edges, count = self.kg, things.edges, len(things.nodes)
        edges = edges.only(edges.ends != others.nodes[edges.rows])
        facts, like_labels = (edges.only((edges.relations < kg.stored) == wanted) for wanted in (True, False))

        def matrix(some: Edges) -> csr_array:
            shares = some.weights / np.bincount(some.rows, some.weights + 1e-9, count)[some.rows]
            return csr_array((shares.astype(np.float32), some.ends, some.offsets), (count, kg.graph.row_count))

        # The last column takes the relations that are not counted.
        per_relation, column = np.zeros((count, len(self.relations) + 1, RELATION_FEATURES), np.float32), self._columns
        np.add.at(per_relation[..., OWN], (facts.rows, column[facts.relations]), 1)
        for sign, some in ((OF_NEIGHBOURS, facts), (OF_LIKE_LABELS, like_labels)):
            per_relation[:, :-1, sign] = (matrix(some) @ self._has_relation).toarray()
        few = facts.only(np.arange(len(facts.ends)) - facts.offsets[facts.rows] < MOST_COMPARED)
        cosines = np.vecdot(kg.names.meanings[few.ends], others.names.meanings[few.rows])
        np.maximum.at(
            per_relation[..., RESEMBLANCE], (few.rows, column[few.relations]), 10 * np.maximum(cosines, 0) ** 2
        )
        first, second, third = paths.steps[:, :LONGEST].T
        kinds = np.where(np.maximum(second, third) >= kg.stored, FIRST_THEN_LABEL, FIRST_OF_TWO + (third >= 0))
        np.add.at(per_relation, (paths.pairs, column[first], kinds), 1)
        np.add.at(per_relation[..., MIDDLE], (paths.pairs, column[np.where(third >= 0, second, -1)]), 1)
        outlines = things.names.outlines
        parts = [
            1.6 * things.names.meanings,
            1.2 * unit(matrix(facts) @ kg.names.meanings),
            matrix(facts)[:, self.marked].toarray() > 0,
            np.log1p(np.column_stack([np.diff(facts.offsets), outlines[:, WORDS]])),
            (outlines[:, [FIRST_WORD]] == others.names.outlines[:, [LAST_WORD]]) & (outlines[:, [FIRST_WORD]] > 0),
        ]
        return np.concatenate(parts, axis=1, dtype=np.float32), np.float32(1.5) * np.log1p(
            np.sqrt(per_relation[:, :-1])
        )

    @cached_property
    def _columns(self) -> Numbers:
        """For each relation, and for -1."""
        columns = np.full(len(self.kg.inverse) + 1, len(self.relations))
        columns[self.relations] = np.arange(len(self.relations))
        return columns

    @cached_property
    def _has_relation(self) -> csr_array:
        starts, relations, _ = self.kg.steps.T
        shape = (self.kg.graph.row_count, self.kg.stored)
        return csr_array((np.ones(len(starts), np.float32), (starts, relations)), shape)[:, self.relations].minimum(1)

    @cached_property
    def _reversal(self) -> Numbers:
        return np.searchsorted(self.path_codes, self._reversed(self.path_codes))

    @cached_property
    def _places(self) -> Numbers:
        return (len(self.kg.inverse) + 1) ** np.arange(LONGEST)

    def _codes(self, steps: NDArray[np.integer]) -> Numbers:
        return numbers(steps[:, :LONGEST] + 1) @ self._places

    def _reversed(self, codes: Numbers) -> Numbers:
        return self._codes(self._back(codes[:, None] // self._places % (len(self.kg.inverse) + 1) - 1))

    def _back(self, steps: NDArray[Any]) -> NDArray[Any]:
        """Each path from its other end."""
        sources = (steps >= 0).sum(axis=1, keepdims=True) - 1 - np.arange(LONGEST)
        return np.where(sources < 0, -1, self.kg.inverse[np.take_along_axis(steps, sources, 1)])
