"""All that the learners may look at: the facts, the labels, and the likenesses between labels."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from foodkg_store.numeric.paths.graph import Edges, Flags, Numbers, fact_graph, inverse_relations, numbers
from foodkg_store.numeric.paths.rules import PathGraph
from foodkg_store.prediction.learners.names import HAS_WORDS_IN, LABEL_RELATIONS, Lexicon, Names

# A node's profile counts its edges of the commonest relations, and marks which of the commonest objects it has.
PROFILED_RELATIONS = 24
PROFILED_OBJECTS = 16
PROFILE_WIDTH = PROFILED_RELATIONS + PROFILED_OBJECTS
FEWEST_HOLDERS = 50
POPULAR = 32


class GraphStatistics(NamedTuple):
    # For each node, the number of its edges that are facts.
    degrees: Numbers
    # The column of the profile for each relation and each node, or -1.
    relation_columns: Numbers
    node_columns: Numbers
    # For each relation, its commonest ends, filled up with -1.
    popular: Numbers


@dataclass(frozen=True)
class LabelledGraph:
    # The edges of the facts, then those between like labels.
    graph: Edges
    symmetric: Flags
    lexicon: Lexicon

    @classmethod
    def of(cls, facts: Numbers, symmetric: Flags, lexicon: Lexicon, threads: int | None = None) -> Self:
        return cls(lexicon.graph(2 * len(symmetric), threads), symmetric, lexicon).with_facts(facts)

    def with_facts(self, facts: Numbers) -> Self:
        """The same things with more facts."""
        graph = self.graph.joined(fact_graph(self.graph.row_count, facts, self.symmetric))
        return type(self)(graph, self.symmetric, self.lexicon)

    @property
    def names(self) -> Names:
        return self.lexicon.names

    @property
    def stored(self) -> int:
        """The relations of facts are those below this number."""
        return 2 * len(self.symmetric)

    @cached_property
    def inverse(self) -> Numbers:
        return inverse_relations(np.r_[self.symmetric, np.zeros(LABEL_RELATIONS // 2, bool)])

    @cached_property
    def arrivals(self) -> Edges:
        return self.graph.thinned()

    @cached_property
    def departures(self) -> Edges:
        return self.departing(self.arrivals)

    @property
    def path_graph(self) -> PathGraph:
        return PathGraph(self.graph, self.departures, self.arrivals, self.inverse, self.stored)

    def departing(self, edges: Edges) -> Edges:
        """Without the edges that a new term could not have: nothing counts it among its nearest labels."""
        label_relations = edges.relations - self.stored
        return edges.only((label_relations < 0) | (label_relations % 2 == 0) | (label_relations == HAS_WORDS_IN))

    @cached_property
    def steps(self) -> Numbers:
        """Rows of (start, relation, end): every fact from both of its ends."""
        facts = self.graph.only(self.graph.relations < self.stored)
        return numbers(np.column_stack([facts.rows, facts.relations, facts.ends]))

    @cached_property
    def statistics(self) -> GraphStatistics:
        starts, relations, ends = self.steps.T
        count = self.graph.row_count
        degrees = np.bincount(starts, minlength=count)
        kinds, uses = np.unique(relations * count + ends, return_counts=True)
        order = np.lexsort((-uses, kinds // count))
        relation, node = np.divmod(kinds[order], count)
        rank = np.arange(len(order)) - np.searchsorted(relation, relation)
        popular = np.full((self.stored, POPULAR), -1, np.int64)
        popular[relation[rank < POPULAR], rank[rank < POPULAR]] = node[rank < POPULAR]
        relation_columns = _columns(np.bincount(relations, minlength=self.stored), 1, 0, PROFILED_RELATIONS)
        node_columns = _columns(degrees, FEWEST_HOLDERS, PROFILED_RELATIONS, PROFILED_OBJECTS)
        return GraphStatistics(degrees, relation_columns, node_columns, popular)

    def holds(self, steps: Numbers, besides: Numbers | None = None) -> Flags:
        """Which of (start, relation, end), along the last axis, are facts, or among those `besides`."""
        known = self._codes if besides is None else np.sort(np.r_[self._codes, self._code(besides)])
        codes = self._code(steps)
        is_fact: Flags = np.searchsorted(known, codes, "right") > np.searchsorted(known, codes)
        return is_fact & (steps >= 0).all(axis=-1)

    @cached_property
    def _codes(self) -> Numbers:
        return self._code(self.steps)

    def _code(self, steps: Numbers) -> Numbers:
        return (steps[..., 0] * self.stored + steps[..., 1]) * self.graph.row_count + steps[..., 2]


def _columns(uses: Numbers, fewest: int, first: int, count: int) -> Numbers:
    commonest = np.argsort(-uses, kind="stable")[:count]
    commonest = commonest[uses[commonest] >= fewest]
    columns = np.full(len(uses), -1, np.int64)
    columns[commonest] = first + np.arange(len(commonest))
    return columns
