"""What a data folder holds, and whether its models are up to date."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pyoxigraph as ox

from foodkg_store.base.errors import Damaged
from foodkg_store.engine.folder import FOLDER_FORMAT
from foodkg_store.engine.session import Session
from foodkg_store.tasks.context import Context, ModelKind


def graph_sizes(context: Context) -> dict[str | None, int]:
    """Triples in each named graph, and under None in the default graph."""

    def count() -> dict[str | None, int]:
        sizes: dict[str | None, int] = {None: 0} | {graph.value: 0 for graph in context.store.named_graphs()}
        rows = context.store.query(
            "SELECT ?g (COUNT(*) AS ?n) { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } } GROUP BY ?g"
        )
        assert isinstance(rows, ox.QuerySolutions)
        return sizes | {row["g"] and row["g"].value: int(row["n"].value) for row in rows}

    return context.cached("graph sizes", count)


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


def status(session: Session) -> dict[str, Any]:
    from foodkg_store.tasks.models import MODEL_KINDS

    context = session.context()
    # The store counts and reads without the GIL.
    with ThreadPoolExecutor(2) as pool:
        counted, first = pool.submit(graph_sizes, context), pool.submit(_model_status, context, MODEL_KINDS[0])
        rest = {kind.name: _model_status(context, kind) for kind in MODEL_KINDS[1:]}
    sizes = counted.result()
    return {
        "data": str(session.folder.path),
        "format": FOLDER_FORMAT,
        "triples": sum(sizes.values()),
        "graphs": [{"graph": graph, "triples": sizes[graph]} for graph in sorted(sizes, key=lambda name: name or "")],
        "models": {MODEL_KINDS[0].name: first.result()} | rest,
    }
