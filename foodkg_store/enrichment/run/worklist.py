"""The first task of a run: which resources it covers, with which options, and which of them are out of date."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import repeat
from pathlib import Path

from pyoxigraph import NamedNode
from xxhash import xxh3_64

from foodkg_store.core import progress
from foodkg_store.core.context import Context
from foodkg_store.core.options import declared
from foodkg_store.core.terms import ENRICHMENT, FOODKG
from foodkg_store.enrichment.options import STEPS, EnrichOptions
from foodkg_store.enrichment.plan import Plan
from foodkg_store.enrichment.planning import NEEDS, make_plan, plan_for_run, with_column
from foodkg_store.enrichment.run.resources import list_resources, state_beside_rows
from foodkg_store.enrichment.run.workspace import ALL, DATABASE, Batch, Row, Worklist, database
from foodkg_store.enrichment.sources import checksum, content_checksum, current_name_key, kept_options, stored_checksums
from foodkg_store.enrichment.stored import bare_records, rounds
from foodkg_store.tables.ledger import choose_table, loaded_tables, row_iris

NAMES_PER_BATCH = 500
# A name with more rows than this is computed again for each further batch.
MAX_ROWS_PER_BATCH = 2000

_FOUND_ARE_THE_ROWS = """SELECT COUNT(*) = COUNT(source) AND COUNT(*) = (SELECT COUNT(*) FROM tabled)
    FROM found LEFT JOIN tabled USING (iri)"""
_ROWS = "SELECT iri, name_key, content, stale FROM rows WHERE source = ? ORDER BY name_key, iri"


def list_work(context: Context, options: EnrichOptions, folder: Path) -> Worklist:
    usual = make_plan(context, options)
    if not usual.steps:
        return Worklist(folder, {}, [], "", True, [], usual.skipped)
    (folder / DATABASE).unlink(missing_ok=True)
    plans: dict[NamedNode, Plan] = {}
    batches, everything = [], xxh3_64()
    with database(folder) as rows, progress.stage("Listing the resources"):
        chosen = _chosen(context, options, rows, folder.with_name("only-rows"))
        rows.executemany("INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?, ?)", _rows(context, options, chosen, plans))
        for source, plan in sorted(plans.items(), key=lambda pair: pair[0].value):
            everything.update(plan.checksums["plan"].encode())
            for iri, name_key in rows.execute("SELECT iri, name_key FROM rows WHERE source = ?", [source.value]):
                everything.update(f"{iri} {name_key}\n".encode())
            names = rows.execute("SELECT name_key, MIN(iri) FROM rows WHERE source = ? GROUP BY 1", [source.value])
            plans[source] = with_column(context, plan, ((key, NamedNode(iri)) for key, iri in names))
            # `similar` needs the vector of every row.
            wanted = (Row(*row) for row in rows.execute(_ROWS, [source.value]) if row[-1] or "similar" in plan.steps)
            batches += [_saved(folder, source, plan, batch) for batch in _batched(wanted)]
        is_current = not rows.execute("SELECT 1 FROM rows WHERE stale != ''").fetchone()
    unused = [step for step, kind in NEEDS.items() if kind.name in usual.models]
    if unused and not is_current and any(plan.is_brief for plan in plans.values()):
        progress.report(f"With --full, this would also write {' and '.join(unused)}.")
    comparison = everything.hexdigest()
    is_current &= all(stored_checksums(context.store, source).get("comparison") == comparison for source in plans)
    steps = [step for step in STEPS if any(step in plan.steps for plan in plans.values() or [usual])]
    skipped = {step: command for plan in plans.values() or [usual] for step, command in plan.skipped.items()}
    return Worklist(folder, plans, [] if is_current else batches, comparison, is_current, steps, skipped)


def _chosen(context: Context, options: EnrichOptions, rows: sqlite3.Connection, only_rows: Path) -> sqlite3.Cursor:
    """Each resource once, with its table if it has one.

    Searching a large vocabulary for resources is slow. `only_rows` notes the state in which that found only the rows.
    """
    named = [choose_table(context.store, name, next(iter(options.graphs), None)) for name in options.tables]
    rows.execute("CREATE TEMP TABLE tabled (iri PRIMARY KEY, source) WITHOUT ROWID")
    for table in (tables := named or loaded_tables(context.store)):
        # A row of two tables goes with the first.
        own = zip(row_iris(context.store, table), repeat(table.node.value))
        rows.executemany("INSERT OR IGNORE INTO tabled VALUES (?, ?)", own)
    state = checksum(state_beside_rows(context, tables), options.graphs, options.types).encode()
    if (named and not options.types) or (only_rows.exists() and only_rows.read_bytes() == state):
        return rows.execute("SELECT * FROM tabled")
    rows.execute("CREATE TEMP TABLE found (iri PRIMARY KEY) WITHOUT ROWID")
    rows.executemany("INSERT OR IGNORE INTO found VALUES (?)", zip(list_resources(context, options)))
    if not options.types and rows.execute(_FOUND_ARE_THE_ROWS).fetchone()[0]:
        only_rows.write_bytes(state)
    return rows.execute(f"SELECT * FROM found {'JOIN' if named else 'LEFT JOIN'} tabled USING (iri)")


def _rows(
    context: Context, options: EnrichOptions, chosen: sqlite3.Cursor, plans: dict[NamedNode, Plan]
) -> Iterator[tuple[str | None, ...]]:
    """Adds to `plans` as it meets each source."""
    for tables in map(dict, rounds(chosen)):
        for record in bare_records(context.store, map(NamedNode, tables)):
            resource, name_key, stored = record.resource, record.name_key, record.checksums
            # Every write takes this checksum from the rows that it changes, so the others need not be read.
            if not (content := stored.get("content") or content_checksum(context, resource)):
                continue
            source = NamedNode(table) if (table := tables[resource.value]) else _graph_source(context, resource)
            if source not in plans:
                plans[source] = plan_for_run(context, _options(context, source, options))
            stale = " ".join(name for name, value in plans[source].checksums.items() if stored.get(name) != value)
            if "plan" in stale or "content" not in stored or record.source != source or name_key is None:
                stale, name_key = ALL, current_name_key(context, resource)
                content = content_checksum(context, resource) if "content" in stored else content
            yield resource.value, name_key, content, stale, source.value, stored.get("duplicate"), stored.get("ties")


def _graph_source(context: Context, resource: NamedNode) -> NamedNode:
    """The source of a resource that is no row of a table."""
    graph = min(str(quad.graph_name) for quad in context.user_quads(resource, None, None))
    return NamedNode(f"{FOODKG}source:{checksum(graph)}")


def _options(context: Context, source: NamedNode, given: EnrichOptions) -> EnrichOptions:
    kept = kept_options(context.store, source)
    if not stored_checksums(context.store, source) and (old := kept_options(context.store, ENRICHMENT)):
        # 0.2.0 ran more steps by default, and their results must not go unasked.
        kept = {"steps": old.get("steps")}
    kept = {} if given.defaults else kept
    if unsaid := [name for name in kept if name not in given.kept]:
        flags = ", ".join(declared(EnrichOptions)[name].flag for name in unsaid)
        progress.report(f"Kept from the last run: {flags}. To forget them, give --defaults.")
    return EnrichOptions.of(**kept | given.kept)


def _batched(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Rows of one name stay together, so that it is computed once."""
    batch: list[Row] = []
    names = 0
    for row in rows:
        is_new = not batch or not row.name_key or row.name_key != batch[-1].name_key
        if (is_new and names == NAMES_PER_BATCH) or len(batch) == MAX_ROWS_PER_BATCH:
            yield batch
            batch, names = [], 0
        batch.append(row)
        names += is_new
    if batch:
        yield batch


def _saved(folder: Path, source: NamedNode, plan: Plan, rows: list[Row]) -> Batch:
    # What decisions teach is no part of its name, so that one made during a pause does not undo the work.
    name = checksum(plan.checksums["plan"], source, [(*row[:3], row.stale == ALL) for row in rows])
    (folder / name).write_text(json.dumps(rows), "utf-8")
    return Batch(source, folder / name)
