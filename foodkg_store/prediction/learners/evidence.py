"""Gathers the candidate answers to a question, and the evidence for each. The kernels behind `ranker`.

A question's own node counts as absent from the graph, and only its row of starts tells of it. So a fact that is left
out of that row leaves no trace in any figure, and a stored fact can be judged as if it were missing.
"""

import heapq
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foodkg_store.numeric.exact import Matrix
from foodkg_store.numeric.jit import kernel, lean_kernel
from foodkg_store.numeric.paths.graph import Edges, Numbers
from foodkg_store.numeric.paths.pagerank import ADAMIC_ADAR, COMMON, RANK, Proximity, measure_proximity
from foodkg_store.numeric.paths.questions import Questions
from foodkg_store.numeric.paths.rules import (
    CHANCE_WEIGHT,
    PSEUDOCOUNT,
    RIGHT,
    RIGHT_CHANCE,
    WEIGHT,
    WRONG,
    WRONG_CHANCE,
    Rules,
)
from foodkg_store.numeric.paths.searching import first_from, span
from foodkg_store.numeric.paths.walking import Visits, walk
from foodkg_store.prediction.learners.labelled_graph import PROFILE_WIDTH, GraphStatistics
from foodkg_store.prediction.learners.names import FIRST_WORD, LABEL_RELATIONS, LAST_WORD, WORDS, Names

# The columns of a candidate's features. Those below TALLIES are summed up while the rules are followed.
PATH_SCORE, BEST_RULE, SECOND_RULE, ANY_RULE, RULE_COUNT, RULE_GROUPS = range(6)
# Rules are grouped by their paths. Each group has two columns: its best confidence, and its summed precision.
ONE_FACT, TWO_FACTS, MORE_FACTS, LABEL_FIRST, LABEL_LAST, GROUP_COUNT = range(6)
LABEL_EDGES = RULE_GROUPS + 2 * GROUP_COUNT
LINKED = LABEL_EDGES + LABEL_RELATIONS
TALLIES = LINKED + 1
PATH_SHARE, PAGERANK, PAGERANK_BY_LABEL, COMMON_NEIGHBOURS, ADAMIC_ADAR_INDEX = range(TALLIES, TALLIES + 5)
DEGREE, OUT_DEGREE, IN_DEGREE = range(ADAMIC_ADAR_INDEX + 1, ADAMIC_ADAR_INDEX + 4)
# Cosines of the candidate with the origin, with the origin's neighbours, and with its known answers.
MEANING, SPELLING, LIKE_NEIGHBOURS, LIKE_ANSWERS = range(IN_DEGREE + 1, IN_DEGREE + 5)
# The first columns for those that already lead to the candidate by this relation, and for all its neighbours.
PEERS, NEIGHBOURS = LIKE_ANSWERS + 1, LIKE_ANSWERS + 5
# From there on, their cosines with the origin and with its neighbours. Only peers have the last.
BEST_MEANING, MEAN_MEANING, MEAN_LIKE_NEIGHBOURS, BEST_SPELLING = range(4)
# Whether the origin's first or last word is the candidate's first or last.
FIRST_IS_FIRST, FIRST_IS_LAST, LAST_IS_FIRST, LAST_IS_LAST = range(NEIGHBOURS + 3, NEIGHBOURS + 7)
WORD_COUNT, BOTH_LABELLED = LAST_IS_LAST + 1, LAST_IS_LAST + 2
PROFILE = BOTH_LABELLED + 1
WIDTH = PROFILE + PROFILE_WIDTH
# A question's context is its origin's profile, and three counts.
CONTEXT_WIDTH = PROFILE_WIDTH + 3
# Labels are compared with those of so many of a node's neighbours.
SAMPLED = 12
MOST_LABEL_SEEDS = 40
FREE, LISTED, BARRED, CHOSEN = range(4)


class Scratch(NamedTuple):
    """Working memory with a row for each node. Only the rows that a question touches are cleared after it."""

    visits: Visits
    near: Proximity
    near_by_label: Proximity
    tallies: Matrix
    states: NDArray[np.int8]
    listed: Numbers


class Candidates(NamedTuple):
    # Filled up with -1. The caller may put in candidates of its own, on the left.
    candidates: Numbers
    evidence: NDArray[np.float32]
    contexts: Matrix
    # For sampled candidates, the logarithm of the number that each stands for.
    shares: Matrix


