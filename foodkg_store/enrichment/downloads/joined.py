"""A match as one table: the source's columns, the match, and the columns of the matched row."""

from collections.abc import Iterator
from typing import IO

from pyoxigraph import NamedNode

from foodkg_store.core import progress
from foodkg_store.core.context import Context
from foodkg_store.core.errors import NotFound
from foodkg_store.enrichment.downloads.editable_columns import ColumnGroup
from foodkg_store.enrichment.downloads.table import group_cells, labeller, shown_decisions
from foodkg_store.enrichment.matching.sides import members_of, table_of, table_or_scope
from foodkg_store.enrichment.stored import matched_sources, read_records, rounds
from foodkg_store.files.tables.headers import ADDED, property_name
from foodkg_store.files.tables.writers import Cell, write_table
from foodkg_store.tables.reading_back import own_cells, own_headers
from foodkg_store.vocabulary.display import display_name

MATCH = ColumnGroup(f"{ADDED}match")
PARTS = ("", "_iri", "_score", "_status", "_suggestions")
OUTDATED = "not matched yet"


def stored_match(context: Context, source: str | None, target: str) -> tuple[NamedNode, NamedNode]:
    """The only source of a target needs no name."""
    node = table_or_scope(context, target)
    sources = [
        one for one in matched_sources(context.store, node) if not source or one == table_or_scope(context, source)
    ]
    if len(sources) != 1:
        remedy = "Name the source with --table." if sources else "Run `foodkg match SOURCE TARGET` first."
        raise NotFound(f"The store has {len(sources) or 'no'} such matches to {target!r}.", remedy=remedy)
    return sources[0], node


def _rows(context: Context, node: NamedNode) -> Iterator[tuple[NamedNode, list[Cell]]]:
    if table := table_of(context, node):
        return own_cells(context.store, table)
    return ((member, [member.value, display_name(context, member)]) for member in members_of(context, node))


def _headers(context: Context, source: NamedNode, target: NamedNode) -> list[str]:
    """A header that the source has too gets the name of the target before it."""
    ours, theirs = table_of(context, source), table_of(context, target)
    headers = (own_headers(ours) if ours else ["iri", "label"]) + [MATCH.header + part for part in PARTS]
    taken = set(map(property_name, headers))
    for header in own_headers(theirs) if theirs else ():
        while theirs and property_name(header) in taken:
            header = f"{theirs.name}_{header}"
        headers.append(header)
        taken.add(property_name(header))
    return headers


def export_match(context: Context, output: IO[bytes], source: NamedNode, target: NamedNode, table_format: str) -> None:
    headers, label = _headers(context, source, target), labeller(context)
    matched = dict(_rows(context, target)) if table_of(context, target) else {}
    outdated = []

    def rows() -> Iterator[list[Cell]]:
        for own in map(dict, rounds(_rows(context, source))):
            for record in read_records(context.store, own, target=target):
                cells = group_cells(label, record, MATCH, shown_decisions(context, record), OUTDATED)
                if cells["_status"] == OUTDATED:
                    outdated.append(record.resource)
                joined = own[record.resource] + [cells.get(part, "") for part in PARTS]
                joined += matched.get(record.concept, []) if record.concept else []
                yield joined + [""] * (len(headers) - len(joined))

    write_table(output, table_format, headers, rows(), len(members_of(context, source)))
    if outdated:
        progress.report(f"{len(outdated):,} row(s) are new or changed, or their match has. Run `foodkg match` again.")
