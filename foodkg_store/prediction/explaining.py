"""The best paths of stored facts between two things. It reads the store as it is now, and needs no model."""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode

from foodkg_store.core.cache import Cache
from foodkg_store.core.changes import user_pattern
from foodkg_store.core.context import Context, derived
from foodkg_store.core.function import Answer
from foodkg_store.core.terms import Term
from foodkg_store.prediction.live import Step, steps_from
from foodkg_store.prediction.naming import predicate_words, resources_named
from foodkg_store.vocabulary.display import display_name

# A resource with more facts than this is a hub, such as a class. That two things share one says little.
HUB_FACTS = 1000
HUB_COST = 8.0
# The search reads on until it has every path that costs at most this much more than the best.
SLACK = 2.0
# Of passing through a resource with two neighbours.
LEAST_COST = 1 + math.log1p(2) / 2
# While it has read fewer facts than this, it reads one step further, for the sake of more answers.
FEW_FACTS = 2000
MAX_FACTS_READ = 40_000
MAX_PARTIAL_PATHS = 20_000
MAX_CACHED = 50_000


class _Neighbourhood(NamedTuple):
    # The facts with each neighbour.
    steps: dict[str, list[Step]]
    facts: int
    # Of passing through.
    cost: float


_HUB = _Neighbourhood({}, 0, HUB_COST)


def explain(context: Context, firsts: Sequence[Term], seconds: Sequence[Term], k: int) -> list[list[Answer]]:
    answers = []
    for a, b in zip(resources_named(context, firsts), resources_named(context, seconds), strict=True):
        paths = []
        if isinstance(a, NamedNode) and isinstance(b, NamedNode) and a != b:
            paths = list(islice(_Search(context, a.value, b.value).paths(), k))
        answers.append([Answer(_path_text(context, a, steps), 1 / (1 + cost)) for steps, cost in paths])
    return answers


def _path_text(context: Context, start: Term, steps: Sequence[Step]) -> Literal:
    parts = [display_name(context, start)]
    for predicate, end, is_forward in steps:
        words = predicate_words(context, predicate)
        parts += [f"-[{words}]->" if is_forward else f"<-[{words}]-", display_name(context, end)]
    return Literal(" ".join(parts))


def _read_neighbourhood(context: Context, node: str, most: int) -> _Neighbourhood:
    facts = list(islice(steps_from(context, NamedNode(node)), most))
    steps: dict[str, list[Step]] = {}
    for step in facts:
        steps.setdefault(step.other.value, []).append(step)
    return _Neighbourhood(steps, len(facts), 1 + math.log1p(len(steps)) / 2)


@derived
def _neighbourhoods(context: Context) -> Cache[str, _Neighbourhood]:
    """The searches fill it from the users' graphs."""
    context.reading(user_pattern())
    return Cache(MAX_CACHED)


