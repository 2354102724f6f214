"""What the Data page shows at once. Whether a model is stale takes longer to tell, and `status` tells it."""

from typing import Any

from pyoxigraph import NamedNode

from foodkg_store.api.status import graph_list, review_status
from foodkg_store.core.context import Context
from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.terms import ENRICHMENT, iri
from foodkg_store.enrichment.options import DEFAULT_STEPS, STEPS
from foodkg_store.enrichment.sources import kept_options
from foodkg_store.enrichment.statements import SOURCE, results_graph
from foodkg_store.enrichment.stored import matched_targets, outcomes, select
from foodkg_store.tables.ledger import Table, loaded_tables, row_iris
from foodkg_store.vectors.model import VECTORS

# They bring the linker with them, and a store without a match needs neither.
with deferred_imports():
    from foodkg_store.enrichment.matching.match import matches
    from foodkg_store.enrichment.matching.sides import members_of


def overview(context: Context) -> dict[str, Any]:
    kinds = (iri("skos:Concept"), iri("owl:Class"))
    query = "SELECT ?source (COUNT(*) AS ?n) { ?row foodkg:source ?source } GROUP BY ?source"
    enriched = {source: int(count.value) for source, count in select(context.store, query)}
    graphs = graph_list(context)
    return {
        "graphs": graphs,
        "hasData": any(one["triples"] for one in graphs),
        "tables": [
            {"name": table.name, "graph": table.graph, "rows": table.rows}
            | {"node": table.node.value, "rowType": table.row_type}
            | {"columns": [column._asdict() for column in table.columns]}
            | {"newRows": _count_new(context, table, enriched.get(table.node, 0))}
            | {"options": kept_options(context.store, table.node)}
            for table in loaded_tables(context.store)
        ],
        "matches": [
            match | {"outcomes": _outcomes(context, match["source"], match["target"])}
            for match in list_matches(context)
        ],
        "hasConcepts": any(next(context.quads(None, iri("rdf:type"), kind), None) for kind in kinds),
        "isTrained": context.models.versions(VECTORS).current() is not None,
        "outcomes": {str(outcome): count for outcome, count in outcomes(context.store).items()},
        "review": review_status(context),
        "steps": STEPS,
        "defaultSteps": DEFAULT_STEPS,
    }


def list_matches(context: Context) -> list[dict[str, Any]]:
    if not matched_targets(context.store):
        return []
    return [
        {field: getattr(value, "value", value) for field, value in one._asdict().items()}
        | {"graph": results_graph(one.target).value}
        for one in matches(context)
    ]


def _outcomes(context: Context, source: str, target: str) -> dict[Any, int]:
    return dict(outcomes(context.store, members_of(context, NamedNode(source)), NamedNode(target)))


def _count_new(context: Context, table: Table, enriched: int) -> int:
    """Not the difference of the two counts: a row may have been deleted, or enriched as part of another table."""
    if enriched in (0, table.rows):
        return table.rows - enriched
    rows = map(NamedNode, row_iris(context.store, table))
    new = (row for row in rows if not any(context.quads(row, SOURCE, None, ENRICHMENT)))
    return sum(any(context.quads(row, None, None, table.graph_name)) for row in new)
