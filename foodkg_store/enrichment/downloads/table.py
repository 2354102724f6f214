"""A user's table, with what the enrichment says about each row in new columns."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import IO, Any

from pyoxigraph import NamedNode

from foodkg_store.core import progress
from foodkg_store.core.context import Context
from foodkg_store.core.terms import ENRICHMENT, Term, iri
from foodkg_store.decisions.decision import CLASS, DUPLICATE, LINK, SIMILAR, Decision
from foodkg_store.decisions.taking import state_of
from foodkg_store.enrichment.downloads.editable_columns import (
    CONCEPT,
    Check,
    ColumnGroup,
    class_groups,
    hashed,
    write_checks,
)
from foodkg_store.enrichment.settling import IS_GONE, decisions_on, settle
from foodkg_store.enrichment.sources import current_name_key
from foodkg_store.enrichment.statements import IMAGE, MAY_CONTAIN, MENTIONS, OPTIONS, RELATED, SOURCE, Record, Status
from foodkg_store.enrichment.stored import read_records, rounds, schemes_in_use, select
from foodkg_store.files.tables.headers import ADDED, CHECK_HEADER, ROW_HEADER
from foodkg_store.files.tables.writers import Cell, Typed, write_table
from foodkg_store.numeric.threads import ahead
from foodkg_store.tables.editing import cells_checksum
from foodkg_store.tables.ledger import Table
from foodkg_store.tables.reading_back import LIST_SEPARATOR, own_cells, own_headers
from foodkg_store.vocabulary.display import display_name

MAX_SUGGESTIONS = 3
ROWS_PER_READ = 500
READERS = 2

_LISTS = {MENTIONS: "mentions", RELATED: "related", SIMILAR: "similar", DUPLICATE: "duplicate_of"}
_SHOWN = (LINK, CLASS, IMAGE, *_LISTS)
_IMAGE_FACTS = {iri("schema:license"): "image_license", iri("schema:creditText"): "image_credit"}
_STATUS_WORDS = {Status.ACCEPTED: "accepted", Status.UNSURE: "unsure"}


class _AddedColumns:
    """Those of a step that gave nothing are left out."""

    def __init__(self, context: Context, table: NamedNode) -> None:
        # The results of 0.2.0 do not tell their table.
        own = f"LATERAL {{ ?row {SOURCE} {table} }}" if any(context.quads(None, SOURCE, table, ENRICHMENT)) else ""

        def occurs(pattern: str) -> bool:
            return bool(list(select(context.store, f"SELECT ?row {{ {pattern} {own} }} LIMIT 1")))

        of_scheme = "?statement foodkg:scheme {} LATERAL {{ ?statement rdf:subject ?row }}"
        self._context, self._table, self._label = context, table, labeller(context)
        self._groups = [
            CONCEPT,
            *class_groups(one for one in schemes_in_use(context) if occurs(of_scheme.format(one))),
        ]
        self._lists = [predicate for predicate in _LISTS if occurs(f"?row {predicate} ?value")]
        self._has_images = occurs(f"?row {IMAGE} ?value")
        self._no_status = "not enriched" if any(context.quads(None, OPTIONS, None, ENRICHMENT)) else ""
        self.not_enriched = 0
        self.headers = [
            f"{ADDED}clean_name",
            *(group.header + part for group in self._groups for part in group.parts),
        ]
        self.headers += [ADDED + _LISTS[predicate] for predicate in self._lists]
        self.headers += [ADDED + name for name in ("image", *_IMAGE_FACTS.values()) if self._has_images]
        self.headers += [ROW_HEADER, CHECK_HEADER]

    def cells(self, record: Record, own_cells: list[Cell]) -> list[Cell]:
        is_enriched = bool(record.source or record.outcome or any(one.proposed for one in record.statements))
        self.not_enriched += not is_enriched
        decisions, checks = shown_decisions(self._context, record), {}
        cells: list[Cell] = [record.clean_name or ""]
        for group in self._groups:
            decided = [one for one in decisions if one.is_about(group.predicate, group.scheme)]
            own = group_cells(self._label, record, group, decided, "" if is_enriched else self._no_status)
            cells += [own.get(part, "") for part in group.parts]
            label, value, status = (hashed(own.get(part, "")) for part in ("", "_iri", "_status"))
            checks[group] = Check(label, value, status, state_of(record.name_key or "", decided))
        for predicate in self._lists:
            listed = ((self._label(one.object), one.evidence) for one in record.of(predicate) if one.holds)
            cells.append(LIST_SEPARATOR.join(f"{name} ({why})" if why == MAY_CONTAIN else name for name, why in listed))
        if self._has_images:
            image = next((one for one in record.of(IMAGE) if one.holds), None)
            terms = [image and image.object, *map(dict(image.about if image else ()).get, _IMAGE_FACTS)]
            cells += (getattr(term, "value", "") for term in terms)
        return [*cells, record.resource.value, write_checks(checks, self._table, cells_checksum(own_cells))]


def labeller(context: Context) -> Callable[[Term], str]:
    return lru_cache(1 << 16)(partial(display_name, context))


def shown_decisions(context: Context, record: Record) -> list[Decision]:
    """Those that hold for it. A resource that has no results is put under them here."""
    if record.name_key is None:
        record.name_key = current_name_key(context, record.resource)
        settle(context, [record])
    return decisions_on(context, record)


def group_cells(
    label: Callable[[Term], str], record: Record, group: ColumnGroup, decisions: list[Decision], no_status: str = ""
) -> dict[str, Any]:
    """By the group's parts. Only what holds gives a label and an IRI. An unsure proposal is the first suggestion."""
    statements, best = record.of(group.predicate, group.scheme), record.best(group.predicate, group.scheme)
    others = [one for one in statements if not one.holds and one.status != Status.REJECTED and one.evidence != IS_GONE]
    others.sort(key=lambda one: one is not best)
    suggestions = LIST_SEPARATOR.join(f"{label(one.object)} {one.object}" for one in others[:MAX_SUGGESTIONS])
    cells: dict[str, Any] = {"_suggestions": suggestions}
    if best is None:
        nothing_fits = any(one.predicate == group.predicate and one.object is None for one in decisions)
        if nothing_fits or any(one.status == Status.REJECTED for one in statements):
            return cells | {"_status": "rejected"}
        return cells | {"_status": "unmatched" if statements or record.outcome else no_status}
    if best.holds:
        cells |= {"": label(best.object), "_iri": getattr(best.object, "value", "")}
    if best.score is not None:
        cells["_score"] = Typed(f"{best.score:.3f}", f"{best.score:.3f}", "decimal")
    status = _STATUS_WORDS.get(best.status, "classified" if group.scheme else "linked")
    return cells | {"_status": status, "_closeness": best.closeness}


def export_table(context: Context, output: IO[bytes], table: Table, table_format: str) -> None:
    store, added = context.store, _AddedColumns(context, table.node)
    with progress.stage(f"Exporting {table.name}", table.rows) as advance:

        def rows() -> Iterator[list[Cell]]:
            blocks = map(dict, rounds(own_cells(store, table), ROWS_PER_READ))
            for own, records in ahead(partial(read_records, store, predicates=_SHOWN), blocks, READERS):
                yield from (own[one.resource] + added.cells(one, own[one.resource]) for one in records)
                advance(len(own))

        write_table(output, table_format, own_headers(table) + added.headers, rows(), table.rows)
    if added.not_enriched:
        progress.report(f"{added.not_enriched:,} row(s) are not enriched yet. `foodkg enrich` fills their new columns.")
