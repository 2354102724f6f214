"""How a new version of a table differs from the loaded one, whatever the ids of their rows."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from pyoxigraph import Store

from foodkg_store.files.tables.writers import written
from foodkg_store.tables.ledger import EMPTY_HASH, Block, Table, read_blocks
from foodkg_store.tables.planning import Plan
from foodkg_store.tables.reading_back import own_cells
from foodkg_store.tables.rows import Rows, read_rows

# Of each kind of change.
MAX_EXAMPLES = 10


@dataclass(frozen=True)
class RowChange:
    # `added`, `changed` or `removed`.
    kind: str
    row: str
    name: str
    # For each header whose cell differs, the cell before and after.
    cells: dict[str, tuple[str, str]]

    def __str__(self) -> str:
        cells = [f"{header} {old!r} -> {new!r}" for header, (old, new) in self.cells.items()]
        return f"{self.kind} {self.name or self.row!r}" + (f": {', '.join(cells)}" if self.kind == "changed" else "")


@dataclass
class RowChanges:
    added: int = 0
    changed: int = 0
    removed: int = 0
    # Rows that differ in nothing but their id.
    renumbered: int = 0
    examples: list[RowChange] = field(default_factory=list)

    def __str__(self) -> str:
        renumbered = f", {self.renumbered:,} only renumbered" if self.renumbered else ""
        return f"{self.added:,} row(s) added, {self.changed:,} changed, {self.removed:,} removed{renumbered}"


class _Hashes(NamedTuple):
    name: int
    # All but the id, in any order of the columns.
    cells: int


class Pairing(NamedTuple):
    """Of the rows that differ. The mappings go from a row's old IRI to its new one."""

    added: list[str]
    changed: dict[str, str]
    removed: list[str]
    # These differ in nothing but their id.
    renumbered: dict[str, str]

    def counted(self, examples: Iterable[RowChange] = ()) -> RowChanges:
        return RowChanges(len(self.added), len(self.changed), len(self.removed), len(self.renumbered), list(examples))


def _hashed(table: Table, blocks: Iterable[Block], ids: set[str]) -> Iterator[tuple[str, _Hashes]]:
    label = table.label_column
    compared = [(at, one.property) for at, one in enumerate(table.columns) if one.property not in ids or at == label]
    for block in blocks:
        for row, hashes in block.rows():
            cells = frozenset((property, hashes[at]) for at, property in compared if hashes[at] != EMPTY_HASH)
            yield row, _Hashes(EMPTY_HASH if label is None else hashes[label], hash(cells))


def _by_name(rows: dict[str, _Hashes]) -> dict[int, list[str]]:
    groups = defaultdict(list)
    for row, hashes in rows.items():
        if hashes.name != EMPTY_HASH:
            groups[hashes.name].append(row)
    return groups


def pair_rows(store: Store, earlier: Table, plan: Plan) -> Pairing:
    """By all their cells; what is left by its name, in order; and the rest by its id."""
    ids = set.intersection(*({one.columns[at].property for at in one.id_columns} for one in (earlier, plan.table)))
    old, new = dict(_hashed(earlier, read_blocks(store, earlier), ids)), {}
    for row, hashes in _hashed(plan.table, map(Rows.block, read_rows(plan)), ids):
        if old.get(row) == hashes:
            del old[row]
        else:
            new[row] = hashes

    def taken(pairs: dict[str, str]) -> dict[str, str]:
        for before, after in pairs.items():
            del old[before], new[after]
        return pairs

    equals = defaultdict[_Hashes, deque[str]](deque)
    for row, hashes in old.items():
        if hashes.name != EMPTY_HASH:
            equals[hashes].append(row)
    renumbered = taken({equals[hashes].popleft(): row for row, hashes in new.items() if equals.get(hashes)})
    changed: dict[str, str] = {}
    namesakes, places = _by_name(new), {row: place for place, row in enumerate(new)}
    for name, before in _by_name(old).items():
        if len(after := namesakes.get(name, [])) == len(before) and set(after) != set(before):
            changed |= taken(dict(zip(before, after, strict=True)))
    changed |= taken({row: row for row in new if row in old})
    return Pairing(list(new), dict(sorted(changed.items(), key=lambda pair: places[pair[1]])), list(old), renumbered)


def row_changes(store: Store, earlier: Table, plan: Plan) -> RowChanges:
    pairing = pair_rows(store, earlier, plan)
    shown = [("added", "", row) for row in pairing.added[:MAX_EXAMPLES]]
    shown += [("changed", old, new) for old, new in islice(pairing.changed.items(), MAX_EXAMPLES)]
    shown += [("removed", row, "") for row in pairing.removed[:MAX_EXAMPLES]]
    old_rows, new_rows = {old for _, old, _ in shown}, {new for _, _, new in shown if new}
    before = {row.value: list(map(written, cells)) for row, cells in own_cells(store, earlier, old_rows)}
    in_file = (row for rows in read_rows(plan) for row in zip(rows.iris, *rows.raw, strict=True))
    after = dict(islice(((row, cells) for row, *cells in in_file if row in new_rows), len(new_rows)))
    return pairing.counted(
        _change(kind, new or old, earlier, before.get(old, []), plan.table, after.get(new, []))
        for kind, old, new in shown
    )


def _change(kind: str, row: str, earlier: Table, before: list[str], table: Table, after: list[str]) -> RowChange:
    headers = {column.property: column.header for column in (*earlier.columns, *table.columns)}
    old, new = (
        {headers[column.property]: cell.strip() for column, cell in zip(version.columns, cells, strict=False)}
        for version, cells in ((earlier, before), (table, after))
    )
    label, cells = (table.label_column, after) if after else (earlier.label_column, before)
    pairs = {header: (old.get(header, ""), new.get(header, "")) for header in old | new}
    name = cells[label].strip() if cells and label is not None else ""
    return RowChange(kind, row, name, {header: pair for header, pair in pairs.items() if pair[0] != pair[1]})
