"""Reads a query or an update into a tree."""

from collections.abc import Mapping

from foodkg_store.core.function import Function
from foodkg_store.engine.sparql import survey, tree
from foodkg_store.engine.sparql.row_form import split_row_calls
from foodkg_store.engine.sparql.scanner import Scanner, Token, variable_name
from foodkg_store.engine.sparql.triples import TriplesReader

_OPERANDS = {"variable", "iri", "name", "string", "number", "TRUE", "FALSE", ")", "<<(", "BOUND"}
_AGGREGATES = {"COUNT", "SUM", "AVG", "MIN", "MAX", "SAMPLE", "GROUP_CONCAT"}
_CLAUSE_KEYWORDS = {"DISTINCT", "REDUCED", "GROUP", "HAVING", "ORDER", "BY", "LIMIT", "OFFSET"}
_NESTING_KEYWORDS = ("OPTIONAL", "MINUS", "LATERAL", "GRAPH")


def variables_in(text: str) -> set[str]:
    scanner = Scanner(text, None)
    found = set()
    while scanner.key != "end":
        token = scanner.take()
        if token.kind == "variable":
            found.add(variable_name(token))
    return found


class Parser:
    def __init__(self, text: str, base: str | None, functions: Mapping[str, Function], max_k: int) -> None:
        self._scanner = Scanner(text, base)
        self._triples = TriplesReader(self._scanner)
        self._functions = functions
        self._max_k = max_k
        self._from_graphs: list[str] = []

    def query(self) -> tree.Query:
        prologue = self._scanner.declarations()
        select = self._select()
        if self._scanner.key != "end":
            raise self._scanner.unexpected()
        return tree.Query(prologue, select, self._from_graphs)

    def update(self) -> list[tree.Operation]:
        scanner = self._scanner
        operations: list[tree.Operation] = []
        prologue, lines, counted = "", 0, 0
        while True:
            # The declarations of one operation hold for the next.
            prologue += scanner.declarations()
            if scanner.key == "end":
                return operations
            start = scanner.token.start
            lines, counted = lines + scanner.text.count("\n", counted, start), start
            parts = self._operation()
            operations.append(tree.Operation(prologue, self._since(start), lines, parts))
            if scanner.key != "end":
                scanner.expect(";")

    def _since(self, start: int) -> str:
        return self._scanner.text[start : self._scanner.end]

    def _iri(self) -> str:
        return self._scanner.resolve(self._scanner.expect("iri", "name"))

    def _operation(self) -> tree.Modify | tree.Load | None:
        scanner = self._scanner
        start = scanner.token.start
        if scanner.accept("LOAD"):
            silent, source = scanner.accept("SILENT"), self._iri()
            return tree.Load(silent, source, self._iri() if scanner.accept("INTO") and scanner.take() else None)
        with_graph = self._iri() if scanner.accept("WITH") else None
        has_template, deletes = False, scanner.key == "DELETE"
        while scanner.accept("DELETE") or scanner.accept("INSERT"):
            if scanner.accept("WHERE"):
                template, where = self._template_and_pattern()
                return tree.Modify(f"DELETE {template}", variables_in(template), None, [], [], where, True, deletes)
            has_template = not scanner.accept("DATA")
            scanner.block()
        if not has_template:
            while scanner.key not in (";", "end"):
                scanner.take()
            return None
        templates = self._since(start)
        using: list[str] = []
        using_named: list[str] = []
        while scanner.accept("USING"):
            (using_named if scanner.accept("NAMED") else using).append(self._iri())
        scanner.expect("WHERE")
        return tree.Modify(
            templates, variables_in(templates), with_graph, using, using_named, self._group(), False, deletes
        )

    def _template_and_pattern(self) -> tuple[str, tree.Group]:
        start = self._scanner.token.start
        where = self._group()
        return self._since(start), where

    def _select(self) -> tree.Select:
        scanner = self._scanner
        form = scanner.key
        head: list[str | tree.Expression] = [scanner.expect("SELECT", "ASK", "CONSTRUCT", "DESCRIBE").text]
        has_template = form == "CONSTRUCT" and scanner.key == "{"
        if has_template:
            head.append(scanner.block())
        keywords = {form}
        head += self._clauses(keywords, ("FROM", "WHERE", "{", "VALUES", "end"))
        dataset = self._dataset()
        scanner.accept("WHERE")
        if form == "CONSTRUCT" and not has_template:
            template, where = self._template_and_pattern()
            head.insert(1, template)
        else:
            where = self._group() if scanner.key == "{" or form != "DESCRIBE" else tree.Group([])
        grouping = self._clauses(keywords, ("ORDER", "LIMIT", "OFFSET", "}", "VALUES", "end"))
        ordering = self._clauses(keywords, ("}", "VALUES", "end"))
        named = [part.target if isinstance(part, tree.Expression) else part for part in head]
        projection = None if "*" in named else [name for name in named if name and name[0] == "?"]
        values = self._values() if scanner.key == "VALUES" else None
        return tree.Select(head, where, projection, keywords, dataset, grouping, ordering, values)

    def _dataset(self) -> str:
        scanner = self._scanner
        start = scanner.token.start
        while scanner.accept("FROM"):
            is_named, graph = scanner.accept("NAMED"), self._iri()
            if not is_named:
                self._from_graphs.append(graph)
        return self._since(start)

    def _clauses(self, keywords: set[str], until: tuple[str, ...]) -> list[str | tree.Expression]:
        """What stands around a query's pattern: its projection, grouping, order and slice."""
        scanner = self._scanner
        parts: list[str | tree.Expression] = []
        while scanner.key not in until:
            is_call = scanner.token.kind == "word" and scanner.key not in _CLAUSE_KEYWORDS
            if is_call or scanner.key == "(" or (scanner.key in ("iri", "name") and "WHERE" not in until):
                expression = self._expression()
                # In GROUP BY, `(?x)` is the variable itself.
                is_key = "ORDER" in until and "HAVING" not in keywords and not expression.target
                match expression.parts:
                    case ["(" | "( ", tree.Variable(name, False), _] if is_key:
                        parts.append(name)
                    case _:
                        parts.append(expression)
            elif scanner.key == "variable":
                name = variable_name(scanner.take())
                parts.append(tree.Expression([tree.Variable(name)]) if "ORDER" in keywords else name)
            else:
                keywords.add(scanner.key)
                parts.append(scanner.take().text)
        return parts

    def _values(self) -> tree.Values:
        scanner = self._scanner
        start = scanner.take().start
        variables = set()
        while scanner.key != "{":
            token = scanner.expect("variable", "(", ")")
            if token.kind == "variable":
                variables.add(variable_name(token))
        scanner.block()
        return tree.Values(self._since(start), variables)

    def _group(self) -> tree.Group:
        scanner = self._scanner
        scanner.expect("{")
        elements: list[tree.Element] = [self._select()] if scanner.key == "SELECT" else []
        # A FILTER does not end a run of triples: their blank nodes are shared across it.
        run: tree.Triples | None = None
        while not scanner.accept("}"):
            element = self._element()
            if isinstance(element, tree.Triples) and run is not None:
                run.patterns += element.patterns
            else:
                elements.append(element)
                if not isinstance(element, tree.Filter):
                    run = element if isinstance(element, tree.Triples) else None
            scanner.accept(".")
        return tree.Group([part for element in elements for part in self._with_row_calls(element)])

    def _with_row_calls(self, element: tree.Element) -> list[tree.Element]:
        if not isinstance(element, tree.Triples):
            return [element]
        parts = split_row_calls(element.patterns, self._functions, self._max_k)
        return [tree.Triples(part) if isinstance(part, list) else part for part in parts]

    def _element(self) -> tree.Element:
        scanner = self._scanner
        key = scanner.key
        if key == "VALUES":
            return self._values()
        if scanner.accept("FILTER"):
            return tree.Filter(self._expression())
        if scanner.accept("BIND"):
            return tree.Bind(self._expression())
        if scanner.accept("SERVICE"):
            return self._service()
        if key in _NESTING_KEYWORDS:
            scanner.take()
            graph = self._triples.node() if key == "GRAPH" else None
            return tree.Nested(key, [self._group()], graph)
        if key == "{":
            groups = [self._group()]
            while scanner.accept("UNION"):
                groups.append(self._group())
            return tree.Nested("", groups)
        return tree.Triples(self._triples.statement())

    def _service(self) -> tree.Service:
        silent, endpoint = self._scanner.accept("SILENT"), self._triples.node()
        # The functions in its body are the other server's.
        functions, self._functions = self._functions, {}
        body, group = self._template_and_pattern()
        self._functions = functions
        return tree.Service(silent, endpoint, body, survey.in_scope(group))

    def _expression(self) -> tree.Expression:
        """A bracketed expression, a call, or EXISTS."""
        scanner = self._scanner
        expression = tree.Expression([])
        parts = expression.parts
        # For each open bracket: what it calls, where its parts start, and the tokens of each argument so far.
        brackets: list[tuple[str, int, list[list[Token]]]] = []
        previous, previous_key = scanner.token, ""
        while True:
            key, token = scanner.key, scanner.token
            is_aggregated = any(callee in _AGGREGATES for callee, _, _ in brackets)
            if token.text.startswith("<") and previous_key in _OPERANDS:
                # After an operand this is less-than, even where it looks like the start of an IRI.
                key = "<=" if scanner.text.startswith("<=", token.start) else "<"
                scanner.skip_to(token.start + len(key))
                parts.append(key)
            elif scanner.accept("AS"):
                expression.target = variable_name(scanner.expect("variable"))
                scanner.expect(")")
                del parts[:1]
                return expression
            else:
                parts.append(self._part(is_aggregated))
            if key == ")" and brackets:
                callee, start, arguments = brackets.pop()
                if callee in self._functions:
                    constants = [self._constant(tokens) for tokens in arguments if tokens]
                    parts[start - 1 :] = [tree.Call(parts[start:], self._functions[callee], constants, is_aggregated)]
            elif key == "," and brackets:
                brackets[-1][2].append([])
            elif brackets:
                brackets[-1][2][-1].append(token)
            if key == "(":
                callee = scanner.resolve(previous) if previous_key in ("iri", "name") else previous_key
                brackets.append((callee, len(parts) - 1, [[]]))
                expression.is_aggregate |= callee in _AGGREGATES
            if key in (")", "{", "BOUND") and not brackets:
                return expression
            previous, previous_key = token, key

    def _part(self, is_aggregated: bool) -> tree.Part:
        scanner = self._scanner
        if scanner.key == "{":
            return self._group()
        if scanner.key in ("<<(", "string"):
            return self._triples.node()
        if scanner.accept("BOUND"):
            _, variable, _ = scanner.expect("("), scanner.expect("variable"), scanner.expect(")")
            return tree.Variable(variable_name(variable), True, is_aggregated)
        token = scanner.take()
        if token.kind == "variable":
            return tree.Variable(variable_name(token), False, is_aggregated)
        # Spacing is kept: Oxigraph takes none in `&&`, or after COALESCE.
        return f"{token.text} " if scanner.token.start > scanner.end else token.text

    def _constant(self, tokens: list[Token]) -> str | None:
        return self._scanner.resolve(tokens[0]) if len(tokens) == 1 and tokens[0].kind in ("iri", "name") else None
