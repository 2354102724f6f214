"""`match`: links to a table or a scope. Each target has a graph of its own, of the same form as the enrichment."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode, Quad

from foodkg_store.core import progress
from foodkg_store.core.context import Context
from foodkg_store.core.errors import BadInput
from foodkg_store.decisions.decision import TARGET, name_key
from foodkg_store.enrichment.matching.shared_columns import SharedColumn, fitted, reweighted, shared_columns
from foodkg_store.enrichment.matching.sides import members_of, table_of, table_or_scope
from foodkg_store.enrichment.matching.target_linker import linker_for, prepare_encoder
from foodkg_store.enrichment.options import MatchOptions
from foodkg_store.enrichment.settling import settle
from foodkg_store.enrichment.sources import content_checksum, current_name_key, kept_options, name_checksum
from foodkg_store.enrichment.statements import OPTIONS, SOURCE, Method, Outcome, Record, results_graph
from foodkg_store.enrichment.steps import CANDIDATES, propose_links
from foodkg_store.enrichment.stored import matched_sources, matched_targets, outcomes, rounds, select
from foodkg_store.enrichment.writing import rewriting, write_records
from foodkg_store.linking.linker import THRESHOLD, Closeness, Link, Linker
from foodkg_store.vocabulary.display import display_name, name_of
from foodkg_store.vocabulary.labels import Kind, is_in
from foodkg_store.vocabulary.live import all_labels

# Shared columns may lift a candidate from further down.
COMPARED_CANDIDATES = 12
MAX_SYNONYMS = 5
# The columns' weights come from about so many.
FITTED_ROWS = 2000


class Match(NamedTuple):
    source: NamedNode
    target: NamedNode
    source_name: str
    target_name: str
    # The scope in which a reviewer searches for another answer.
    search_scope: NamedNode


class MatchReport(NamedTuple):
    resources: int
    matched: int
    unsure: int
    unmatched: int
    # The headers of the shared columns that served as evidence.
    columns: list[str]

    def __str__(self) -> str:
        evidence = f"Compared by name, and by {', '.join(self.columns)}.\n" if self.columns else ""
        counts = f"{self.matched:,} matched, {self.unsure:,} unsure, {self.unmatched:,} with no match"
        return f"{evidence}Of {self.resources:,} resources: {counts}."


def matches(context: Context) -> list[Match]:
    """Those that the store holds."""
    found = []
    for target in matched_targets(context.store):
        for source in matched_sources(context.store, target):
            table = table_of(context, target)
            scope = NamedNode(table.row_type) if table else target
            found.append(Match(source, target, _title(context, source), _title(context, target), scope))
    return found


def _title(context: Context, node: NamedNode) -> str:
    return table.name if (table := table_of(context, node)) else display_name(context, node)


def prepare(context: Context, source: str, target: str, options: MatchOptions) -> tuple[NamedNode, NamedNode, str]:
    """The two sides and the encoder. It may download, so it runs before the write."""
    sides = [table_or_scope(context, source), table_or_scope(context, target)]
    for side, text in zip(sides, (source, target), strict=True):
        if not members_of(context, side):
            raise BadInput(f"{text!r} holds nothing to match.")
    if members_of(context, sides[0]).keys() <= members_of(context, sides[1]).keys():
        raise BadInput(
            f"All of {source!r} is part of {target!r}, so each would match itself.",
            remedy="Load two vocabularies with a --graph each. `foodkg enrich` finds the duplicates within a table.",
        )
    return sides[0], sides[1], prepare_encoder(context, sides, options.encoder)


def match(context: Context, source: NamedNode, target: NamedNode, encoder: str, options: MatchOptions) -> MatchReport:
    """Within a write. It replaces the earlier match of these two."""
    store, graph, targets = context.store, results_graph(target), members_of(context, target)
    records = [
        Record(resource, name_key=current_name_key(context, resource), source=source, target=target)
        for resource in members_of(context, source)
        if resource not in targets
    ]
    with progress.stage("Indexing the target"):
        linker = linker_for(context, target, encoder)
    ours, theirs = table_of(context, source), table_of(context, target)
    columns = shared_columns(ours, theirs) if ours and theirs and not options.names_only else []
    if columns:
        sample = [record.resource for record in records[:: 1 + len(records) // FITTED_ROWS]]
        columns = fitted(context, columns, _candidates(context, linker, sample))
    store.add(Quad(graph, TARGET, target, graph))
    with rewriting(store, target) as writer:
        writer.note(source, OPTIONS, {"encoder": encoder, "threshold": options.threshold, "columns": columns})
    former = {row for (row,) in select(store, f"SELECT ?row {{ ?row {SOURCE} {source} }}", target)}
    write_records(store, map(Record, former.difference(record.resource for record in records)), target)
    by_name = defaultdict(list)
    for record in records:
        by_name[record.name_key].append(record)
    with progress.stage("Matching", len(records)) as advance:
        for keys in rounds(sorted(by_name, key=str)):
            batch = [record for key in keys for record in by_name.pop(key)]
            rematch(context, source, target, batch)
            write_records(store, batch, target)
            advance(len(batch))
    counts = outcomes(store, (record.resource for record in records), target)
    headers = [column.header for column in columns]
    return MatchReport(len(records), counts[Outcome.LINKED], counts[Outcome.UNSURE], counts[Outcome.UNMATCHED], headers)


def rematch(context: Context, source: NamedNode, target: NamedNode, records: Sequence[Record]) -> None:
    """Link these anew, with the options of their match. Rows of one name must come together."""
    kept = kept_options(context.store, source, target)
    linker, columns = linker_for(context, target, kept["encoder"]), [SharedColumn(*one) for one in kept["columns"]]
    found = _candidates(context, linker, [record.resource for record in records])
    names = linker.reader.parse([display_name(context, record.resource) for record in records])
    answers, is_table = defaultdict(set), table_of(context, target) is not None
    for record, name in zip(records, names, strict=True):
        links = reweighted(context, columns, record.resource, found[record.resource])[:CANDIDATES]
        record.statements = []
        propose_links(record, links, Method("links", "match"), kept["threshold"])
        record.clean_name = name.cleaned
        record.checksums = {"cells" if columns else "content": content_checksum(context, record.resource) or ""}
        if is_table:
            # A concept stays itself under a new label, but a row does not.
            state = content_checksum if columns else name_checksum
            record.statements = [one._replace(seen=state(context, one.object) or "") for one in record.statements]
        answers[record.name_key].add(next((one.object for one in record.statements), None))
    for record in records:
        record.is_apart = len(answers[record.name_key]) > 1
    settle(context, records)


def _candidates(context: Context, linker: Linker, resources: list[NamedNode]) -> dict[NamedNode, list[Link]]:
    """Where its name is no label of the target, one of its exact synonyms may be."""
    texts = {resource: _names(context, resource, linker.index.languages) for resource in resources}
    distinct = list({text for own in texts.values() for text in own})
    linked, found = dict(zip(distinct, linker.link(distinct, COMPARED_CANDIDATES), strict=True)), {}
    for resource, own in texts.items():
        lists = [linked[text] for text in own]
        exact = (one for one in lists if one and one[0].closeness == Closeness.EXACT and one[0].score >= THRESHOLD)
        found[resource] = next(exact, lists[0] if lists else [])
    return found


def _names(context: Context, resource: NamedNode, languages: Sequence[str]) -> list[Literal]:
    """Its name, and then its other labels in these languages."""
    name = name_of(context, resource)
    if not name or not name_key(name.value):
        return []
    others = [
        Literal(label.text, language=label.language or name.language)
        for label in all_labels(context, resource)
        if label.kind <= Kind.ALTERNATIVE and is_in(label.language, languages) and label.text != name.value.strip()
    ]
    return [name, *others[:MAX_SYNONYMS]]
