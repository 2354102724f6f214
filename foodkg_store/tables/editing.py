"""The cells of its own columns that a user has changed in an exported table."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode, Quad, Store
from xxhash import xxh32_hexdigest

from foodkg_store.core.terms import iri
from foodkg_store.files.options import LoadOptions
from foodkg_store.files.tables.headers import spelling_key
from foodkg_store.files.tables.sheet import Sheet, cleaned
from foodkg_store.files.tables.values import Kind, Profile
from foodkg_store.files.tables.writers import DAY_ZERO, Cell, Typed, written
from foodkg_store.tables.claims import LABEL, replacement_among, value_hash
from foodkg_store.tables.differences import MAX_EXAMPLES, RowChange
from foodkg_store.tables.keys import ROW_REFERENCE
from foodkg_store.tables.ledger import EMPTY_HASH, Block, Table, block_quad, hash_of, read_blocks
from foodkg_store.tables.planning import read_kinds
from foodkg_store.tables.reading_back import own_cells, own_headers
from foodkg_store.tables.rows import spellings_of


class NewCell(NamedTuple):
    # What it shows in the store, and in the sheet.
    before: str
    written: str
    # Empty where it has none.
    value: Literal


class _Saved(NamedTuple):
    """A row of the sheet."""

    line: int
    # The checksum of its cells as they were exported.
    exported: str
    # None where the column was deleted.
    cells: list[str | None]


def _value(cell: Cell) -> str:
    return cell.value if isinstance(cell, Typed) else cleaned([cell])[0]


def cells_checksum(cells: Iterable[Cell]) -> str:
    """Of a row's values, however they are spelled."""
    return xxh32_hexdigest("\0".join(map(_value, cells)).encode())


def _is_same(saved: str, cell: Cell) -> bool:
    """Whether a spreadsheet program could have made this of the cell: 1001 of 01001, or 4.01E+12 of a bar code."""
    spellings = [_value(cell), _value(written(cell))]
    if saved.splitlines() in [one.splitlines() for one in spellings]:
        return True
    if saved in ("TRUE", "FALSE"):
        return saved == spellings[0].upper()
    if isinstance(cell, Typed) and cell.datatype == "date" and saved.isdecimal() and len(saved) == 5:
        # A date that has lost its format is the number of its day.
        return (DAY_ZERO + timedelta(int(saved))).date().isoformat() == cell.value
    with suppress(ArithmeticError, TypeError):
        ours, theirs = Decimal(spellings[0]), Decimal(saved)
        is_padded = saved[:1] == "0" and saved[1:2].isdigit()
        return not is_padded and theirs == (ours.quantize(theirs) if "E+" in saved else ours)
    return False


