"""Calls that only add a column to a query's result. Oxigraph gives the rows, and the column is computed in bulk.

A callback would have each term read from disk twice, and a batch would have the query run twice. The rows travel as
TSV, so that Python looks only at the distinct arguments.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from itertools import chain, count, repeat
from tempfile import SpooledTemporaryFile
from typing import NamedTuple, TypeAlias, cast

import pyoxigraph as ox

from foodkg_store.core import progress
from foodkg_store.core.context import Context
from foodkg_store.core.terms import Term
from foodkg_store.engine.results import Body
from foodkg_store.engine.settings import MEGABYTE
from foodkg_store.engine.sparql import survey, tree
from foodkg_store.engine.sparql.calls import BATCH_SIZE, Calls
from foodkg_store.engine.sparql.row_form import short_name

TSV = ox.QueryResultsFormat.TSV
PART_BYTES = 8 * MEGABYTE
MAX_REMEMBERED_CALLS = 1_000_000

# A term as TSV spells it. An unbound one is empty.
Cell: TypeAlias = str


class Column(NamedTuple):
    target: str
    call: tree.Call
    # The variables that hold its arguments.
    arguments: list[str]


class AddedColumns(NamedTuple):
    # The query that gives the other columns, and the arguments.
    rest: tree.Select
    columns: list[Column]
    projection: list[str]


def added_columns(select: tree.Select, stem: str) -> AddedColumns | None:
    """Takes out the calls in the projection and in the last BINDs whose results nothing else reads."""
    elements = list(select.where.elements)
    is_plain = select.head[1:] == ["*"] or all(part[0] == "?" for part in select.head[1:] if isinstance(part, str))
    if not is_plain or "SELECT" not in select.keywords or select.grouping or select.values or _is_look_up(elements):
        return None
    projection = select.projection or sorted(survey.in_scope(select))
    expressions = [part for part in select.clauses if isinstance(part, tree.Expression)]
    if len(set(projection)) < len(projection) or any(expression.is_aggregate for expression in expressions):
        return None
    assigned_in_head = {expression.target for expression in expressions}
    mentions = Counter(name for part in (*elements, *expressions) for name in survey.mentioned(part))
    uses = Counter(node.function for node in survey.walk(select) if isinstance(node, tree.Call | tree.RowCall))
    columns: list[Column] = []
    helpers: list[tree.Expression] = []
    names = (f"?{stem}a{number}" for number in count())

    def holder(argument: list[tree.Part]) -> str:
        match argument:
            case [tree.Variable(name, False)]:
                return name
        helpers.append(tree.Expression(argument, name := next(names)))
        return name

    def take(expression: tree.Expression) -> bool:
        match expression:
            case tree.Expression([tree.Call() as call], str(target)) if target in projection and mentions[target] == 1:
                arguments, required = _arguments(call), len(call.function.arguments)
                # One option and one rank must hold for all rows.
                has_constant_rest = all(len(one) == 1 and isinstance(one[0], str) for one in arguments[required:])
                # Callbacks share their results, as between two ranks of one call.
                shares_nothing = uses[call.function] == 1 or call.function.batch_of_iris
                reads_later = survey.mentioned(call) & {target, *assigned_in_head}
                if required and has_constant_rest and shares_nothing and not reads_later:
                    columns.append(Column(target, call, list(map(holder, arguments))))
                    return True
        return False

    for position, element in reversed(list(enumerate(elements))):
        if isinstance(element, tree.Bind) and take(element.expression):
            del elements[position]
        elif not isinstance(element, tree.Filter):
            break
    kept = [part for part in select.head if isinstance(part, tree.Expression) and not take(part)]
    if not columns:
        return None
    needed = list(dict.fromkeys([*projection, *(name for column in columns for name in column.arguments)]))
    needed = [name for name in needed if name not in {column.target for column in columns}]
    assigned = {expression.target for expression in (*helpers, *kept)}
    head: list[str | tree.Expression] = ["SELECT", *(name for name in needed if name not in assigned), *helpers, *kept]
    rest = replace(select, head=head, where=tree.Group(elements), projection=needed)
    return AddedColumns(rest, columns, projection)


def _is_look_up(elements: list[tree.Element]) -> bool:
    """Whether the rows are likely so few that callbacks are quicker."""
    patterns = [pattern for element in elements if isinstance(element, tree.Triples) for pattern in element.patterns]
    starts_at_one_subject = patterns and patterns[0].subject.iris and not patterns[0].predicate.is_path
    return bool(starts_at_one_subject) or all(isinstance(element, tree.Bind) for element in elements)


def _arguments(call: tree.Call) -> list[list[tree.Part]]:
    arguments: list[list[tree.Part]] = [[]]
    depth = 0
    for part in call.parts[1:-1]:
        mark = part.strip() if isinstance(part, str) else ""
        depth += (mark == "(") - (mark == ")")
        if mark == "," and not depth:
            arguments.append([])
        else:
            arguments[-1].append(part)
    return arguments


def with_columns(rest: Body, added: AddedColumns, context: Context, max_k: int) -> ox.QuerySolutions:
    """The whole result, from the TSV of the rest."""
    output = SpooledTemporaryFile(2 * PART_BYTES)  # noqa: SIM115 (the result reads it until that is dropped)
    output.write(("\t".join(added.projection) + "\n").encode())
    fillers = {column.target: _Filler(column, context, max_k) for column in added.columns}
    names = ", ".join(sorted({short_name(column.call.function) for column in added.columns}))
    with progress.stage(names, rest.size) as advance:
        for size, table in _parts(rest):
            table |= {target: filler.cells(table) for target, filler in fillers.items()}
            lines = map("\t".join, zip(*(table[name] for name in added.projection), strict=True))
            output.write(("\n".join(lines) + "\n").encode())
            advance(size)
    is_small = output.tell() < PART_BYTES
    output.seek(0)
    # Oxigraph reads a file in tiny pieces.
    return cast(ox.QuerySolutions, ox.parse_query_results(output.read() if is_small else output, TSV))


def _parts(tsv: Body) -> Iterator[tuple[int, dict[str, list[Cell]]]]:
    """Some rows at a time: their size in bytes, and their cells by variable."""
    with tsv.file or BytesIO(tsv.data) as file:
        file.seek(0)
        names = file.readline().decode().split()
        while part := file.read(PART_BYTES) + file.readline():
            if len(part) > 2 * PART_BYTES:
                raise MemoryError("Oxigraph takes seconds to read so long a row, and then mostly refuses it.")
            cells = part.decode().replace("\n", "\t").split("\t")[:-1]
            yield len(part), {name: cells[position :: len(names)] for position, name in enumerate(names)}


class _Filler:
    def __init__(self, column: Column, context: Context, max_k: int) -> None:
        self._function, self._arguments = column.call.function, column.arguments
        self._context = context
        self._calls = Calls(context, max_k)
        self._memo: dict[tuple[Cell, ...], Cell] = {}

    def cells(self, table: dict[str, list[Cell]]) -> list[Cell]:
        arguments, of_iris = [table[name] for name in self._arguments], self._function.batch_of_iris
        if of_iris is None:
            return self._from_batches(list(zip(*arguments, strict=True)))
        # Any other term keeps a mark by which it is no IRI.
        numbers = of_iris(self._context, *(map(str.strip, cells, repeat("<>")) for cells in arguments))
        left = [tuple(cells[row] for cells in arguments) for row, number in enumerate(numbers) if number is None]
        others = iter(self._from_batches(left))
        return [next(others) if number is None else str(ox.Literal(number)) for number in numbers]

    def _from_batches(self, calls: list[tuple[Cell, ...]]) -> list[Cell]:
        if len(self._memo) > MAX_REMEMBERED_CALLS:
            self._memo.clear()
        new = [call for call in dict.fromkeys(calls) if call not in self._memo and "" not in call]
        for start in range(0, len(new), BATCH_SIZE):
            batch = new[start : start + BATCH_SIZE]
            terms = _terms(list(dict.fromkeys(chain.from_iterable(batch))))
            results = self._calls.answers(self._function, [tuple(map(terms.__getitem__, call)) for call in batch])
            self._memo.update(zip(batch, map(_cell, results), strict=True))
        return [self._memo.get(call, "") for call in calls]


def _terms(cells: list[Cell]) -> dict[Cell, Term]:
    solutions = cast(ox.QuerySolutions, ox.parse_query_results("\n".join(["?term", *cells, ""]), TSV))
    return {cell: solution[0] for cell, solution in zip(cells, solutions, strict=True)}


def _cell(term: Term | None) -> Cell:
    if term is None:
        return ""
    return f"<<( {term} )>>" if type(term) is ox.Triple else str(term)