@kernel
def gather(
    graph: Edges,
    statistics: GraphStatistics,
    names: Names,
    rules: Rules,
    questions: Questions,
    own: Names,
    plan: tuple[int, int, int, int],
    scratch: Scratch,
    out: Candidates,
) -> None:
    """`plan` is the first column to fill, and how many to fill with the best candidates, other ones and any nodes."""
    tallies, states, listed, starts = scratch.tallies, scratch.states, scratch.listed, questions.starts
    stored, rough = len(statistics.popular), np.zeros(len(listed), np.float32)
    for row in range(len(questions.origins)):
        origin, relation = questions.origins[row], questions.relations[row]
        first, middle, last = starts.offsets[row], first_from(starts, row, stored), starts.offsets[row + 1]
        first_known, last_known = span(starts, row, relation)
        known = starts.ends[first_known:last_known]
        count = _tally(graph, rules, questions, row, stored, scratch)
        facts, like_labels = starts.ends[first:middle], starts.ends[middle:last][:MOST_LABEL_SEEDS]
        for near, seeds in ((scratch.near, facts), (scratch.near_by_label, like_labels)):
            for node in near.reached[: measure_proximity(graph, statistics.degrees, seeds, origin, near)]:
                count = _list(node, count, states, listed)
        for node in statistics.popular[relation]:
            if node >= 0:
                count = _list(node, count, states, listed)
        for end in known:
            states[end] = BARRED
        if origin >= 0:
            count = _list(origin, count, states, listed)
            states[origin] = BARRED
        total = float(len(states))
        for node in listed[:count]:
            if states[node] == LISTED:
                total += np.exp(min(tallies[node, PATH_SCORE], 60)) - 1
                nearness = scratch.near.figures[node, RANK] + scratch.near_by_label.figures[node, RANK]
                rough[node] = tallies[node, PATH_SCORE] + np.log1p(3000 * nearness + 300 * tallies[node, BEST_RULE])
        for rank, node in enumerate(statistics.popular[relation]):
            if node >= 0:
                rough[node] += 5 / (1 + rank / 12)
        _choose(rough, count, plan, scratch, out, row)

        neighbourhood, answers = _mean(names.meanings, facts), _mean(names.meanings, known)
        _profile(starts, row, middle, origin, statistics, out.contexts[row])
        for at, size in enumerate((middle - first, len(known), own.outlines[row, WORDS])):
            out.contexts[row, PROFILE_WIDTH + at] = np.log1p(size)
        for column, node in enumerate(out.candidates[row]):
            if node >= 0:
                evidence = out.evidence[row, column]
                _describe_paths(node, np.log(total), scratch, evidence)
                _describe_node(graph, statistics, node, origin, relation, evidence)
                _describe_label(
                    graph, statistics, names, own, row, node, origin, relation, neighbourhood, answers, evidence
                )
        for node in out.candidates[row]:
            states[max(node, 0)] = FREE
        for node in listed[:count]:
            states[node] = FREE
            for column in range(TALLIES):
                tallies[node, column] = 0


@lean_kernel
def _list(node: int, count: int, states: NDArray[np.int8], listed: Numbers) -> int:
    if states[node] != FREE:
        return count
    states[node], listed[count] = LISTED, node
    return count + 1


@kernel
def _tally(graph: Edges, rules: Rules, questions: Questions, row: int, stored: int, scratch: Scratch) -> int:
    """Sum up what the rules say of each node that they reach, list those nodes, and give their number."""
    visits, tallies, starts = scratch.visits, scratch.tallies, questions.starts
    states, listed = scratch.states, scratch.listed
    first, last = rules.offsets[questions.relations[row]], rules.offsets[questions.relations[row] + 1]
    parents, steps, figures = rules.parents[first:last], rules.steps[first:last], rules.figures[first:last]
    walk(graph, starts, row, questions.origins[row], parents, steps, visits)
    groups, count = np.empty(len(steps), np.int64), 0
    for rule in range(len(steps)):
        before = groups[parents[rule]] if parents[rule] >= 0 else -1
        if steps[rule] >= stored:
            groups[rule] = LABEL_FIRST if before < 0 else LABEL_LAST
        else:
            groups[rule] = LABEL_FIRST if before == LABEL_FIRST else min(before + 1, MORE_FACTS)
        confidence = figures[rule, RIGHT] / (figures[rule, RIGHT] + figures[rule, WRONG] + PSEUDOCOUNT)
        precision = figures[rule, RIGHT_CHANCE] / (
            figures[rule, RIGHT_CHANCE] + figures[rule, WRONG_CHANCE] + PSEUDOCOUNT
        )
        group = RULE_GROUPS + 2 * groups[rule]
        for visit in range(visits.bounds[rule], visits.bounds[rule + 1]):
            node, chance = visits.nodes[visit], visits.chances[visit]
            if states[node] == FREE:
                states[node], listed[count] = LISTED, node
                count += 1
            tallies[node, PATH_SCORE] += figures[rule, WEIGHT] + figures[rule, CHANCE_WEIGHT] * np.sqrt(chance)
            tallies[node, SECOND_RULE] = max(tallies[node, SECOND_RULE], min(tallies[node, BEST_RULE], confidence))
            tallies[node, BEST_RULE] = max(tallies[node, BEST_RULE], confidence)
            tallies[node, ANY_RULE] += confidence * (1 - tallies[node, ANY_RULE])
            tallies[node, RULE_COUNT] += 1
            tallies[node, group] = max(tallies[node, group], confidence)
            tallies[node, group + 1] += precision * chance
    for edge in range(starts.offsets[row], starts.offsets[row + 1]):
        count = _list(np.int64(starts.ends[edge]), count, states, listed)
        column = LINKED if starts.relations[edge] < stored else LABEL_EDGES + starts.relations[edge] - stored
        tallies[starts.ends[edge], column] += starts.weights[edge]
    return count


