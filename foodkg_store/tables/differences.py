"""How a new version of a table differs from what the store holds of it, whatever the ids of their rows."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from pyoxigraph import Store

from foodkg_store.core.terms import prefixed_name
from foodkg_store.files.tables.writers import written
from foodkg_store.tables.claims import LABEL, TYPE, Edit, StoreEdits
from foodkg_store.tables.ledger import EMPTY_HASH, Block, Table, hash_of, read_blocks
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


def _hashed(
    table: Table, blocks: Iterable[Block], ids: set[str], edits: Mapping[str, list[Edit]]
) -> Iterator[tuple[str, _Hashes]]:
    """The cells are as edited. The name is as loaded, since the next version is likelier to have that."""
    label = table.label_column
    compared = [(at, one.property) for at, one in enumerate(table.columns) if one.property not in ids or at == label]
    if label is not None:
        compared.append((label, LABEL))
    for block in blocks:
        for row, hashes in block.rows():
            cells = {(property, hashes[at]) for at, property in compared if hashes[at] != EMPTY_HASH}
            for edit in edits.get(row, ()):
                if (edit.predicate, edit.given) in cells:
                    cells.remove((edit.predicate, edit.given))
                    if not edit.replacement:
                        continue
                # An id or a type is compared only here, so that its loss makes the row differ.
                cells.add((edit.predicate, hash_of(edit.text)))
            yield row, _Hashes(EMPTY_HASH if label is None else hashes[label], hash(frozenset(cells)))


def _by_name(rows: dict[str, _Hashes]) -> dict[int, list[str]]:
    groups = defaultdict(list)
    for row, hashes in rows.items():
        if hashes.name != EMPTY_HASH:
            groups[hashes.name].append(row)
    return groups


def pair_rows(store: Store, earlier: Table, plan: Plan, edits: StoreEdits) -> Pairing:
    """By all their cells; what is left by its name, in order; and the rest by its id."""
    ids = set.intersection(*({one.columns[at].property for at in one.id_columns} for one in (earlier, plan.table)))
    loaded = _hashed(earlier, read_blocks(store, earlier), ids, edits.by_row)
    old, new = {row: hashes for row, hashes in loaded if row not in edits.deleted_rows}, {}
    for row, hashes in _hashed(plan.table, map(Rows.block, read_rows(plan)), ids, {}):
        if row in old and old[row].cells == hashes.cells:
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


def row_changes(store: Store, earlier: Table, plan: Plan, edits: StoreEdits) -> RowChanges:
    pairing = pair_rows(store, earlier, plan, edits)
    shown = [("added", "", row) for row in pairing.added[:MAX_EXAMPLES]]
    shown += [("changed", old, new) for old, new in islice(pairing.changed.items(), MAX_EXAMPLES)]
    shown += [("removed", row, "") for row in pairing.removed[:MAX_EXAMPLES]]
    old_rows, new_rows = {old for _, old, _ in shown}, {new for _, _, new in shown if new}
    before = {row.value: list(map(written, cells)) for row, cells in own_cells(store, earlier, old_rows)}
    in_file = (row for rows in read_rows(plan) for row in zip(rows.iris, *rows.raw, strict=True))
    after = dict(islice(((row, cells) for row, *cells in in_file if row in new_rows), len(new_rows)))
    return pairing.counted(
        _change(
            kind, new or old, earlier, before.get(old, []), plan.table, after.get(new, []), edits.by_row.get(old, [])
        )
        for kind, old, new in shown
    )


def _change(
    kind: str, row: str, earlier: Table, before: list[str], table: Table, after: list[str], edits: list[Edit]
) -> RowChange:
    headers = {column.property: column.header for column in (*earlier.columns, *table.columns)}
    old, new = (
        {headers[column.property]: cell.strip() for column, cell in zip(version.columns, cells, strict=False)}
        for version, cells in ((earlier, before), (table, after))
    )
    label, cells = (table.label_column, after) if after else (earlier.label_column, before)
    name = cells[label].strip() if cells and label is not None else ""
    # The label and the type have no column of their own.
    for edit in edits:
        header = headers.get(edit.predicate) or prefixed_name(edit.predicate) or edit.predicate
        old[header] = edit.text
        if after:
            new.setdefault(header, {LABEL: name, TYPE: table.row_type}.get(edit.predicate, ""))
    pairs = {header: (old.get(header, ""), new.get(header, "")) for header in old | new}
    return RowChange(kind, row, name, {header: pair for header, pair in pairs.items() if pair[0] != pair[1]})
