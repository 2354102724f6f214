"""The path kernels against plain definitions, on random graphs."""

from collections import defaultdict

import numpy as np
import pytest

from foodkg_store.numeric.paths import pagerank
from foodkg_store.numeric.paths.connecting import paths_between
from foodkg_store.numeric.paths.graph import both_ways, edges_of, fact_graph, inverse_relations, numbers
from foodkg_store.numeric.paths.inverses import find_mirrors
from foodkg_store.numeric.paths.rules import PathGraph, learn_rules
from foodkg_store.numeric.paths.splitting import capped, split
from foodkg_store.numeric.paths.walking import new_visits, walk

SYMMETRIC = np.array([False, True, False])
INVERSE = inverse_relations(SYMMETRIC)


def random_graph(seed, nodes=25, count=40):
    triples = np.random.default_rng(seed).integers([nodes, 3, nodes], size=(count, 3))
    triples = triples[triples[:, 0] != triples[:, 2]]
    return fact_graph(nodes, triples, SYMMETRIC), {tuple(row) for row in both_ways(triples, SYMMETRIC).tolist()}


def simple_paths(steps, start, longest):
    paths = level = [((), (start,))]
    for _ in range(longest):
        level = [((*rs, r), (*ns, o)) for rs, ns in level for s, r, o in steps if s == ns[-1] and o not in ns]
        paths = paths + level
    return paths[1:]


@pytest.mark.parametrize("seed", range(5))
def test_the_paths_between_two_nodes_are_all_those_without_loops(seed):
    graph, steps = random_graph(seed)
    ends = numbers([(0, other) for other in range(1, 25)])
    found = paths_between(graph, INVERSE, graph.take(ends[:, 0]), graph.take(ends[:, 1]), ends, 4, 6)
    listed = [
        (tuple(rs[rs >= 0]), (0, *ns[ns >= 0], pair + 1))
        for pair, rs, ns in zip(found.pairs, found.steps, found.nodes, strict=True)
    ]
    assert sorted(listed) == sorted(simple_paths(steps, 0, 4))


@pytest.mark.parametrize("seed", range(5))
def test_a_walk_reaches_the_ends_of_its_paths(seed):
    graph, steps = random_graph(seed, count=70)
    reached = defaultdict(set)
    for relations, nodes in simple_paths(steps, 0, 3):
        reached[relations].add(nodes[-1])
    paths, visits = sorted(reached, key=len), new_visits(25, len(reached))
    parents = numbers([paths.index(path[:-1]) if path[1:] else -1 for path in paths])
    walk(graph, graph, 0, 0, parents, numbers([path[-1] for path in paths]), visits)
    for at, path in enumerate(paths):
        own = slice(visits.bounds[at], visits.bounds[at + 1])
        assert set(visits.nodes[own]) == reached[path]
        assert 0 < visits.chances[own].sum() < 1.0001


def test_pagerank_and_common_neighbours_match_their_definitions():
    graph, _ = random_graph(0, count=60)
    adjacency = np.zeros((25, 25))
    np.add.at(adjacency, (graph.rows, graph.ends), 1)
    seeds = np.unique(graph.ends[: graph.offsets[1]])
    adjacency[:, 0] = 0
    moves, start = adjacency / np.maximum(adjacency.sum(axis=1, keepdims=True), 1), np.isin(range(25), seeds)
    exact = pagerank.RESTART * start / len(seeds) @ np.linalg.inv(np.eye(25) - (1 - pagerank.RESTART) * moves)
    near = pagerank.new_proximity(25)
    pagerank.measure_proximity(graph, np.diff(graph.offsets), seeds[:1] + 1, -1, near)
    pagerank.measure_proximity(graph, np.diff(graph.offsets), seeds, 0, near)
    assert near.figures[:, pagerank.RANK] == pytest.approx(exact, abs=0.003)
    assert near.figures[:, pagerank.COMMON] == pytest.approx(start @ adjacency)


def test_a_composed_rule_is_found_with_its_confidence():
    # 200 people live in 20 towns of 4 lands, and three in four are citizens of their town's land.
    towns = [(town, 1, 20 + town % 4) for town in range(20)]
    homes = [(30 + n, 0, n % 20) for n in range(200)]
    citizens = [(30 + n, 2, 20 + (n + (n >= 150)) % 4) for n in range(200)]
    symmetric = np.zeros(3, bool)
    graph, steps = fact_graph(230, numbers(towns + homes + citizens), symmetric), both_ways(citizens, symmetric)
    path_graph = PathGraph(graph, graph, graph, inverse_relations(symmetric), 6)
    rules = learn_rules(path_graph, np.random.default_rng(0).permutation(steps), 1, lambda _: None)
    path, confidence, support = max(rules.of(4), key=lambda rule: rule[1])
    assert (path, support) == ((0, 2), 150)
    assert confidence == pytest.approx(0.75, abs=0.03)


def test_inverses_and_symmetry_are_found_and_each_fact_counts_once():
    up = [(child, 1, child // 4) for child in range(1, 41)]
    down = [(parent, 0, child) for child, _, parent in up[:-2]]
    friends = [(a, 2, b) for n in range(10) for a, b in ((n, n + 20), (n + 20, n))]
    # Each of these is mirrored by `down`, but they mirror little of it.
    capitals = [(child, 3, parent) for child, _, parent in up[:5]]
    triples = numbers(up + down + friends + capitals)
    mirrors = find_mirrors(triples, 4)
    assert (mirrors.relations.tolist(), mirrors.symmetric.tolist()) == ([1, 0, 2, 4], [False, True, False])
    assert np.bincount(mirrors.merge(triples)[:, 1]).tolist() == [40, 10, 5]


def test_no_pair_is_on_both_sides_of_the_split():
    facts = np.random.default_rng(0).integers([40, 5, 40], size=(2000, 3))
    kept, held_out = split(facts, np.random.default_rng(0))
    assert len(kept) + len(held_out) == 2000
    assert len(held_out) > 100
    assert not {frozenset(row[::2]) for row in kept.tolist()} & {frozenset(row[::2]) for row in held_out.tolist()}
    assert not len(split(facts[:50], np.random.default_rng(0))[1])


def test_only_the_commonest_are_cut():
    kinds = numbers([0] * 100 + [1] * 5)
    assert np.bincount(kinds[capped(kinds, 25, np.random.default_rng(0))]).tolist() == [20, 5]
    hub = edges_of(1, np.zeros(105), kinds, range(105))
    assert np.bincount(hub.thinned(20).relations).tolist() == [20, 5]
