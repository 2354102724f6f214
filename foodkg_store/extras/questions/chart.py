"""A bottom-up chart parser, with a beam for each category. Function words may stand between constituents."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import nsmallest
from itertools import product

from foodkg_store.extras.questions.categories import LEAF, Constituent, Noun, Span
from foodkg_store.extras.questions.grammar import Derivations, Gap, Grammar
from foodkg_store.extras.questions.words import GRAMMAR, Word

BEAM = 16
Chart = dict[tuple[int, int], list[tuple[Constituent, float]]]


def fill_chart(grammar: Grammar, words: list[Word], leaves: Sequence[Span]) -> list[Span]:
    """Every constituent that some run of the words makes."""
    chart: Chart = defaultdict(list)
    for start, end, part, cost in leaves:
        is_content = isinstance(part, Noun) or any(word.text not in GRAMMAR for word in words[start:end])
        chart[start, end].append((part, cost + LEAF * is_content))
    cells = [(start, end) for end in range(1, len(words) + 1) for start in reversed(range(end))]
    for cell in cells:
        made = _cheapest(_combined(grammar, words, chart, *cell)) + chart[cell]
        chart[cell] = made + [(one, cost + more) for part, cost in made for one, more in grammar.unary(part)]
    return [Span(*cell, part, cost) for cell in cells for part, cost in chart[cell]]


def _combined(grammar: Grammar, words: list[Word], chart: Chart, start: int, end: int) -> Derivations:
    for middle in range(start + 1, end):
        comma = [","] if words[middle - 1].has_comma else []
        for resumed in range(middle, end):
            if pairs := list(product(chart[start, middle], chart[resumed, end])):
                gap = Gap(comma + [word.text for word in words[middle:resumed]], words[start - 1].text if start else "")
                for (left, left_cost), (right, right_cost) in pairs:
                    yield from ((one, left_cost + right_cost + cost) for one, cost in grammar.binary(left, gap, right))
            if words[resumed].text not in GRAMMAR:
                break


def _cheapest(made: Derivations) -> list[tuple[Constituent, float]]:
    best: dict[type, dict[Constituent, float]] = defaultdict(dict)
    for part, cost in made:
        best[type(part)][part] = min(cost, best[type(part)].get(part, cost))
    return [one for category in best.values() for one in nsmallest(BEAM, category.items(), key=lambda one: one[1])]
