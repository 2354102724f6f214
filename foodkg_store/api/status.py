"""What a data folder holds, and whether its models are up to date."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import pyoxigraph as ox

from foodkg_store.api.models import model_kinds
from foodkg_store.core.context import Context, ModelKind
from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.errors import Damaged
from foodkg_store.core.terms import GraphName
from foodkg_store.engine.store.folder import FOLDER_FORMAT

with deferred_imports():
    from foodkg_store.decisions.learning import measured_precision
    from foodkg_store.decisions.stored import decided_targets, standing_decisions


def graph_sizes(context: Context) -> dict[str | None, int]:
    """Triples in each named graph, and under None in the default graph."""

    def count(graph: GraphName) -> int:
        rows = context.store.query("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }", default_graph=graph)
        assert isinstance(rows, ox.QuerySolutions)
        return int(next(rows)["n"].value)

    # One query for each graph takes a third of the time of GROUP BY.
    return context.cached(
        "graph sizes",
        lambda: {None: count(ox.DefaultGraph())} | {g.value: count(g) for g in context.store.named_graphs()},
    )


def _model_status(context: Context, kind: ModelKind[Any]) -> dict[str, Any]:
    try:
        saved = context.models.saved(kind)
    except Damaged as error:
        return {"state": "damaged", "command": kind.command, "error": str(error)}
    if saved is None:
        return {"state": "absent", "command": kind.command}
    is_stale = kind.fingerprint is not None and kind.fingerprint(context, saved) != saved.fingerprint
    return {
        "state": "stale" if is_stale else "current",
        "command": kind.command,
        "trained": saved.trained,
        "settings": saved.settings,
        "report": saved.report,
    }


def graph_list(context: Context) -> list[dict[str, Any]]:
    sizes = graph_sizes(context)
    return [{"graph": graph, "triples": sizes[graph]} for graph in sorted(sizes, key=lambda name: name or "")]


def review_status(context: Context) -> dict[str, Any]:
    precision = measured_precision(context)
    count = sum(len(list(standing_decisions(context, target))) for target in decided_targets(context))
    return {"decisions": count, "precision": precision and precision._asdict()}


def status(context: Context) -> dict[str, Any]:
    # The store counts and reads without the GIL, so the models' code is imported meanwhile.
    with ThreadPoolExecutor() as pool:
        counting, kinds = pool.submit(graph_list, context), model_kinds()
        models, graphs = pool.map(partial(_model_status, context), kinds), counting.result()
    return {
        "data": str(context.models.folder),
        "format": FOLDER_FORMAT,
        "triples": sum(graph["triples"] for graph in graphs),
        "graphs": graphs,
        "review": review_status(context),
        "models": {kind.name: model for kind, model in zip(kinds, models, strict=True)},
    }
