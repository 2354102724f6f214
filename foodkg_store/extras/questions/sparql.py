"""Compiles a logical form to standard SPARQL, which finds each step in whichever graphs hold it."""

from itertools import count
from textwrap import indent

from pyoxigraph import DefaultGraph, Literal, NamedNode, QuerySolutions

from foodkg_store.core.terms import GraphName, iri
from foodkg_store.extras.questions import forms
from foodkg_store.extras.questions.forms import And, Anything, Compare, Extreme, Form, Join, Not, Or, Step, Things
from foodkg_store.extras.questions.index import Index

_MEMBER = f"({iri('owl:intersectionOf')}/{iri('rdf:rest')}*/{iri('rdf:first')})*"
_HOLDS = f"({iri('rdfs:subClassOf')}|{iri('owl:equivalentClass')})/{_MEMBER}"
_FILLS = f"{iri('owl:someValuesFrom')}|{iri('owl:allValuesFrom')}|{iri('owl:hasValue')}"


def execute(index: Index, query: forms.Query) -> tuple[str, list[NamedNode | Literal]]:
    """The SPARQL, and its answers."""
    sparql = _Compiler(index).query(*query)
    solutions = index.store.query(sparql)
    assert isinstance(solutions, QuerySolutions)
    return sparql, [row[0] for row in solutions if row[0] is not None]


