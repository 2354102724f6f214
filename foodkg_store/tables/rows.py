"""A sheet's rows as Turtle, and as blocks for the ledger."""

from collections.abc import Container, Iterator, Sequence
from itertools import compress
from json.encoder import encode_basestring as quoted
from typing import NamedTuple

from pyoxigraph import NamedNode

from foodkg_store.core.changes import Pattern
from foodkg_store.core.terms import PREFIXES, iri
from foodkg_store.engine.store.recording import subjects_pattern
from foodkg_store.files.tables.values import Kind
from foodkg_store.tables.keys import ROW_REFERENCE, references, with_iris
from foodkg_store.tables.ledger import VALUE, Block, Table, hashes_of
from foodkg_store.tables.planning import Plan


class Rows(NamedTuple):
    iris: list[str]
    # Each of these has an entry for each column.
    raw: list[Sequence[str]]
    values: list[Sequence[str]]
    texts: list[set[str]]

    def block(self) -> Block:
        spellings = [spellings_of(raw, values) for raw, values in zip(self.raw, self.values, strict=True)]
        return Block(self.iris, [hashes_of(values) for values in self.values], spellings)

    def only(self, iris: Container[str]) -> "Rows":
        kept = [row in iris for row in self.iris]
        raw: list[Sequence[str]] = [list(compress(column, kept)) for column in self.raw]
        values: list[Sequence[str]] = [list(compress(column, kept)) for column in self.values]
        return Rows(list(compress(self.iris, kept)), raw, values, self.texts)

    def patterns(self, table: Table) -> list[Pattern]:
        """What storing the rows touches."""
        subjects, graph = [f"<{min(self.iris)}>", f"<{max(self.iris)}>"], table.graph_name
        predicates = [iri("rdfs:label"), *(NamedNode(column.property) for column in table.columns)]
        typed = subjects_pattern(subjects, iri("rdf:type"), NamedNode(table.row_type), graph)
        return [typed, *(subjects_pattern(subjects, predicate, None, graph) for predicate in predicates)]

    def turtle(self, table: Table) -> bytes:
        """The store's parser reads this several times faster than Python makes quads."""
        parts = [[f"<{row}> a <{table.row_type}>" for row in self.iris]]
        if table.label_column is not None:
            parts.append(_objects(f"{PREFIXES['rdfs']}label", "string", self.values[table.label_column], set()))
        for column, values, texts in zip(table.columns, self.values, self.texts, strict=True):
            parts.append(_objects(column.property, column.datatype, values, texts))
        return (".\n".join(map("".join, zip(*parts, strict=True))) + ".\n").encode()


def spellings_of(raw: Sequence[str], values: Sequence[str]) -> list[tuple[int, str]]:
    if list(raw) == values:
        return []
    pairs = enumerate(zip(raw, values, strict=True))
    return [(row, cell.replace(value, VALUE, 1) if value else cell) for row, (cell, value) in pairs if cell != value]


def _objects(property: str, datatype: str, values: Sequence[str], texts: set[str]) -> list[str]:
    start, end = f";<{property}>", f'"^^<{PREFIXES["xsd"]}{datatype}>'
    if datatype == ROW_REFERENCE:
        return [value and f"{start}<{value}>" for value in values]
    if datatype == "string":
        return [value and start + quoted(value) for value in values]
    return [value and (start + quoted(value) if value in texts else f'{start}"{value}{end}') for value in values]


def read_rows(plan: Plan) -> Iterator[Rows]:
    sheet, table, kinds = plan.sheet, plan.table, plan.kinds
    naming = table.base, table.id_columns, table.label_column
    rows = references(sheet, *naming) if Kind(ROW_REFERENCE) in kinds else {}

    def values(kind: Kind, cells: list[str], iris: list[str]) -> tuple[Sequence[str], set[str]]:
        if kind.datatype != ROW_REFERENCE:
            return kind.values(cells)
        # Some lists make the root its own parent.
        parents = [rows.get(cell, "") for cell in cells]
        return ["" if parent == row else parent for parent, row in zip(parents, iris, strict=True)], set()

    for batch, iris in with_iris(sheet, *naming):
        read = [values(kind, batch.cells(column), iris) for column, kind in enumerate(kinds)]
        yield Rows(iris, batch.raw, [values for values, _ in read], [texts for _, texts in read])