@kernel
def _choose(
    rough: Matrix, count: int, plan: tuple[int, int, int, int], scratch: Scratch, out: Candidates, row: int
) -> None:
    column, best, others, uniform = plan
    states, chosen = scratch.states, out.candidates[row]
    for at in range(column):
        if chosen[at] >= 0:
            states[chosen[at]] = CHOSEN
    nodes, size = np.empty(count, np.int64), 0
    for node in scratch.listed[:count]:
        if states[node] == LISTED:
            nodes[size] = node
            size += 1
    # The best so far, with the worst of them on top. The others end up in `nodes[best:size]`.
    best = min(best, size)
    heap = [(rough[node], node) for node in nodes[:best]]
    heapq.heapify(heap)
    for at in range(best, size):
        if best and rough[nodes[at]] > heap[0][0]:
            nodes[at] = heapq.heapreplace(heap, (rough[nodes[at]], nodes[at]))[1]
    for at in range(best):
        chosen[column + at] = heap[at][1]
    # The caller fills `shares` with uniform random numbers. Each is used for one draw, then replaced by its share.
    draws, column, rest = out.shares[row], column + plan[1], size - best
    for at in range(column, column + min(others, rest)):
        chosen[at] = nodes[best + min(int((at - column + draws[at]) * rest / min(others, rest)), rest - 1)]
        draws[at] = np.log(rest / min(others, rest))
    for at in range(column + others, column + others + uniform):
        node = int(draws[at] * len(states)) % len(states)
        chosen[at], draws[at] = node if states[node] == FREE else -1, np.log(max(len(states) / uniform, 1))
    draws[:column] = 0


@lean_kernel
def _log_scale(value: float) -> float:
    """A logarithmic scale from about 0.0001 to 1 on which 0 stays 0."""
    return np.log(np.float32(1 + 1e4 * value)) / 4 if value else 0.0


@lean_kernel
def _describe_paths(node: int, log_total: float, scratch: Scratch, evidence: Matrix) -> None:
    for column in range(1, TALLIES):
        evidence[column] = _log_scale(scratch.tallies[node, column])
    evidence[RULE_COUNT] = np.log1p(scratch.tallies[node, RULE_COUNT])
    evidence[PATH_SCORE] = min(scratch.tallies[node, PATH_SCORE], 20) / 4
    evidence[PATH_SHARE] = max(min(scratch.tallies[node, PATH_SCORE], 60) - log_total, -20) / 4
    evidence[PAGERANK] = _log_scale(scratch.near.figures[node, RANK])
    evidence[PAGERANK_BY_LABEL] = _log_scale(scratch.near_by_label.figures[node, RANK])
    evidence[COMMON_NEIGHBOURS] = np.log1p(scratch.near.figures[node, COMMON])
    evidence[ADAMIC_ADAR_INDEX] = np.log1p(scratch.near.figures[node, ADAMIC_ADAR])


@lean_kernel
def _count_without(edges: Edges, run: tuple[int, int], absent: int) -> int:
    """The number of edges in a run of one relation, less the one to the absent node."""
    ends = edges.ends[run[0] : run[1]]
    at = np.searchsorted(ends, absent)
    return len(ends) - 1 if at < len(ends) and ends[at] == absent else len(ends)