class Edits:
    """Is shown the sheet's rows one by one, and then compares those that may have changed with the store."""

    def __init__(self, store: Store, table: Table, sheet: Sheet, options: LoadOptions) -> None:
        self.table, self._store, self._sheet, self._options = table, store, sheet, options
        places = {key: place for place, key in enumerate(_numbered(sheet.headers))}
        # Where each of the table's columns stands in the sheet; None if it was deleted there.
        self.places = [places.get(key) for key in _numbered(own_headers(table))]
        self._suspects: dict[str, _Saved] = {}
        self._exported: dict[str, str] = {}
        # By row and column.
        self.cells: dict[str, dict[int, NewCell]] = {}
        self.left_out: list[str] = []
        self.examples: list[RowChange] = []

    def label(self, cells: Sequence[str]) -> str:
        place = None if self.table.label_column is None else self.places[self.table.label_column]
        return "" if place is None else cells[place]

    def see(self, line: int, row: str, exported: str, cells: Sequence[str]) -> None:
        """`exported` is the checksum of its cells as they were exported."""
        own = [None if place is None else cells[place] for place in self.places]
        self._exported[row] = exported
        if cells_checksum(cell or "" for cell in own) != exported:
            self._suspects[row] = _Saved(line, exported, own)

    def compare(self) -> None:
        # Those that are not in the store as they were exported, and what their IRIs hold under the same name.
        unplaced, present = dict(self._suspects), {}
        for node, stored in own_cells(self._store, self.table, self._suspects) if unplaced else ():
            saved = unplaced[row := node.value]
            if self._fits(stored, saved):
                self._take(row, stored, unplaced.pop(row))
            elif self._name(stored) == self._name(saved.cells):
                present[row] = stored
        # A spelling alone, such as 1.50 for 1.5, is no edit.
        edited = {row: one for row, one in unplaced.items() if self._changed([""] * len(one.cells), one)}
        for row, saved in self._follow_renumbered(edited).items():
            if row in present:
                self._take(row, present[row], saved)
            else:
                self._leave_out(saved, f"{self._name(saved.cells) or row!r} was changed or removed in the store since")

    def _follow_renumbered(self, unplaced: dict[str, _Saved]) -> dict[str, _Saved]:
        """Takes the edits of rows that have changed in nothing but their id, and gives the others."""
        label, ids, by_name = self.table.label_column, self.table.id_columns, defaultdict(list)
        if label is None or not unplaced:
            return unplaced
        for row, saved in unplaced.items():
            by_name[hash_of(self._name(saved.cells))].append(row)
        rows = (row for block in read_blocks(self._store, self.table) for row in block.rows())
        namesakes = {row: by_name[hashes[label]] for row, hashes in rows if hashes[label] in by_name}
        for node, stored in own_cells(self._store, self.table, namesakes):
            is_own_row = cells_checksum(stored) == self._exported.get(node.value)
            for row in () if is_own_row else filter(unplaced.__contains__, namesakes[node.value]):
                former = [(unplaced[row].cells[at] or "") if at in ids else cell for at, cell in enumerate(stored)]
                if self._fits(former, unplaced[row]):
                    self._take(node.value, former, unplaced.pop(row))
                    break
        return unplaced

    def _fits(self, stored: Sequence[Cell], saved: _Saved) -> bool:
        """Whether the store has the row as it was exported, or as it was edited."""
        return cells_checksum(stored) == saved.exported or not self._changed(stored, saved)

    def _name(self, cells: Sequence[Cell | None]) -> str:
        return "" if self.table.label_column is None else _value(cells[self.table.label_column] or "")

    def _changed(self, stored: Sequence[Cell], saved: _Saved) -> dict[int, NewCell]:
        """The cells that differ from these, unless the row is as it was exported."""
        changed, cells = {}, list(stored)
        for column, (text, cell) in enumerate(zip(saved.cells, stored, strict=True)):
            if text is not None and not _is_same(text, cell):
                value = self._literal(column, text)
                if not (value.value and _is_same(value.value, cell)):
                    changed[column] = NewCell(written(cell), text, value)
                    cells[column] = value.value or text
        return changed if changed and cells_checksum(cells) != saved.exported else {}

    def _leave_out(self, saved: _Saved, reason: str) -> None:
        self.left_out.append(f"{self._sheet.unit} {saved.line}: {reason}.")

    def _take(self, row: str, stored: list[Cell], saved: _Saved) -> None:
        if not (changed := self._changed(stored, saved)):
            return
        headers, name = own_headers(self.table), self._name(saved.cells) or self._name(stored)
        change = RowChange("changed", row, name, {headers[column]: cell[:2] for column, cell in changed.items()})
        if cells_checksum(stored) != saved.exported:
            self._leave_out(saved, f"the row has changed in the store since; {change}")
        elif not changed.keys().isdisjoint(self.table.id_columns):
            self._leave_out(saved, f"an id changes only with a new version; {change}")
        elif any(self.table.columns[column].datatype == ROW_REFERENCE for column in changed):
            self._leave_out(saved, f"a parent changes only with a new version; {change}")
        else:
            self.cells[row] = changed
            if len(self.examples) < MAX_EXAMPLES:
                self.examples.append(change)

    @cached_property
    def _kinds(self) -> list[Kind]:
        columns = zip(self.places, self.table.columns, strict=True)
        typed = {place for place, column in columns if column.datatype != "string"}
        profiles = [Profile(is_text=place not in typed) for place in range(len(self._sheet.headers))]
        return read_kinds(self._sheet, self._options, profiles, [])

    def _literal(self, column: int, text: str) -> Literal:
        place = self.places[column]
        kind = Kind() if place is None or self.table.columns[column].datatype == "string" else self._kinds[place]
        (value,), texts = kind.values([text])
        return Literal(value, datatype=iri(f"xsd:{'string' if value in texts or not value else kind.datatype}"))

    def store(self) -> None:
        """The ledger follows, so that the new values are the table's, and go with it."""
        for number, block in enumerate(read_blocks(self._store, self.table) if self.cells else ()):
            if self.cells.keys().isdisjoint(block.iris):
                continue
            hashes, spellings = list(map(list, block.hashes)), list(map(dict, block.spellings))
            for position, row in enumerate(block.iris):
                for column, cell in self.cells.get(row, {}).items():
                    self._replace(NamedNode(row), column, cell, [own[position] for own in hashes])
                    hashes[column][position] = hash_of(cell.value.value)
                    spellings[column].pop(position, None)
                    for _, spelling in spellings_of([cell.written], [cell.value.value]):
                        spellings[column][position] = spelling
            quad = block_quad(self.table, number, Block(block.iris, hashes, [sorted(own.items()) for own in spellings]))
            for old in list(self._store.quads_for_pattern(quad.subject, quad.predicate, None, quad.graph_name)):
                self._store.remove(old)
            self._store.add(quad)

    def _replace(self, row: NamedNode, column: int, cell: NewCell, hashes: list[int]) -> None:
        columns, graph = self.table.columns, self.table.graph_name
        property = NamedNode(columns[column].property)
        # Several columns may be one property.
        others = {hashes[at] for at, one in enumerate(columns) if at != column and one.property == property.value}
        stored = self._store.quads_for_pattern(row, property, None, graph)
        old = [quad for quad in stored if value_hash(quad) not in others]
        new = [Quad(row, property, cell.value, graph)]
        if column == self.table.label_column:
            names = {hashes[column], hash_of(_value(cell.before))}
            labels = list(self._store.quads_for_pattern(row, iri("rdfs:label"), None, graph))
            shown = [quad for quad in labels if value_hash(quad) in names]
            old += shown
            if not shown and hashes[column] != EMPTY_HASH and (own := replacement_among(labels, LABEL, hashes[column])):
                old.append(own)
            language = next((getattr(quad.object, "language", None) for quad in shown), None)
            new.append(Quad(row, iri("rdfs:label"), Literal(cell.value.value, language=language), graph))
        for quad in old:
            self._store.remove(quad)
        self._store.extend(new if cell.value.value else ())


def _numbered(headers: Iterable[str]) -> list[tuple[str, int]]:
    """Tells apart the headers that are one."""
    seen, keys = Counter[str](), []
    for key in map(spelling_key, headers):
        keys.append((key, seen[key]))
        seen[key] += 1
    return keys