class _Compiler:
    def __init__(self, index: Index) -> None:
        self._index, self._variables = index, (f"?x{number}" for number in count(1))

    def query(self, asks: str, form: Form) -> str:
        if asks in ("sum", "average"):
            assert isinstance(form, Join)
            lines, value = self._value(forms.Measure(form.step), "?thing")
            values = f"SELECT DISTINCT ?thing ({value} AS ?value) {_block(self._pattern(form.start, '?thing') + lines)}"
            total = "SUM" if asks == "sum" else "AVG"
            return f"SELECT ({total}(?value) AS ?answer) WHERE {_block([values])} HAVING (COUNT(*) > 0)"
        if asks.startswith("whether"):
            test = "NOT EXISTS" if asks == "whether not" else "EXISTS"
            return f"SELECT ({test} {_block(self._pattern(form, '?thing'))} AS ?answer) WHERE {{}}"
        variable = "?thing" if asks == "count" else "?answer"
        where = _block([*self._pattern(form, variable), f"FILTER(!isBlank({variable}))"])
        if asks == "count":
            return f"SELECT (COUNT(DISTINCT ?thing) AS ?answer) WHERE {where}"
        # The answers that more paths lead to come first.
        is_chain = any(isinstance(part, Join) and isinstance(part.start, Join | And) for part in form.conjuncts)
        order = "DESC(COUNT(*)) STR(?answer)" if is_chain else "STR(?answer)"
        return f"SELECT ?answer WHERE {where} GROUP BY ?answer ORDER BY {order}"

    def _pattern(self, form: Form, node: str) -> list[str]:
        """Lines that bind the variable to each member."""
        match form:
            case Things(_, nodes, classes, only_instances):
                listed = [[f"VALUES {node} {{ {' '.join(self._terms(nodes))} }}"]] if nodes or not classes else []
                return _union(listed + [self._below(node, top, only_instances) for top in sorted(classes)])
            case Join(step, start):
                if isinstance(start, Things) and (useful := start.nodes & self._index.holders(step)):
                    start = Things("", useful, start.classes, start.only_instances)
                if isinstance(start, Things) and not start.classes and len(terms := self._terms(start.nodes)) == 1:
                    lines = self._step(terms[0], step, node)
                else:
                    lines = self._pattern(start, before := next(self._variables)) + self._step(before, step, node)
                if self._index.typing in step:
                    lines.append(f'FILTER(!STRSTARTS(STR({node}), "http://www.w3.org/"))')
                return lines
            case Or(parts):
                return _union([self._pattern(part, node) for part in parts])
            case Anything():
                return []
        if extreme := next((part for part in form.conjuncts if isinstance(part, Extreme)), None):
            return self._best(extreme, And.of(*(part for part in form.conjuncts if part is not extreme)), node)
        return self._all_of(form, node)

    def _all_of(self, form: Form, node: str) -> list[str]:
        """The conjunct with the fewest members binds the variable, and the others test it."""
        index = self._index
        binding = [part for part in form.conjuncts if isinstance(part, Things | Join | Or) and index.is_bounded(part)]
        binding = binding or [step.domain for step in form.steps[:1]]
        # Of equals, a bare domain is the worst choice: it gives each member once for each of its facts.
        domains = [step.domain for step in form.steps]
        first = min(binding, key=lambda part: (len(index.denotation(part)), part in domains), default=None)
        lines = self._pattern(first, node) if first else [f"{node} {next(self._variables)} [] ."]
        for part in (part for part in form.conjuncts if part is not first):
            # Inside a test, all things would be counted anew for each.
            if isinstance(part, Compare) and part.measure.counted:
                compared = self._compared(part, node, outside=lines)
                lines += compared
            else:
                lines += self._filter(part, node)
        return lines

    def _test(self, form: Form, node: str, outside: list[str]) -> str:
        """An expression for whether the variable holds a member. What need be found only once goes to `outside`."""
        match form:
            case Things(_, nodes, classes, only_instances):
                listed = [f"{node} IN ({', '.join(self._terms(nodes))})"] if nodes or not classes else []
                below = [_exists(self._below(node, top, only_instances)) for top in sorted(classes)]
                return " || ".join(listed + below)
            case Not(part):
                return f"!({self._test(part, node, outside)})"
            case Join(step, start):
                lines = self._step(other := next(self._variables), step, node)
                test = [] if isinstance(start, Anything) else [f"FILTER({self._test(start, other, outside)})"]
                return _exists(lines + test)
            case Compare(measure) if measure.counted is None:
                return _exists(self._compared(form, node, outside))
            case Or(parts):
                return " || ".join(f"({self._test(part, node, outside)})" for part in parts)
            case And(parts) if not any(isinstance(part, Extreme) for part in parts):
                return " && ".join(f"({self._test(part, node, outside)})" for part in parts)
        return _exists([*self._pattern(form, member := next(self._variables)), f"FILTER(sameTerm({member}, {node}))"])

    def _filter(self, form: Form, node: str) -> list[str]:
        lines: list[str] = []
        if not isinstance(form, Anything):
            lines.append(f"FILTER({self._test(form, node, outside=lines)})")
        return lines

    def _compared(self, form: Compare, node: str, outside: list[str]) -> list[str]:
        lines, value = self._value(form.measure, node)
        if isinstance(form.bound, Form):
            # More than several things is more than the greatest of them.
            top, limit = self._top(form.measure, form.bound, is_highest=form.operator in (">", ">="))
            outside.append(top)
        elif form.measure.counted is None and self._index.leads_to(form.measure.step) == "date":
            value, limit = f"SUBSTR({value}, 1, {len(form.bound)})", f'"{form.bound}"'
        else:
            # A date as the bound of a number would be a subtraction.
            limit = f'"{form.bound}"' if "-" in form.bound[1:] else form.bound
        return [*lines, f"FILTER({value} {form.operator} {limit})"]

    def _value(self, measure: forms.Measure, node: str) -> tuple[list[str], str]:
        """Lines that find a thing's measure, and the expression for it."""
        lines = self._step(node, measure.step, end := next(self._variables))
        if measure.counted is None:
            is_date = self._index.leads_to(measure.step) == "date"
            return lines, f"STR({end})" if is_date else f"{iri('xsd:decimal')}(STR({end}))"
        where, total = _block(lines + self._filter(measure.counted, end)), next(self._variables)
        counting = f"SELECT {node} (COUNT(DISTINCT {end}) AS {total}) WHERE {where} GROUP BY {node}"
        return [f"OPTIONAL {{ {counting} }}"], f"COALESCE({total}, 0)"

    def _measured(self, measure: forms.Measure, among: Form, node: str) -> tuple[list[str], str]:
        lines, value = self._value(measure, node)
        # The filter drops a value that is no number, which would spoil a ranking.
        return [*self._pattern(among, node), *lines, f"FILTER({value} = {value})"], value

    def _top(self, measure: forms.Measure, among: Form, is_highest: bool) -> tuple[str, str]:
        """A sub-query for the highest or lowest measure, and its variable."""
        (lines, value), top = self._measured(measure, among, next(self._variables)), next(self._variables)
        return f"{{ SELECT ({'MAX' if is_highest else 'MIN'}({value}) AS {top}) WHERE {_block(lines)} }}", top

    def _best(self, extreme: Extreme, among: Form, node: str) -> list[str]:
        """All that tie for the first place are answers."""
        among = among if self._index.is_bounded(among) else among & extreme.measure.step.domain
        lines, value = self._measured(extreme.measure, among, node)
        if extreme.count == 1:
            top, best = self._top(extreme.measure, among, extreme.is_highest)
            return [top, *lines[:-1], f"FILTER({value} = {best})"]
        order = f"ORDER BY DESC(MAX({value}))" if extreme.is_highest else f"ORDER BY MIN({value})"
        return [f"{{ SELECT {node} WHERE {_block(lines)} GROUP BY {node} {order} {node} LIMIT {extreme.count} }}"]

    def _terms(self, nodes: forms.Nodes) -> list[str]:
        return [cell for node in sorted(nodes) if (cell := self._index.cells[node])[0] != "_"]

    def _step(self, here: str, step: Step, there: str) -> list[str]:
        if step.is_backward:
            here, step, there = there, step.back, here
        paths: dict[GraphName, list[str]] = {}
        patterns = []
        for way in step:
            predicate = self._predicate(way)
            for graph in self._index.graphs_holding(predicate):
                paths.setdefault(graph, []).append(f"^{predicate}" if way.is_backward else str(predicate))
            if self._index.is_restricted(way):
                subject, value = (there, here) if way.is_backward else (here, there)
                restriction = f"{subject} {_HOLDS} [ {iri('owl:onProperty')} {predicate} ; {_FILLS} {value} ]"
                patterns += [_within(graph, restriction) for graph in self._index.graphs_holding(iri("owl:onProperty"))]
        for graph, ways in paths.items():
            path = "|".join(ways)
            patterns.insert(0, _within(graph, f"{here} {f'({path})+' if step.is_repeated else path} {there}"))
        return _union([[pattern] for pattern in patterns])

    def _below(self, node: str, top: int, only_instances: bool) -> list[str]:
        """A path cannot cross graphs, so where there are several, the step from a thing to its class is its own."""
        index, cell = self._index, self._index.cells[top]
        if top not in index.holders(index.broader.back):
            return self._step(node, index.typing, cell)
        graphs = {graph for way in index.upward for graph in index.graphs_holding(self._predicate(way))}
        if len(graphs) == 1 and not only_instances:
            return self._step(node, index.upward.repeated, cell)
        first, between = index.typing if only_instances else index.upward, next(self._variables)
        indirect = self._step(between, index.broader.repeated, cell) + self._step(node, first, between)
        return _union([self._step(node, first, cell), indirect])

    def _predicate(self, step: Step) -> NamedNode:
        return NamedNode(self._index.predicates[step.predicate])


def _within(graph: GraphName, pattern: str) -> str:
    return f"{pattern} ." if isinstance(graph, DefaultGraph) else f"GRAPH {graph} {{ {pattern} }}"


def _block(lines: list[str]) -> str:
    return "{\n" + indent("\n".join(lines), "  ") + "\n}"


def _exists(lines: list[str]) -> str:
    return f"EXISTS {_block(lines)}"


def _union(branches: list[list[str]]) -> list[str]:
    return branches[0] if len(branches) == 1 else [" UNION ".join(map(_block, branches or [["FILTER(false)"]]))]
