"""Removes the results whose resource, name or value is gone."""

from collections.abc import Iterable, Iterator

from pyoxigraph import Literal, NamedNode, Quad

from foodkg_store.core.changes import Pattern, user_pattern
from foodkg_store.core.context import Context
from foodkg_store.core.terms import iri
from foodkg_store.decisions.decision import BETWEEN_ROWS, LINK, Decision
from foodkg_store.decisions.stored import Decisions, standing_decisions
from foodkg_store.enrichment.options import CONTENT_STEPS
from foodkg_store.enrichment.settling import is_void, return_to_review, settle
from foodkg_store.enrichment.sources import content_checksum, current_name_key, name_checksum, stored_checksums
from foodkg_store.enrichment.statements import (
    FROM_INGREDIENTS,
    NAME_KEY,
    OPTIONS,
    SOURCE,
    Record,
    Statement,
    Status,
    Target,
    results_graph,
)
from foodkg_store.enrichment.stored import each_of, read_records, rounds, select
from foodkg_store.enrichment.writing import write_records
from foodkg_store.tables.ledger import forget_deleted
from foodkg_store.vocabulary.live import is_mentioned


def prune(
    context: Context, changes: Iterable[Pattern], resources: Iterable[NamedNode] | None = None, target: Target = None
) -> None:
    """After these changes to the store, for these resources or for all that have results."""
    starts = tuple({one.subject for one in changes if one.overlaps(user_pattern()) and one.subject[:1] in "<"})
    if not starts:
        return

    def touched(pattern: str) -> list[NamedNode]:
        among = f"VALUES ?x {{ {' '.join(starts)} }} LATERAL" if all(one.endswith(">") for one in starts) else ""
        rows = select(context.store, f"SELECT DISTINCT ?x {{ {among} {{ {pattern} }} FILTER(isIRI(?x)) }}", target)
        return [node for (node,) in rows if str(node).startswith(starts)]

    given = touched(f"?x {NAME_KEY} []") if resources is None else (r for r in resources if str(r).startswith(starts))
    prune_resources(context, given, target)
    values = touched("{ [] rdf:object ?x } UNION { [] schema:mentions ?x }")
    if target and values:
        _prune_changed_rows(context, values, target)
    _prune_retired(context, values, target)
    drop_unused_sources(context, target)


def prune_resources(context: Context, resources: Iterable[NamedNode], target: Target = None) -> None:
    """A resource that is gone or renamed loses all. If only its other triples changed, it keeps what its name gave."""
    store, gone, edited = context.store, set(), []
    for resource in resources:
        content, stored = content_checksum(context, resource), stored_checksums(store, resource, target)
        if content and content in (stored.get("content"), stored.get("cells")):
            continue
        name = Quad(resource, NAME_KEY, Literal(current_name_key(context, resource)), results_graph(target))
        if not content or "cells" in stored or name not in store:
            gone.add(resource)
        elif "content" in stored:
            edited.append(resource)
    write_records(store, map(Record, gone), target)
    for record in _revised(context, edited, target):
        record.drop(*CONTENT_STEPS, FROM_INGREDIENTS)
        del record.checksums["content"]
    if target is None:
        _forget_ties(context, gone)


def _forget_ties(context: Context, gone: set[NamedNode]) -> None:
    """That a row is like another, or its duplicate, was said of the other's old name."""

    def is_tie(one: Decision | Statement) -> bool:
        return one.predicate in BETWEEN_ROWS and one.object in gone

    if outdated := {one for one in standing_decisions(context) if is_tie(one) and not one.object_name}:
        Decisions(context).rewrite(context.store, dict.fromkeys(outdated))
    for record in _revised(context, _referring(context, gone, None), None):
        if any(map(is_tie, record.statements)):
            record.statements = [one for one in record.statements if not is_tie(one)]
            record.checksums["ties"] = "outdated"


def _prune_retired(context: Context, values: list[NamedNode], target: Target) -> None:
    """The values that were deleted or deprecated. A link to one returns to review."""
    # An image is described by the enrichment alone.
    is_image = (iri("rdf:type"), iri("schema:ImageObject"), results_graph(target))
    retired = {one for one in values if is_void(context, LINK, one) and Quad(one, *is_image) not in context.store}
    for record in _revised(context, _referring(context, retired, target), target):
        best, guesses = record.best(LINK), (one for one in record.statements if one.status != Status.SOURCE)
        if void := [one for one in guesses if one.object in retired and is_void(context, one.predicate, one.object)]:
            record.statements = [one for one in record.statements if one not in void]
            if best in void and best and isinstance(best.object, NamedNode):
                return_to_review(context, record, best.object)
            # So that the next run computes it anew, even if the concept is back by then.
            record.checksums.pop("plan", None)


def _prune_changed_rows(context: Context, rows: list[NamedNode], target: NamedNode) -> None:
    """A resource waits for the next `match` if its best candidate has changed. It merely loses a lesser one."""
    now = {row: (name_checksum(context, row), content_checksum(context, row)) for row in rows}
    query = "SELECT DISTINCT ?row ?seen { [] foodkg:checksums ?seen ; rdf:object ?row }"
    compared = ((row, seen.value) for row, seen in select(context.store, query, target) if row in now)
    outdated, waiting = {(row, seen) for row, seen in compared if seen not in now[row]}, []
    for record in _revised(context, _referring(context, {row for row, _ in outdated}, target), target):
        if (best := record.best(LINK)) and (best.object, best.seen) in outdated:
            waiting.append(Record(record.resource))
        record.statements = [one for one in record.statements if (one.object, one.seen) not in outdated]
    write_records(context.store, waiting, target)


def _referring(context: Context, values: Iterable[NamedNode], target: Target) -> set[NamedNode]:
    """The resources that have a statement, or a bare mention, with one of these as its object."""
    pattern = (
        "{ { ?node rdf:object ?resource } LATERAL { ?node rdf:subject ?row } } UNION { ?row schema:mentions ?resource }"
    )
    queries = (f"SELECT ?row {{ {each_of(some)} {{ {pattern} }} FILTER(isIRI(?row)) }}" for some in rounds(values))
    return {row for query in queries for (row,) in select(context.store, query, target)}


def _revised(context: Context, resources: Iterable[NamedNode], target: Target) -> Iterator[Record]:
    """Gives each record to be changed, and then settles and stores it."""
    for some in rounds(resources):
        yield from (records := read_records(context.store, some, target=target))
        settle(context, records)
        write_records(context.store, records, target)


def drop_unused_sources(context: Context, target: Target = None) -> None:
    """A table keeps its options for as long as it is loaded, and a graph or scope as long as it has results."""
    store, graph = context.store, results_graph(target)
    tables = {table.node for table in forget_deleted(store)}
    for source in [quad.subject for quad in store.quads_for_pattern(None, OPTIONS, None, graph)]:
        if source not in tables and not any(store.quads_for_pattern(None, SOURCE, source, graph)):
            for quad in list(store.quads_for_pattern(source, None, None, graph)):
                store.remove(quad)
    is_there = target is None or target in tables or is_mentioned(context, target)
    if target and not (is_there and any(store.quads_for_pattern(None, OPTIONS, None, graph))):
        store.remove_graph(graph)