@lean_kernel
def _profile(edges: Edges, row: int, end: int, absent: int, statistics: GraphStatistics, profile: Matrix) -> int:
    """Fill in the profile of a row whose facts end at this position, and give their number."""
    first, degree = edges.offsets[row], 0
    while first < end:
        relation = edges.relations[first]
        last = first + 1
        if last < end and edges.relations[last] == relation:
            last = first_from(edges, row, relation + 1)
        count = _count_without(edges, (first, last), absent)
        if statistics.relation_columns[relation] >= 0:
            profile[statistics.relation_columns[relation]] = np.log(np.float32(1 + count))
        for edge in range(first, last if count < 4 else first):
            if statistics.node_columns[edges.ends[edge]] >= 0 and edges.ends[edge] != absent:
                profile[statistics.node_columns[edges.ends[edge]]] = 1
        first, degree = last, degree + count
    return degree


@lean_kernel
def _describe_node(
    graph: Edges, statistics: GraphStatistics, node: int, origin: int, relation: int, evidence: Matrix
) -> None:
    degree = _profile(
        graph, node, graph.offsets[node] + statistics.degrees[node], origin, statistics, evidence[PROFILE:]
    )
    evidence[DEGREE] = np.log1p(degree)
    evidence[OUT_DEGREE] = np.log1p(_count_without(graph, span(graph, node, relation), origin))
    evidence[IN_DEGREE] = np.log1p(_count_without(graph, span(graph, node, relation ^ 1), origin))


@lean_kernel
def _dot(ones: Matrix, one: int, others: Matrix, other: int) -> float:
    total = np.float32(0)
    for column in range(ones.shape[1]):
        total += ones[one, column] * others[other, column]
    return total  # type: ignore[return-value]


@kernel
def _mean(vectors: Matrix, nodes: NDArray[np.int32]) -> Matrix:
    """One unit row."""
    mean = np.zeros((1, vectors.shape[1]), np.float32)
    for at in range(0, len(nodes), 1 + len(nodes) // (4 * SAMPLED)):
        for column in range(vectors.shape[1]):
            mean[0, column] += vectors[nodes[at], column]
    mean /= np.float32(np.sqrt((mean * mean).sum() + 1e-18))
    return mean


@lean_kernel
def _describe_label(
    graph: Edges,
    statistics: GraphStatistics,
    names: Names,
    own: Names,
    row: int,
    node: int,
    origin: int,
    relation: int,
    neighbourhood: Matrix,
    answers: Matrix,
    evidence: Matrix,
) -> None:
    """Compare the origin's label and neighbours with the candidate's, and with those that already lead to it."""
    # `top` is 0. As a literal, it would make Numba compile `_dot` once more.
    meanings, top = names.meanings, len(neighbourhood) - 1
    evidence[MEANING] = 3 * _dot(meanings, node, own.meanings, row)
    evidence[SPELLING] = 3 * _dot(names.spellings, node, own.spellings, row)
    evidence[LIKE_NEIGHBOURS] = 3 * _dot(meanings, node, neighbourhood, top)
    evidence[LIKE_ANSWERS] = 3 * _dot(meanings, node, answers, top)
    first, last = span(graph, node, relation ^ 1)
    if first == last and statistics.popular[relation | 1, 0] < 0:
        first, last = span(graph, node, relation)
    for group in (PEERS, NEIGHBOURS):
        cosines, seen = evidence[group:], 0
        for edge in range(first, last, 1 + (last - first) // (3 * SAMPLED if group == PEERS else SAMPLED)):
            other = np.int64(graph.ends[edge])
            if other != origin:
                seen += 1
                cosine = 3 * _dot(meanings, other, own.meanings, row)
                with_neighbours = 3 * _dot(meanings, other, neighbourhood, top)
                cosines[BEST_MEANING] = max(cosines[BEST_MEANING], cosine)
                cosines[MEAN_MEANING] += (cosine - cosines[MEAN_MEANING]) / seen
                cosines[MEAN_LIKE_NEIGHBOURS] += (with_neighbours - cosines[MEAN_LIKE_NEIGHBOURS]) / seen
                if group == PEERS:
                    spelling = 3 * _dot(names.spellings, other, own.spellings, row)
                    cosines[BEST_SPELLING] = max(cosines[BEST_SPELLING], spelling)
        first, last = graph.offsets[node], graph.offsets[node] + statistics.degrees[node]
    ours, theirs = own.outlines[row], names.outlines[node]
    if ours[WORDS] and theirs[WORDS]:
        evidence[FIRST_IS_FIRST] = ours[FIRST_WORD] == theirs[FIRST_WORD]
        evidence[FIRST_IS_LAST] = ours[FIRST_WORD] == theirs[LAST_WORD]
        evidence[LAST_IS_FIRST] = ours[LAST_WORD] == theirs[FIRST_WORD]
        evidence[LAST_IS_LAST] = ours[LAST_WORD] == theirs[LAST_WORD]
        evidence[WORD_COUNT] = np.log(theirs[WORDS])
        evidence[BOTH_LABELLED] = 1
