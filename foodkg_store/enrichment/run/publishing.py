"""The one write of a run."""

import sqlite3
from collections import Counter
from collections.abc import Iterator

from pyoxigraph import DefaultGraph, NamedNode

from foodkg_store.core import progress
from foodkg_store.core.changes import Pattern
from foodkg_store.core.context import Context
from foodkg_store.core.terms import ENRICHMENT, iri
from foodkg_store.decisions.decision import DUPLICATE, LINK, SIMILAR
from foodkg_store.enrichment.options import COMPARING_STEPS
from foodkg_store.enrichment.run.batches import result_of
from foodkg_store.enrichment.run.report import Report
from foodkg_store.enrichment.run.workspace import Worklist, database
from foodkg_store.enrichment.settling import decisions_state, settle
from foodkg_store.enrichment.sources import checksum
from foodkg_store.enrichment.statements import CHECKSUMS, OPTIONS, Outcome, Record, Status
from foodkg_store.enrichment.stored import outcomes, read_records, rounds
from foodkg_store.enrichment.upkeep.pruning import drop_unused_sources, prune
from foodkg_store.enrichment.upkeep.relinking import follow_decisions
from foodkg_store.enrichment.writing import rewriting
from foodkg_store.vocabulary.display import languages_of

_TIES = {"similar": (SIMILAR, "nearest"), "duplicates": (DUPLICATE, "duplicate")}
_ALL_STATEMENTS = """\
SELECT ?resource ?property ?value ?score ?status {
  GRAPH foodkg:enrichment {
    [] rdf:subject ?resource ; rdf:predicate ?property ; rdf:object ?value ; foodkg:score ?score ; foodkg:status ?status
  }
} LIMIT 20"""


def publish(context: Context, work: Worklist, stamps: dict[Pattern, str]) -> tuple[Report, dict[Pattern, str] | None]:
    """`stamps` are those of the state that the run has worked on. It gives the new ones, unless others wrote since."""
    changes, computed, decided_since, counts = context.history.changes_since(stamps), 0, [], Counter[str]()
    with database(work.folder) as rows:
        with rewriting(context.store) as writer, progress.stage("Writing the graph", len(work.batches)) as advance:
            for records, states, _, remarks in map(result_of, work.batches):
                for remark in remarks:
                    progress.report(remark)
                for record, state in zip(records, states, strict=True):
                    # Perhaps its result is from before an interruption.
                    if state != decisions_state(context, record):
                        decided_since.append(record.resource)
                writer.write(_tied(context, work, rows, records))
                statements = (one for record in records for one in record.statements)
                counts.update(one.method.step for one in statements if one.holds or one.status == Status.SOURCE)
                computed += len(records)
                advance(1)
            for some in rounds(() if work.is_current else _with_other_ties(rows)):
                still_there = [record for record in read_records(context.store, some) if record.source]
                writer.write(_tied(context, work, rows, still_there))
            for source, plan in work.plans.items():
                writer.note(source, OPTIONS, plan.options.kept)
                writer.note(source, CHECKSUMS, {"comparison": work.comparison})
        if changes:
            prune(context, changes, _resources(rows))
        follow_decisions(context, decided_since)
        ends = sum((outcomes(context.store, some) for some in rounds(_resources(rows))), Counter[Outcome]())
        (count,) = rows.execute("SELECT COUNT(*) FROM rows").fetchone()
    drop_unused_sources(context)
    report = Report(
        count,
        computed,
        ends[Outcome.LINKED],
        ends[Outcome.UNSURE],
        ends[Outcome.UNMATCHED],
        statements={step: counts[step] for step in work.steps},
        changes=dict(writer.changes),
        skipped=work.skipped,
        query=_reading_query(context, "classes" in work.steps),
    )
    return report, None if changes else context.history.stamps


def _resources(rows: sqlite3.Connection) -> Iterator[NamedNode]:
    return (NamedNode(row) for (row,) in rows.execute("SELECT iri FROM rows"))


def _ties_of(rows: sqlite3.Connection, row: str) -> list[tuple[str, str, float]]:
    return rows.execute("SELECT step, other, score FROM ties WHERE iri = ? ORDER BY 1, 2", [row]).fetchall()


def _with_other_ties(rows: sqlite3.Connection) -> Iterator[NamedNode]:
    """The resources that were not computed, but whose duplicates or similar resources have changed."""
    query = "SELECT iri, tied FROM rows WHERE stale != 'computed' AND (tied NOT NULL OR iri IN (SELECT iri FROM ties))"
    return (NamedNode(row) for row, stored in rows.execute(query) if stored != checksum(_ties_of(rows, row)))


def _tied(context: Context, work: Worklist, rows: sqlite3.Connection, records: list[Record]) -> list[Record]:
    """The records, with the ties that this run has found."""
    for record in records:
        ties = _ties_of(rows, record.resource.value)
        if record.checksums.pop("ties", None) or ties:
            record.drop(*COMPARING_STEPS)
            record.checksums |= {"ties": checksum(ties)} if ties else {}
            for step, other, score in ties:
                predicate, name = _TIES[step]
                record.add(predicate, NamedNode(other), score, next(iter(work.plans.values())).method(step, name))
            settle(context, [record])
    return records


def _reading_query(context: Context, has_classes: bool) -> str:
    """For the user: one that suits what ran, and where the vocabulary keeps its labels."""
    link = next(context.quads(None, LINK, None, ENRICHMENT), None)
    if link is None or not isinstance(link.object, NamedNode):
        return _ALL_STATEMENTS
    label = ""
    for name in ("rdfs:label", "skos:prefLabel"):
        for quad in context.quads(link.object, iri(name), None):
            label = f"?concept {name} ?label"
            label = label if isinstance(quad.graph_name, DefaultGraph) else f"GRAPH {quad.graph_name} {{ {label} }}"
    language = languages_of(context)[0].partition("-")[0]
    lines = [
        f"SELECT ?resource ?name ?concept{' ?label' if label else ''}{' ?class' if has_classes else ''} {{",
        "  GRAPH foodkg:enrichment {",
        "    ?resource foodkg:cleanName ?name ; skos:closeMatch ?concept",
        "    OPTIONAL { ?resource foodkg:inClass ?class }" if has_classes else "",
        "  }",
        label and f'  OPTIONAL {{ {label} FILTER(LANG(?label) = "" || LANGMATCHES(LANG(?label), "{language}")) }}',
        "} LIMIT 20",
    ]
    return "\n".join(filter(None, lines))
