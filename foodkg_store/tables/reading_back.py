"""A table's own cells, read back from the store in their first order and spelling."""

from collections import defaultdict
from collections.abc import Container, Iterator
from typing import Any

from pyoxigraph import NamedNode, Store

from foodkg_store.core.terms import PREFIXES
from foodkg_store.files.tables.writers import Cell, Typed, written
from foodkg_store.tables.ledger import EMPTY_HASH, VALUE, Block, Table, hash_of, read_blocks

LIST_SEPARATOR = " | "
_DATATYPES = {NamedNode(PREFIXES["xsd"] + name): name for name in ("integer", "decimal", "boolean", "date", "dateTime")}


def _text(term: Any) -> str:
    return getattr(term, "value", None) or str(term)


def _cell(term: Any, spelling: str = VALUE) -> Cell:
    text = spelling.replace(VALUE, value := _text(term), 1)
    datatype = _DATATYPES.get(getattr(term, "datatype", None))  # type: ignore[arg-type]
    return Typed(text, value, datatype) if datatype else text


def own_headers(table: Table) -> list[str]:
    return [column.header or f"column_{number}" for number, column in enumerate(table.columns, 1)]


def own_cells(store: Store, table: Table, only: Container[str] | None = None) -> Iterator[tuple[NamedNode, list[Cell]]]:
    """A deleted row is left out, and a cell that was changed in the store shows its value there."""
    return (row for block in read_blocks(store, table) for row in _block_cells(store, table, block, only))


def _block_cells(
    store: Store, table: Table, block: Block, only: Container[str] | None
) -> Iterator[tuple[NamedNode, list[Cell]]]:
    spellings = [dict(column) for column in block.spellings]
    graph, properties = table.graph_name, [NamedNode(column.property) for column in table.columns]
    for position, (row, hashes) in enumerate(block.rows()):
        if only is not None and row not in only:
            continue
        stored: defaultdict[NamedNode, dict[int, Any]] = defaultdict(dict)
        for quad in store.quads_for_pattern(node := NamedNode(row), None, None, graph):
            stored[quad.predicate][hash_of(_text(quad.object))] = quad.object
        if not stored:
            continue
        cells: list[Cell] = []
        for property, hashed, spelled in zip(properties, hashes, spellings, strict=True):
            if term := stored[property].get(hashed):
                cells.append(_cell(term, spelled.get(position, VALUE)))
                continue
            given = {own for other, own in zip(properties, hashes, strict=True) if other == property}
            if fresh := [_cell(term) for own, term in sorted(stored[property].items()) if own not in given]:
                cells.append(LIST_SEPARATOR.join(map(written, fresh)) if fresh[1:] else fresh[0])
            else:
                cells.append(spelled.get(position, "") if hashed == EMPTY_HASH else "")
        yield node, cells
