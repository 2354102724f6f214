"""What each table gave to the store, kept in a graph of the product's own.

A cell is recorded as a hash of its value. That tells the table's triples from anybody else's, and leaves no second
copy of data that a user deletes.
"""

import base64
import json
import struct
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple

from pyoxigraph import DefaultGraph, Literal, NamedNode, Quad, Store
from xxhash import xxh3_64_hexdigest, xxh32_intdigest

from foodkg_store.core.errors import BadInput, NotFound
from foodkg_store.core.terms import FOODKG, iri, parse_iri
from foodkg_store.vocabulary.table_languages import TABLES

_LAYOUT, _BLOCK = iri("foodkg:layout"), iri("foodkg:rowBlock")

# In a spelling it stands for the value: 69.40 is the value 69.4, and a zero.
VALUE = "\0"


def hash_of(value: str) -> int:
    return xxh32_intdigest(value.encode())


def hashes_of(values: Sequence[str]) -> list[int]:
    return list(map(xxh32_intdigest, map(str.encode, values)))


EMPTY_HASH = hash_of("")


class Column(NamedTuple):
    header: str
    property: str
    # The name of an XSD datatype.
    datatype: str


@dataclass(frozen=True)
class Table:
    name: str
    # None is the default graph.
    graph: str | None
    base: str
    row_type: str
    columns: list[Column]
    id_columns: list[int]
    label_column: int | None
    rows: int
    # The file's name without extensions, with the sheet's; and a hash of its whole path.
    file: str
    place: str

    @property
    def node(self) -> NamedNode:
        return NamedNode(f"{FOODKG}table:{xxh3_64_hexdigest(f'{self.graph} {self.name}'.encode())}")

    @property
    def graph_name(self) -> NamedNode | DefaultGraph:
        return NamedNode(self.graph) if self.graph else DefaultGraph()


class Block(NamedTuple):
    """Consecutive rows."""

    iris: Sequence[str]
    # One list for each column.
    hashes: Sequence[Sequence[int]]
    # For each column, the rows whose cell was not written as its value is.
    spellings: list[list[tuple[int, str]]]

    def rows(self) -> Iterator[tuple[str, tuple[int, ...]]]:
        return zip(self.iris, zip(*self.hashes, strict=True), strict=True)


def _block_node(table: Table, number: int) -> NamedNode:
    return NamedNode(f"{table.node.value}:{number}")


def block_quad(table: Table, number: int, block: Block) -> Quad:
    base = table.base if all(row.startswith(table.base) for row in block.iris) else ""
    hashes = [base64.b64encode(struct.pack(f"<{len(column)}I", *column)).decode() for column in block.hashes]
    text = json.dumps([base, " ".join([row[len(base) :] for row in block.iris]), hashes, block.spellings])
    return Quad(_block_node(table, number), _BLOCK, Literal(text), TABLES)


def _block_quads(store: Store, table: Table) -> Iterator[Quad]:
    number = 0
    while quad := next(store.quads_for_pattern(_block_node(table, number), _BLOCK, None, TABLES), None):
        yield quad
        number += 1


def read_blocks(store: Store, table: Table) -> Iterator[Block]:
    for quad in _block_quads(store, table):
        assert isinstance(quad.object, Literal)
        base, names, hashes, spellings = json.loads(quad.object.value)
        iris = [base + name for name in names.split(" ")]
        yield Block(iris, [struct.unpack(f"<{len(iris)}I", base64.b64decode(column)) for column in hashes], spellings)


def ledger_checksum(store: Store, table: Table) -> str:
    """Changes with every load or correction that changes a cell."""
    blocks = [xxh3_64_hexdigest(str(quad.object).encode()) for quad in _block_quads(store, table)]
    return xxh3_64_hexdigest(json.dumps([table.columns, blocks]).encode())


def row_iris(store: Store, table: Table) -> Iterator[str]:
    return (row for block in read_blocks(store, table) for row in block.iris)


def record_table(store: Store, table: Table) -> None:
    facts = {
        iri("rdf:type"): iri("foodkg:Table"),
        iri("foodkg:tableName"): Literal(table.name),
        iri("foodkg:rowType"): NamedNode(table.row_type),
        _LAYOUT: Literal(json.dumps(asdict(table))),
    }
    store.extend(Quad(table.node, predicate, value, TABLES) for predicate, value in facts.items())  # type: ignore[arg-type]


def forget_table(store: Store, table: Table) -> None:
    for quad in [*_block_quads(store, table), *store.quads_for_pattern(table.node, None, None, TABLES)]:
        store.remove(quad)


def recorded_tables(store: Store) -> list[Table]:
    layouts = [quad.object for quad in store.quads_for_pattern(None, _LAYOUT, None, TABLES)]
    stored = [json.loads(layout.value) for layout in layouts if isinstance(layout, Literal)]
    tables = [Table(**fields | {"columns": [Column(*column) for column in fields["columns"]]}) for fields in stored]
    return sorted(tables, key=lambda table: (table.name, table.graph or ""))


def loaded_tables(store: Store) -> list[Table]:
    """The tables whose rows were not deleted since."""
    return [table for table in recorded_tables(store) if _has_rows(store, table)]


def forget_deleted(store: Store) -> list[Table]:
    """Drop the records of tables whose rows are gone, and give the other tables."""
    loaded = loaded_tables(store)
    for table in recorded_tables(store):
        if table not in loaded:
            forget_table(store, table)
    return loaded


def _has_rows(store: Store, table: Table) -> bool:
    rows = map(NamedNode, row_iris(store, table))
    return any(next(store.quads_for_pattern(row, None, None, table.graph_name), None) for row in rows)


def choose_table(store: Store, name: str | None, graph: str | None = None) -> Table:
    """The table that a user means. With only one, it needs no name."""
    tables = loaded_tables(store)
    if not tables:
        raise NotFound("No table is loaded. Load one with `foodkg load FILE.csv`.")
    graph = graph if graph in (None, "default") else parse_iri(str(graph), "--graph").value
    chosen = [table for table in tables if graph in (None, table.graph or "default")]
    if name:
        spelled = (name.casefold(), name.casefold().partition(".")[0])
        named = [table for table in chosen if table.name == name]
        chosen = named or [table for table in chosen if table.name.casefold() in spelled]
    if len(chosen) != 1:
        listed = ", ".join(table.name + (f" (in <{table.graph}>)" if table.graph else "") for table in tables)
        fault = "Choose one table with --table NAME, and --graph if need be." if chosen else "No such table is loaded."
        raise BadInput(f"{fault} The tables are: {listed}.", option="table", choices=[table.name for table in tables])
    return chosen[0]
