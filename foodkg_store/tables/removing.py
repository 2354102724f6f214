"""Takes back what a table gave before, and nothing else: for a new version, or to remove the table."""

from collections.abc import Container, Iterator, Sequence
from itertools import islice

from pyoxigraph import NamedNode, Quad, Store

from foodkg_store.core import progress
from foodkg_store.core.context import Context
from foodkg_store.core.errors import BadInput
from foodkg_store.decisions.decision import Decision, name_key
from foodkg_store.decisions.stored import Decisions, decided_targets
from foodkg_store.engine.store.recording import quad_patterns, recorded_as
from foodkg_store.tables.claims import LABEL, as_claim, claims_of, shared_claims
from foodkg_store.tables.ledger import Table, choose_table, forget_deleted, forget_table, read_blocks, row_iris
from foodkg_store.tables.options import RemoveOptions
from foodkg_store.vocabulary.display import name_text

ROWS_AT_ONCE = 50_000
QUADS_PER_TRANSACTION = 10_000


def remove_rows(
    store: Store, table: Table, others: Sequence[Table], only: Container[str] | None = None, as_edited: bool = False
) -> None:
    """Remove the table's record, and the triples of these rows or of all. What one of the `others` gave too stays.

    `as_edited` also removes the cells that were changed in the store, of rows whose IRIs the table made.
    """
    properties = {LABEL, *(column.property for column in table.columns)}

    def given(rows: dict[str, tuple[int, ...]]) -> Iterator[Quad]:
        shared = shared_claims(store, table, others, rows.keys())
        for row, hashes in rows.items():
            claims = claims_of(table, hashes) - shared.get(row, set())
            quads = store.quads_for_pattern(NamedNode(row), None, None, table.graph_name)
            edited = properties if as_edited and row.startswith(table.base) and row not in shared else ()
            yield from [quad for quad in quads if as_claim(quad) in claims or quad.predicate.value in edited]

    stale = (row for block in read_blocks(store, table) for row in block.rows() if only is None or row[0] in only)
    batches = iter(lambda: dict(islice(stale, ROWS_AT_ONCE)), {})
    remove_quads(store, table, (quad for rows in batches for quad in given(rows)))
    forget_table(store, table)


def remove_quads(store: Store, table: Table, quads: Iterator[Quad]) -> None:
    """From the table's graph."""
    # `Store.remove` is a transaction for each quad.
    while batch := list(islice(quads, QUADS_PER_TRANSACTION)):
        triples = "".join(f"{quad.triple} .\n" for quad in batch)
        data = f"GRAPH <{table.graph}> {{ {triples} }}" if table.graph else triples
        with recorded_as(store, quad_patterns(batch)):
            store.update(f"DELETE DATA {{ {data} }}")


def remove_table(context: Context, name: str, options: RemoveOptions) -> str:
    """Gives what was done, in words."""
    store = context.store
    table = choose_table(store, name, options.graph)
    others, rows = [other for other in forget_deleted(store) if other != table], set(row_iris(store, table))
    by_target = [Decisions(context, target) for target in decided_targets(context)]
    decisions = [one for some in by_target for one in (*some, *some.dormant.values())]
    own = {one for one in decisions if one.target == table.node or _was_made_on(context, one, table, rows)}
    if own and options.decisions is None:
        raise BadInput(
            f"The table {table.name!r} has {len(own):,} decision(s).",
            remedy="Give --decisions keep, so that they go on holding for their names, or --decisions drop.",
            option="decisions",
            choices=("keep", "drop"),
        )
    remove_rows(store, table, others, as_edited=True)
    if table.graph and not any(store.quads_for_pattern(None, None, None, table.graph_name)):
        store.remove_graph(table.graph_name)
    summary = f"Removed the table {table.name!r}, with its {table.rows:,} row(s)"
    if not own:
        return f"{summary}."
    if options.decisions == "keep":
        return f"{summary}. Its {len(own):,} decision(s) are kept."
    names = {name_key(name_text(context, NamedNode(row))) for other in others for row in row_iris(store, other)}
    dropped = {one for one in own if one.apart or one.target == table.node or one.owner[0] not in names}
    for some in by_target:
        some.rewrite(store, dict.fromkeys(dropped.intersection([*some, *some.dormant.values()])))
    if kept := len(own - dropped):
        progress.report(f"{kept:,} decision(s) are kept, since another table has their names too.")
    return f"{summary} and {len(dropped):,} decision(s)."


def _was_made_on(context: Context, decision: Decision, table: Table, rows: set[str]) -> bool:
    """On one of its rows, or on one of an earlier version."""
    subject = decision.subject
    is_former = subject.value.startswith(table.base) and not any(context.user_quads(subject, None, None))
    return subject.value in rows or is_former
