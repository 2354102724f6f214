"""Reads the enrichment graph back."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, partial
from itertools import islice
from typing import Any, TypeVar, cast

from pyoxigraph import Literal, NamedNode, QueryResultsFormat, QuerySolutions, Store, parse_query_results

from foodkg_store.core.context import Context
from foodkg_store.core.terms import ENRICHMENT, FOODKG, PREFIXES, Term, iri
from foodkg_store.decisions.decision import CLOSENESS, TARGET
from foodkg_store.enrichment.statements import (
    APART,
    BARE_MENTION,
    CHECKSUMS,
    CLEAN_NAME,
    MATCH_GRAPHS,
    MENTIONS,
    NAME_KEY,
    SOURCE,
    Method,
    Outcome,
    Record,
    Statement,
    Status,
    Target,
    results_graph,
)

T = TypeVar("T")

RESOURCES_PER_ROUND = 2000

_RDF, _GENERATED_BY = PREFIXES["rdf"], iri("prov:wasGeneratedBy").value
_STATUSES: dict[Any, Status] = {iri(f"foodkg:{status}"): status for status in Status}
_ABOUT_RECORDS = ", ".join(map(str, (CLEAN_NAME, NAME_KEY, SOURCE, CHECKSUMS, APART, MENTIONS)))


def rounds(resources: Iterable[T], size: int = RESOURCES_PER_ROUND) -> Iterator[list[T]]:
    waiting = iter(resources)
    return iter(lambda: list(islice(waiting, size)), [])


def bare_records(store: Store, resources: Iterable[NamedNode], target: Target = None) -> list[Record]:
    """One for each resource, in their order, without the statements that have a node."""
    records = {resource: Record(resource, target=target) for resource in resources}
    own = f"{each_of(records)} {{ ?resource ?key ?value FILTER(?key IN ({_ABOUT_RECORDS})) }}"
    for resource, key, value in _rows(store, f"SELECT ?resource ?key ?value {{ {own} }}", target):
        record, text = records[resource], _text(value)
        if key == CLEAN_NAME:
            record.clean_name = text
        elif key == NAME_KEY:
            record.name_key = text
        elif key == SOURCE:
            record.source = value
        elif key == APART:
            record.is_apart = True
        elif key == CHECKSUMS:
            record.checksums = json_object(text)
        else:
            record.add(MENTIONS, value, None, BARE_MENTION)
    return list(records.values())


def read_records(
    store: Store, resources: Iterable[NamedNode], predicates: Collection[NamedNode] = (), target: Target = None
) -> list[Record]:
    """One for each resource, in their order, with the statements of these predicates or else all.

    A resource that was not enriched gets an empty one.
    """
    resources = list(resources)
    records = {record.resource: record for record in bare_records(store, resources, target)}
    wanted = f"; rdf:predicate ?p FILTER(?p IN ({', '.join(map(str, predicates))}))" if predicates else ""
    about = f"?node rdf:subject ?resource {wanted} LATERAL {{ ?node ?key ?value }}"
    nodes: defaultdict[Term, dict[str, Any]] = defaultdict(dict)
    for node, key, value in _rows(store, f"SELECT ?node ?key ?value {{ {each_of(records)} {{ {about} }} }}", target):
        nodes[node][key.value] = value
    facts = cache(partial(_facts, store, results_graph(target)))
    for said in nodes.values():
        if (one := _statement(said, facts)) and (record := records.get(said[_RDF + "subject"])):
            if one.predicate == MENTIONS:
                record.statements = [other for other in record.statements if other[:2] != one[:2]]
            record.statements.append(one)
    return [records[resource] for resource in resources]


def _rows(store: Store, query: str, target: Target) -> QuerySolutions:
    """Written out and parsed again, because the store needs no GIL for that, and other threads may work meanwhile."""
    text = select(store, query, target).serialize(format=QueryResultsFormat.TSV) or b""
    return cast(QuerySolutions, parse_query_results(text, QueryResultsFormat.TSV))


def _facts(store: Store, graph: NamedNode, node: Any) -> dict[NamedNode, Any]:
    return {quad.predicate: quad.object for quad in store.quads_for_pattern(node, None, None, graph)}


def _text(term: Term | None) -> str:
    return getattr(term, "value", "")


def _statement(said: dict[str, Any], facts: Callable[[Term], dict[NamedNode, Any]]) -> Statement | None:
    try:
        activity, status = facts(said[_GENERATED_BY]), _STATUSES[said[FOODKG + "status"]]
        predicate, value = said[_RDF + "predicate"], said[_RDF + "object"]
    except KeyError:
        # Not one of ours, or edited by hand. The next run removes it.
        return None
    method = Method(*(_text(activity.get(iri(f"foodkg:{name}"))) for name in ("step", "method", "model")))
    before, score = _STATUSES.get(said.get(FOODKG + "proposedAs")), said.get(FOODKG + "score")
    is_decided = before or status in (Status.ACCEPTED, Status.REJECTED)
    return Statement(
        predicate,
        value,
        None if score is None else float(score.value),
        method,
        before if is_decided else status,
        status if is_decided else None,
        _text(said.get(FOODKG + "evidence")),
        said.get(FOODKG + "scheme"),
        CLOSENESS.get(said.get(FOODKG + "closeness", ENRICHMENT), ""),
        tuple(facts(value).items()) if method.step == "images" else (),
        _text(said.get(CHECKSUMS.value)),
    )


def select(store: Store, query: str, target: Target = None) -> QuerySolutions:
    solutions = store.query(query, prefixes=PREFIXES, default_graph=results_graph(target))
    assert isinstance(solutions, QuerySolutions)
    return solutions


def each_of(resources: Iterable[Term]) -> str:
    """The start of a pattern that is looked up once for each ?resource."""
    return f"VALUES ?resource {{ {' '.join(map(str, resources))} }} LATERAL"


def json_object(text: str) -> dict[str, Any]:
    """Empty for what was edited by hand."""
    try:
        return dict(json.loads(text))
    except (TypeError, ValueError):
        return {}


def outcomes(store: Store, resources: Iterable[NamedNode] | None = None, target: Target = None) -> Counter[Outcome]:
    """Of these resources, or of all."""
    among = "" if resources is None else each_of(resources)
    query = f"SELECT ?outcome (COUNT(*) AS ?n) {{ {among} {{ ?resource foodkg:outcome ?outcome }} }} GROUP BY ?outcome"
    counts = {outcome.value: int(count.value) for outcome, count in select(store, query, target)}
    return Counter({outcome: counts.get(FOODKG + outcome, 0) for outcome in Outcome})


def rows_named(store: Store, key: str, target: Target = None) -> list[NamedNode]:
    quads = store.quads_for_pattern(None, NAME_KEY, Literal(key), results_graph(target))
    return [quad.subject for quad in quads if isinstance(quad.subject, NamedNode)]


def matched_targets(store: Store) -> list[NamedNode]:
    graphs = [graph for graph in store.named_graphs() if graph.value.startswith(MATCH_GRAPHS)]
    targets = (quad.object for graph in graphs for quad in store.quads_for_pattern(graph, TARGET, None, graph))
    return sorted((target for target in targets if isinstance(target, NamedNode)), key=str)


def matched_sources(store: Store, target: NamedNode) -> list[NamedNode]:
    return [one for (one,) in select(store, "SELECT ?source { ?source foodkg:options [] } ORDER BY ?source", target)]


def schemes_in_use(context: Context) -> list[NamedNode]:
    query = "SELECT DISTINCT ?scheme { ?statement foodkg:scheme ?scheme } ORDER BY ?scheme"
    return context.cached(query, lambda: [scheme for (scheme,) in select(context.store, query)])