class _Search:
    """Resources are their IRIs here, since texts are hashed and compared several times as fast as terms."""

    def __init__(self, context: Context, a: str, b: str) -> None:
        self._context, self._a, self._b = context, a, b
        self._cache = _neighbourhoods(context)
        self._ends = {end: self._neighbourhood(end)._replace(cost=0) for end in (a, b)}
        for end, neighbourhood in self._ends.items():
            if not neighbourhood.steps:
                self._ends[end] = _read_neighbourhood(context, end, MAX_FACTS_READ // 2)._replace(cost=0)
        # The facts of each resource that was read whole; and for any other, those of them that it is tied to.
        self._read: dict[str, dict[str, list[Step]]] = {}
        self._read_neighbours: defaultdict[str, list[str]] = defaultdict(list)
        self._explore()

    def _neighbourhood(self, node: str) -> _Neighbourhood:
        if (neighbourhood := self._cache.get(node)) is None:
            neighbourhood = _read_neighbourhood(self._context, node, HUB_FACTS + 1)
            neighbourhood = _HUB if neighbourhood.facts > HUB_FACTS else neighbourhood
            self._cache.update({node: neighbourhood})
        return neighbourhood

    def _cost_through(self, node: str) -> float:
        return 0 if node in self._ends else self._neighbourhood(node).cost

    def _explore(self) -> None:
        """Read outwards from both ends by Dijkstra's method, until the two searches have well met."""
        costs, heaps = [{self._a: 0.0}, {self._b: 0.0}], [[(0.0, self._a)], [(0.0, self._b)]]
        best, facts = math.inf, 0
        while any(heaps) and facts < MAX_FACTS_READ:
            side = min((at for at in (0, 1) if heaps[at]), key=lambda at: heaps[at][0][0])
            cost, node = heapq.heappop(heaps[side])
            # A fact that neither search has seen lies between two resources that are both at least this far out.
            distance = cost if facts < FEW_FACTS or node in self._ends else cost + LEAST_COST
            if 2 * distance > best + SLACK:
                break
            if best == math.inf and not heaps[1 - side] and self._is_closed(costs[1 - side]):
                break
            near, far = costs[side], costs[1 - side]
            if cost > near[node]:
                continue
            steps, count, through = self._ends.get(node) or self._neighbourhood(node)
            facts, onward = facts + count + 1, cost + through
            if steps:
                self._read[node] = steps
            for other in steps:
                if onward < near.get(other, math.inf):
                    near[other] = onward
                    if other not in self._ends:
                        heapq.heappush(heaps[side], (onward, other))
                    if other in far:
                        best = min(best, onward + far[other] + self._cost_through(other))
        for node, steps in self._read.items():
            for other in steps:
                # A hub at an end may have more facts than were read.
                if other not in self._read or other in self._ends:
                    self._read_neighbours[other].append(node)

    def _is_closed(self, reached: dict[str, float]) -> bool:
        """A search that has run out has seen all that its end is tied to, unless it stopped at a hub."""
        return len(reached) < HUB_FACTS and all(self._neighbourhood(node) is not _HUB for node in reached)

    def _neighbours(self, node: str) -> Collection[str]:
        own, tied = self._read.get(node), self._read_neighbours.get(node)
        return {*own, *tied} if own and tied else own or tied or ()

    def _between(self, node: str, other: str) -> set[Step]:
        """A fact that is stored both ways is told in the direction of travel."""
        steps = self._read.get(node, {}).get(other) or [
            Step(predicate, NamedNode(other), not is_forward) for predicate, _, is_forward in self._read[other][node]
        ]
        return {step for step in steps if step.is_forward} or set(steps)

    def _costs_to_b(self) -> dict[str, float]:
        remaining, heap = dict[str, float](), [(0.0, self._b)]
        while heap:
            cost, node = heapq.heappop(heap)
            if node not in remaining:
                remaining[node] = cost
                for other in self._neighbours(node) if node != self._a else ():
                    # What has one neighbour leads nowhere.
                    if other not in remaining and (other == self._a or len(self._neighbours(other)) > 1):
                        heapq.heappush(heap, (cost + self._cost_through(other), other))
        return remaining

    def paths(self) -> Iterator[tuple[tuple[Step, ...], float]]:
        """Without loops, cheapest first, with their costs: by A*, guided by each resource's true cost to b."""
        remaining = self._costs_to_b()
        partial: list[tuple[float, tuple[str, ...], float, tuple[Step, ...]]] = [(0.0, (), 0.0, ())]
        for _ in range(MAX_PARTIAL_PATHS):
            if not partial or self._a not in remaining:
                return
            estimate, names, cost, steps = heapq.heappop(partial)
            # `names` holds each resource and then the predicate that led to it, and breaks ties.
            passed = (self._a, *names[::2])
            if (node := passed[-1]) == self._b:
                yield steps, estimate
                continue
            for other in self._neighbours(node):
                if other in remaining and other not in passed:
                    total, onward = round(cost + remaining[other], 9), cost + self._cost_through(other)
                    for step in self._between(node, other):
                        heapq.heappush(partial, (total, (*names, other, step.predicate.value), onward, (*steps, step)))
