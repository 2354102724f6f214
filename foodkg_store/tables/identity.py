"""Whether a file is a table that was loaded before, and what a new one is called."""

import re
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path, PurePath
from urllib.parse import quote

from pyoxigraph import Store
from xxhash import xxh3_64_hexdigest

from foodkg_store.core import progress
from foodkg_store.core.formats import COMPRESSION_SUFFIXES
from foodkg_store.core.terms import parse_iri
from foodkg_store.files.options import LoadOptions
from foodkg_store.files.tables.headers import spelling_key
from foodkg_store.files.tables.options import Unclear
from foodkg_store.files.tables.sheet import Sheet
from foodkg_store.tables.keys import ROW
from foodkg_store.tables.ledger import Block, Table, hashes_of, read_blocks
from foodkg_store.tables.planning import Plan, namespace, plan_table
from foodkg_store.tables.rows import Rows, read_rows

DEFAULT_BASE = "urn:table:{}:"


def _origin(name: str, part: str | None) -> tuple[str, str]:
    """The table's name and the hash of its place. Each sheet, or list of records, is a table of its own."""
    path = Path(name).resolve()
    stem = PurePath(path.stem if path.suffix.lower() in COMPRESSION_SUFFIXES else path.name).stem
    file = "-".join(re.findall(r"[^\W_]+|_", f"{stem} {part or ''}".lower())).replace("-_-", "_") or "table"
    return file, xxh3_64_hexdigest(f"{path}\n{part or ''}".encode(errors="replace"))


def identify(store: Store, sheet: Sheet, name: str, options: LoadOptions, known: Sequence[Table]) -> Plan:
    file, place = _origin(name, sheet.name or options.records)
    base = options.base and namespace(options.base, "--base")
    neighbours = {table.name: table for table in known if table.graph == options.graph}

    def as_version_of(earlier: Table | None) -> Plan:
        # The same file in another graph gives the same rows, as the paper's contexts do.
        twin = earlier or next((table for table in known if table.place == place and not options.table), None)
        taken = {table.name for table in known}
        free = next(free for number in count(1) if (free := f"{file}-{number}" if number > 1 else file) not in taken)
        own_name = options.table or (twin.name if twin and (earlier or twin.name not in neighbours) else free)
        own_base = base or (twin.base if twin else DEFAULT_BASE.format(quote(own_name, safe="")))
        kept_type = earlier.row_type if earlier and earlier.row_type != earlier.base + ROW else own_base + ROW
        row_type = parse_iri(options.type, "--type").value if options.type else kept_type
        named = Table(own_name, options.graph, own_base, row_type, [], [], None, sheet.rows, file, place)
        return plan_table(sheet, named, options, known, earlier)

    if options.table:
        return as_version_of(neighbours.get(options.table))
    if same_file := next((table for table in neighbours.values() if table.place == place), None):
        return as_version_of(same_file)
    namesakes = [table for table in neighbours.values() if table.file == file and base in (None, table.base)]
    for namesake in namesakes:
        try:
            candidate = as_version_of(namesake)
        except Unclear:
            continue
        if _is_same(store, candidate, namesake, is_base_given=bool(base)):
            return candidate
    plan = as_version_of(None)
    if namesakes:
        progress.report(
            f"The table {namesakes[0].name!r} came from another file of this name, and is kept. "
            f"To replace it, give --table {namesakes[0].name}."
        )
    return plan


def _row_hashes(table: Table, blocks: Iterable[Block]) -> dict[int, int]:
    """For each row's IRI and name, its cells."""
    label, rows = table.label_column, (row for block in blocks for row in block.rows())
    return {hash((row, label is not None and hashes[label])): hash(hashes) for row, hashes in rows}


def _is_same(store: Store, candidate: Plan, old: Table, is_base_given: bool) -> bool:
    """For a file with the name of a loaded one, from another folder or in another format."""
    new = candidate.table
    old_keys, new_keys = ({spelling_key(column.header) for column in table.columns} for table in (old, new))
    old_rows = _row_hashes(old, read_blocks(store, old))
    new_rows = _row_hashes(new, map(Rows.block, read_rows(candidate)))
    if old_keys == new_keys and old_rows == new_rows:
        return True
    common = len(old_rows.keys() & new_rows.keys())
    if 2 * common < min(old.rows, new.rows) or not common or 2 * len(old_keys & new_keys) <= len(old_keys):
        return False
    if is_base_given and 2 * common >= old.rows and old_keys <= new_keys:
        return True
    raise Unclear(
        f"The table {old.name!r} came from another file of this name, and shares {common:,} of its rows with this one. "
        f"Give --table {old.name} to replace it, or --table with a new name to keep both.",
        option="table",
    )


def resembled(store: Store, plan: Plan, known: Sequence[Table]) -> Table | None:
    """The table that has most of its columns and, whatever their ids, the most of its names; of its graph, if any."""
    keys, shares = list(map(spelling_key, plan.sheet.headers)), []
    for old in (table for table in known if plan.table.graph in (None, table.graph)):
        old_keys = [spelling_key(column.header) for column in old.columns]
        naming = next(column for column in (old.label_column, *old.id_columns, 0) if column is not None)
        if old_keys[naming] in keys and 2 * len({*old_keys} & {*keys}) > len(old_keys):
            column = keys.index(old_keys[naming])
            ours = {hashed for batch in plan.sheet.batches() for hashed in hashes_of(batch.cells(column))}
            theirs = {hashed for block in read_blocks(store, old) for hashed in block.hashes[naming]}
            shares.append((len(ours & theirs) / min(len(ours), len(theirs)), old))
    share, best = max(shares, key=lambda pair: pair[0], default=(0, None))
    return best if share >= 0.5 else None
