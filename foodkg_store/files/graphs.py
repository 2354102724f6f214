"""Whole graphs, as the Graph Store Protocol puts and deletes them."""

from pathlib import Path
from typing import NamedTuple

import pyoxigraph as ox

from foodkg_store.core.context import Context
from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.errors import NotFound
from foodkg_store.core.terms import parse_graph
from foodkg_store.engine.results import rdf_format

with deferred_imports():
    from foodkg_store.files.archives import decompressed
    from foodkg_store.files.rdf import load_rdf


class Upload(NamedTuple):
    path: Path
    name: str
    media_type: str


def put_graph(context: Context, uploads: list[Upload], graph: str | None, base: str, replace: bool) -> bool:
    """Add documents to a graph, or without one to the graphs that they name. Tells whether the graph is new."""
    store = context.store
    name = None if graph is None else parse_graph(graph, "graph")
    is_new = isinstance(name, ox.NamedNode) and not store.contains_named_graph(name)
    if name is not None:
        if replace:
            store.clear_graph(name)
        store.add_graph(name)
    for upload in uploads:
        with upload.path.open("rb") as file:
            load_rdf(store, decompressed(file, upload.name), rdf_format(upload.media_type), name, base, upload.name)
    return is_new


def delete_graph(context: Context, graph: str) -> None:
    name = parse_graph(graph, "graph")
    if not context.store.contains_named_graph(name):
        raise NotFound(f"The store has no graph {name}.")
    context.store.remove_graph(name)
